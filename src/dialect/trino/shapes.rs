//! Which columns a query has on Trino, and what they are called.

use crate::sql::{Column, Shapes, Spelling, TableCall};

pub(super) const SHAPES: Shapes = Shapes {
    keywords: "array current_catalog current_user fetch format full lateral localtime localtimestamp match \
        match_recognize tablesample try_cast",
    spelling: Spelling::StoredInLowerCase,
    table_function,
    ..Shapes::PLAIN
};

/// UNNEST gives a column for each field of a row, but an alias must name them all.
/// <https://trino.io/docs/current/sql/select.html#unnest>
fn table_function(call: &TableCall) -> Option<Vec<Column>> {
    let is_known = call.name == "unnest" && call.named_columns > 0;
    is_known.then(|| vec![Column::new("", None); call.named_columns])
}
