//! Which columns a query has on DuckDB, and what they are called.

use crate::sql::{Column, ColumnType, Numbering, Shapes, Spelling, TableCall, TypeFamily};

pub(super) const SHAPES: Shapes = Shapes {
    keywords: "anti array asof fetch full glob ignore ilike isnull lambda lateral localtime localtimestamp \
        notnull operator overlaps pivot positional qualify rename respect returning sample semi struct \
        tablesample try_cast unpivot",
    string_names: true,
    spelling: Spelling::AsFound,
    values_names: Some(("col", 0)),
    numbering: Some(Numbering::Underscore),
    expanding_functions: true,
    table_function,
    ..Shapes::PLAIN
};

/// <https://duckdb.org/docs/stable/data/json/json_functions#json-table-functions>
const JSON_COLUMNS: [(&str, &str); 8] = [
    ("key", "VARCHAR"),
    ("value", "JSON"),
    ("type", "VARCHAR"),
    ("atom", "JSON"),
    ("id", "UBIGINT"),
    ("parent", "UBIGINT"),
    ("fullkey", "VARCHAR"),
    ("path", "VARCHAR"),
];

fn table_function(call: &TableCall) -> Option<Vec<Column>> {
    let data_type = match (call.name, call.arguments) {
        ("range" | "generate_series", arguments) => series_type(arguments),
        ("unnest", [list]) => list.as_ref().and_then(ColumnType::scalar_element),
        ("json_each" | "json_tree", _) => {
            let columns = JSON_COLUMNS.map(|(name, data_type)| Column::new(name, Some(data_type)));
            return Some(columns.into());
        }
        _ => return None,
    };

    // DuckDB 2 names the column after the alias, and DuckDB 1 does not.
    let name = if call.alias.is_some() { "" } else { call.name };
    Some(vec![Column {
        name: name.into(),
        data_type,
    }])
}

fn series_type(arguments: &[Option<ColumnType>]) -> Option<ColumnType> {
    let is_integer = |it: &ColumnType| it.family() == TypeFamily::Integer;
    if arguments.iter().flatten().any(is_integer) {
        return Some("BIGINT".into());
    }

    let is_local = |bound: &Option<ColumnType>| {
        let name = bound.as_ref().map(ColumnType::standard_name);
        matches!(
            name.as_deref(),
            Some("date" | "timestamp without time zone")
        )
    };
    arguments
        .get(..2)?
        .iter()
        .all(is_local)
        .then(|| "TIMESTAMP".into())
}
