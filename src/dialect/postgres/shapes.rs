//! Which columns a query has on PostgreSQL, and what they are called.

use crate::sql::{Column, ColumnType, Shapes, TableCall};

pub(super) const SHAPES: Shapes = Shapes {
    keywords: "array current_catalog current_user fetch format full ilike isnull lateral localtime \
        localtimestamp notnull operator overlaps returning session_user tablesample user",
    longest_name: 63,
    type_label: Some(type_label),
    values_names: Some(("column", 1)),
    table_function,
    ..Shapes::PLAIN
};

/// The name in `pg_type` of a type that is written with keywords. An array has its element's.
/// <https://www.postgresql.org/docs/current/datatype.html>
fn type_label(written: &ColumnType) -> Option<String> {
    let bare = written.without_size().as_str().to_lowercase();
    let name = bare.split('[').next()?.trim_end_matches(" array");
    let label = match name {
        "smallint" => "int2",
        "int" | "integer" => "int4",
        "bigint" => "int8",
        "real" => "float4",
        "float" if written.size().parse().is_ok_and(|bits: u8| bits <= 24) => "float4",
        "float" | "double precision" => "float8",
        "dec" | "decimal" => "numeric",
        "boolean" => "bool",
        "char" | "character" | "nchar" => "bpchar",
        "char varying" | "character varying" => "varchar",
        "bit varying" => "varbit",
        "time without time zone" => "time",
        "time with time zone" => "timetz",
        "timestamp without time zone" => "timestamp",
        "timestamp with time zone" => "timestamptz",
        _ if name.starts_with("interval ") => "interval",
        _ if name.contains([' ', '"', '(']) || !name.is_ascii() => return None,
        _ => name.rsplit('.').next()?,
    };
    Some(label.to_owned())
}

/// <https://www.postgresql.org/docs/current/functions-srf.html>
/// <https://www.postgresql.org/docs/current/functions-json.html#FUNCTIONS-JSON-PROCESSING-TABLE>
fn table_function(call: &TableCall) -> Option<Vec<Column>> {
    // A result that has no name of its own takes the alias of its table.
    let scalar = |data_type| vec![Column::new(call.alias.unwrap_or(call.name), data_type)];
    let value = |data_type| Column::new("value", Some(data_type));
    let key = || Column::new("key", Some("text"));

    let columns = match call.name {
        "generate_series" => scalar(series_type(call.arguments)),
        "generate_subscripts" => scalar(Some("integer")),
        "regexp_split_to_table" | "string_to_table" | "json_object_keys" | "jsonb_object_keys" => {
            scalar(Some("text"))
        }
        "regexp_match" | "regexp_matches" | "regexp_split_to_array" | "string_to_array" => {
            scalar(Some("text[]"))
        }
        "jsonb_path_query" => scalar(Some("jsonb")),

        "json_array_elements" => vec![value("json")],
        "jsonb_array_elements" => vec![value("jsonb")],
        "json_array_elements_text" | "jsonb_array_elements_text" => vec![value("text")],
        "json_each" => vec![key(), value("json")],
        "jsonb_each" => vec![key(), value("jsonb")],
        "json_each_text" | "jsonb_each_text" => vec![key(), value("text")],

        "unnest" => {
            let name = call.alias.filter(|_| call.arguments.len() == 1);
            let mut columns = vec![];
            for array in call.arguments {
                let element = array.as_ref()?.scalar_element()?;
                let data_type = element.size().is_empty().then_some(element.as_str());
                columns.push(Column::new(name.unwrap_or(call.name), data_type));
            }
            columns
        }
        _ => return None,
    };
    Some(columns)
}

fn series_type(arguments: &[Option<ColumnType>]) -> Option<&'static str> {
    const TIMESTAMP: &str = "timestamp without time zone";
    const TIMESTAMP_TZ: &str = "timestamp with time zone";

    let standard_name = |argument: &Option<ColumnType>| Some(argument.as_ref()?.standard_name());
    let bounds = [
        standard_name(arguments.first()?)?,
        standard_name(arguments.get(1)?)?,
    ];
    if bounds
        .iter()
        .all(|it| ["date", TIMESTAMP, TIMESTAMP_TZ].contains(&it.as_str()))
    {
        let has = |name| bounds.iter().any(|it| it == name);
        return Some(if has(TIMESTAMP) && !has(TIMESTAMP_TZ) {
            TIMESTAMP
        } else {
            TIMESTAMP_TZ
        });
    }

    let widening = ["smallint", "integer", "bigint", "numeric"];
    let mut widest = 0;
    for argument in arguments {
        let name = standard_name(argument)?;
        widest = widest.max(widening.iter().position(|it| *it == name)?);
    }
    Some(widening[widest.max(1)])
}
