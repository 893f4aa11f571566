//! How a probe asks a query whose columns the compiler does not know.
//!
//! See <https://duckdb.org/docs/stable/sql/expressions/star#columns-expression>.

use super::DuckDb;
use crate::dialect::Dialect;
use crate::dialect::standard::{AnyColumns, OnError, json_text};

pub(super) static ANY_COLUMNS: AnyColumns = AnyColumns { names, print };

fn names(query: &str) -> String {
    format!("select column_name as col_name from (describe (\n{query}\n))")
}

fn print(text: &str, query: &str, _: OnError) -> String {
    let cell = json_text(&DuckDb, &DuckDb.as_text("columns(*)"));
    let cell_type = json_text(&DuckDb, "column_type");
    format!(
        "select {text}
from (
select '[' || concat_ws(', ', *columns(*)) || ']' as line,
  (select '[' || string_agg({cell_type}, ', ') || ']' from (describe (\n{query}\n))) as types
from (select {cell} from (\n{query}\n) as asked) as cells
) as answer_rows;\n"
    )
}
