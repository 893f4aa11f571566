//! Type names in the SQL standard's spelling, and the rules for combining them that we are sure of.

use super::{ColumnType, Syntax};

const TIMESTAMP: &str = "timestamp without time zone";
const TIMESTAMP_TZ: &str = "timestamp with time zone";
/// Each takes every value of those before it.
const NUMBERS: [&str; 6] = [
    "smallint",
    "integer",
    "bigint",
    "numeric",
    "real",
    "double precision",
];

/// A type's name without its size, and the size: `varchar(3)` gives `varchar` and `3`.
pub fn parts(data_type: &str) -> (String, &str) {
    match data_type
        .split_once('(')
        .and_then(|(name, rest)| Some((name, rest.split_once(')')?)))
    {
        Some((name, (size, rest))) => (format!("{}{rest}", name.trim_end()), size),
        None => (data_type.to_owned(), ""),
    }
}

pub fn without_size(data_type: &str) -> String {
    parts(data_type).0
}

/// The standard's name for a type, given in lower case and without its size.
pub fn standard_name(name: &str) -> &str {
    match name {
        "int" | "int4" | "serial" => "integer",
        "int2" | "smallserial" => "smallint",
        "int8" | "bigserial" => "bigint",
        "decimal" | "dec" => "numeric",
        "float" | "float8" | "double" => "double precision",
        "float4" => "real",
        "bool" => "boolean",
        "varchar" | "char varying" => "character varying",
        "char" => "character",
        "timestamp" => TIMESTAMP,
        "timestamptz" => TIMESTAMP_TZ,
        "time" => "time without time zone",
        "timetz" => "time with time zone",
        other => other,
    }
}

/// The type as the engine's catalog prints it, where we know its rules; otherwise as written.
pub fn canonical(written: &str, syntax: &Syntax) -> String {
    if !syntax.canonical_type_names || written.contains('"') {
        return written.to_owned();
    }
    let lower = written.trim().to_ascii_lowercase();
    let element = lower.trim_end_matches("[]");
    let array = if element.len() < lower.len() {
        "[]"
    } else {
        ""
    };
    let (name, size) = parts(element);
    let (name, size) = (standard_name(&name), size.replace(' ', ""));
    match (name, size.as_str()) {
        ("character", "") => format!("character(1){array}"),
        (_, "") => format!("{name}{array}"),
        ("double precision", bits) => {
            format!(
                "{}{array}",
                if bits.parse().is_ok_and(|n: u8| n <= 24) {
                    "real"
                } else {
                    name
                }
            )
        }
        ("numeric", _) if !size.contains(',') => format!("numeric({size},0){array}"),
        _ => match name.split_once(" with") {
            Some((first, zone)) => format!("{first}({size}) with{zone}{array}"),
            None => format!("{name}({size}){array}"),
        },
    }
}

pub(super) fn is_text(data_type: &str) -> bool {
    data_type == "text" || data_type.starts_with("character") && !data_type.ends_with(']')
}

fn rank(data_type: &str) -> Option<usize> {
    let name = data_type
        .split('(')
        .next()
        .filter(|_| !data_type.ends_with(']'))?;
    NUMBERS.iter().position(|number| *number == name)
}

/// The type of a UNION's column, or of a CASE.
pub(super) fn common(
    types: impl IntoIterator<Item = Option<ColumnType>>,
    syntax: &Syntax,
) -> Option<ColumnType> {
    types.into_iter().reduce(|a, b| match (a?, b?) {
        (a, b) if a == b => Some(a),
        (a, b) if syntax.typed_expressions => Some(NUMBERS[rank(&a)?.max(rank(&b)?)].into()),
        _ => None,
    })?
}

pub(super) fn arithmetic(left: &str, subtracts: bool, right: &str) -> Option<&'static str> {
    match (left, right) {
        ("date", "date") => return subtracts.then_some("integer"),
        ("date", "integer") => return Some("date"),
        ("date" | TIMESTAMP, "interval") => return Some(TIMESTAMP),
        (TIMESTAMP_TZ, "interval") => return Some(TIMESTAMP_TZ),
        ("interval", _) if rank(right).is_some() => return Some("interval"),
        _ => {}
    }
    let (left, right) = (rank(left)?, rank(right)?);
    let wider = NUMBERS[left.max(right)];
    Some(if wider == "real" && left != right {
        "double precision"
    } else {
        wider
    })
}

pub(super) fn of_number(digits: &str) -> Option<&'static str> {
    match digits.parse::<i64>() {
        Ok(number) => Some(if i32::try_from(number).is_ok() {
            "integer"
        } else {
            "bigint"
        }),
        Err(_) => digits.parse::<f64>().is_ok().then_some("numeric"),
    }
}

/// Functions that some engines turn into several columns.
pub(super) fn expands(function: &str) -> bool {
    function.eq_ignore_ascii_case("columns") || function.eq_ignore_ascii_case("unnest")
}

/// The result of a built-in function, given the type of the argument that decides it.
pub(super) fn of_call(
    function: &str,
    argument: impl FnOnce() -> Option<ColumnType>,
) -> Option<ColumnType> {
    let fixed = match function {
        "count" | "row_number" | "rank" | "dense_rank" => "bigint",
        "md5" | "concat" | "concat_ws" | "to_char" | "split_part" | "replace"
        | "regexp_replace" | "initcap" | "left" | "right" | "lpad" | "rpad" => "text",
        "now" | "current_timestamp" => TIMESTAMP_TZ,
        "current_date" | "to_date" | "date" => "date",
        "bool_or" | "bool_and" => "boolean",
        "char_length" | "strpos" | "ntile" => "integer",
        "date_part" => "double precision",
        "lower" | "upper" | "string_agg" => return is_text(&argument()?).then(|| "text".into()),
        "nullif" | "lag" | "lead" | "first_value" | "last_value" | "min" | "max" | "abs" => {
            return argument()
                .filter(|given| !given.contains('(') && !given.starts_with("character"));
        }
        "sum" => [
            "bigint",
            "bigint",
            "numeric",
            "numeric",
            "real",
            "double precision",
        ][rank(&argument()?)?],
        "avg" => {
            if rank(&argument()?)? <= 3 {
                "numeric"
            } else {
                "double precision"
            }
        }
        "round" => return (rank(&argument()?)? == 3).then(|| "numeric".into()),
        "date_trunc" => match &*argument()? {
            TIMESTAMP => TIMESTAMP,
            TIMESTAMP_TZ | "date" => TIMESTAMP_TZ,
            _ => return None,
        },
        _ => return None,
    };
    Some(fixed.into())
}
