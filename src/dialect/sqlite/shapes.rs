//! Which columns a query has on SQLite, and what they are called.

use crate::sql::{Column, Numbering, Shapes, Spelling, TableCall};

pub(super) const SHAPES: Shapes = Shapes {
    keywords: "full glob isnull match notnull regexp returning",
    literal_types: Some(""),
    spelling: Spelling::AsFoundInResult,
    replaced_names: "true false",
    values_names: Some(("column", 1)),
    numbering: Some(Numbering::Colon),
    table_function,
    ..Shapes::PLAIN
};

/// <https://www.sqlite.org/json1.html#jeach> and <https://www.sqlite.org/series.html>
fn table_function(call: &TableCall) -> Option<Vec<Column>> {
    let names = match call.name {
        "json_each" | "json_tree" | "jsonb_each" | "jsonb_tree" => {
            "key value type atom id parent fullkey path"
        }
        "generate_series" => "value",
        _ => return None,
    };
    Some(
        names
            .split(' ')
            .map(|name| Column::new(name, None))
            .collect(),
    )
}
