//! How a probe asks a query, so that its failure is an answer too.

use super::{Postgres, dollar_quoted};
use crate::dialect::Dialect;
use crate::dialect::standard::{AnyColumns, OnError, json_text};

pub(super) static ANY_COLUMNS: AnyColumns = AnyColumns { names, print };

/// Prints what `steps` put into the variable `answer`.
pub(super) fn print_answer(steps: &str, on_error: OnError) -> String {
    let instead = on_error("sqlerrm");
    let body = format!(
        "
declare
  answer text;
begin
  begin
    {steps}
  exception when others then
    answer := {instead};
  end;
  perform set_config('delsert.answer', answer, true);
end "
    );

    // A DO statement returns nothing, so the answer leaves it through a setting.
    let body = dollar_quoted("delsert", &body);
    format!("do {body};\nselect current_setting('delsert.answer');\n")
}

/// The join gives one row of nulls, and never runs the query.
fn names(query: &str) -> String {
    format!(
        "select json_object_keys(to_json(shape.*)) as col_name
from (select asked.* from (select) as one left join (\n{query}\n) as asked on false) as shape"
    )
}

/// The statement has to list the columns, so the server writes it once it has counted them.
fn print(text: &str, query: &str, on_error: OnError) -> String {
    let array = |of: &str| {
        let item = json_text(&Postgres, of);
        format!("'[' || string_agg({item}, ', ') || ']'")
    };
    let statement = [
        format!("select {text}\nfrom (\n{query}\n) as asked ("),
        format!(
            "),\nlateral (select {} as line,\n{} as types\nfrom (values ",
            array("cell"),
            array("cell_type")
        ),
        ") as cells (cell, cell_type)) as lines".to_owned(),
    ];
    let [head, middle, tail] = statement.map(|part| dollar_quoted("part", &part));

    let cell = format!(
        "({}, {})",
        Postgres.as_text("c%1$s"),
        Postgres.type_of("c%1$s")
    );
    let writer = format!(
        "select {head} || string_agg('c' || n, ', ') || {middle}
  || string_agg(format('{cell}', n), ', ') || {tail}
from (select row_number() over () as n from ({}) as named) as numbered",
        names(query)
    );
    let writer = dollar_quoted("sql", &writer);
    let steps = format!("execute {writer} into answer;\n    execute answer into answer;");
    print_answer(&steps, on_error)
}
