//! Type names in the SQL standard's spelling, and the rules for combining types that we are sure
//! of.
//!
//! - <https://www.postgresql.org/docs/current/datatype.html>
//! - <https://www.postgresql.org/docs/current/typeconv.html>

use super::ColumnType;

const TIMESTAMP: &str = "timestamp without time zone";
const TIMESTAMP_TZ: &str = "timestamp with time zone";

/// `float(p)` is a `real` up to this many bits of precision.
/// <https://www.postgresql.org/docs/current/datatype-numeric.html#DATATYPE-FLOAT>
const REAL_BITS: u8 = 24;

/// A type's name without its size, and the size: `varchar(3)` gives `varchar` and `3`.
///
/// The size may stand inside the name, as in `time(3) with time zone`.
pub fn parts(data_type: &str) -> (String, &str) {
    if let Some((before, rest)) = data_type.split_once('(')
        && let Some((size, after)) = rest.split_once(')')
    {
        return (format!("{}{after}", before.trim_end()), size);
    }
    (data_type.to_owned(), "")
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
pub fn canonical(written: &str) -> String {
    if written.contains('"') {
        return written.to_owned();
    }

    let lower = written.trim().to_ascii_lowercase();
    let (name, size) = parts(lower.trim_end_matches("[]"));
    let mut printed = with_size(standard_name(&name), &size.replace(' ', ""));

    // The catalog does not tell arrays apart by their number of dimensions.
    if lower.ends_with("[]") {
        printed.push_str("[]");
    }
    printed
}

/// Joins a standard name and a size as the catalog does, which spells out the defaults.
fn with_size(name: &str, size: &str) -> String {
    match (name, size) {
        ("character", "") => "character(1)".to_owned(),
        (_, "") => name.to_owned(),
        ("double precision", bits) => match bits.parse::<u8>() {
            Ok(bits) if bits <= REAL_BITS => "real".to_owned(),
            _ => name.to_owned(),
        },
        ("numeric", _) if !size.contains(',') => format!("numeric({size},0)"),
        _ => match name.split_once(" with") {
            Some((first_word, zone)) => format!("{first_word}({size}) with{zone}"),
            None => format!("{name}({size})"),
        },
    }
}

/// The types of numbers. Each converts implicitly to those after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Number {
    Smallint,
    Integer,
    Bigint,
    Numeric,
    Real,
    Double,
}

impl Number {
    /// From a canonical type.
    fn of(data_type: &ColumnType) -> Option<Self> {
        if data_type.is_array() {
            return None;
        }
        match data_type.as_str().split('(').next()? {
            "smallint" => Some(Self::Smallint),
            "integer" => Some(Self::Integer),
            "bigint" => Some(Self::Bigint),
            "numeric" => Some(Self::Numeric),
            "real" => Some(Self::Real),
            "double precision" => Some(Self::Double),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Smallint => "smallint",
            Self::Integer => "integer",
            Self::Bigint => "bigint",
            Self::Numeric => "numeric",
            Self::Real => "real",
            Self::Double => "double precision",
        }
    }
}

/// Whether a canonical type is one of the built-in types of text.
pub fn is_text(data_type: &ColumnType) -> bool {
    let name = data_type.as_str();
    name == "text" || name.starts_with("character") && !data_type.is_array()
}

/// The type that two alternatives share, as in a UNION's column or the results of a CASE.
/// <https://www.postgresql.org/docs/current/typeconv-union-case.html>
pub fn common(a: &ColumnType, b: &ColumnType) -> Option<ColumnType> {
    if a == b {
        return Some(a.clone());
    }

    let wider = Number::of(a)?.max(Number::of(b)?);
    Some(wider.name().into())
}

/// The type of `left - right`.
pub fn of_difference(left: &ColumnType, right: &ColumnType) -> Option<&'static str> {
    if left.as_str() == "date" && right.as_str() == "date" {
        return Some("integer");
    }
    of_arithmetic(left, right)
}

/// The type of a sum, a product or a quotient.
/// <https://www.postgresql.org/docs/current/functions-datetime.html>
pub fn of_arithmetic(left: &ColumnType, right: &ColumnType) -> Option<&'static str> {
    match (left.as_str(), right.as_str()) {
        ("date", "integer") => return Some("date"),
        ("date" | TIMESTAMP, "interval") => return Some(TIMESTAMP),
        (TIMESTAMP_TZ, "interval") => return Some(TIMESTAMP_TZ),
        ("interval", _) if Number::of(right).is_some() => return Some("interval"),
        _ => {}
    }

    let left = Number::of(left)?;
    let right = Number::of(right)?;
    let result = match left.max(right) {
        // A `real` stays one only beside another.
        Number::Real if left != right => Number::Double,
        wider => wider,
    };
    Some(result.name())
}

/// The type of `left || right`. On other types than text, the operator has other meanings.
pub fn of_concatenation(left: &ColumnType, right: &ColumnType) -> Option<&'static str> {
    (is_text(left) && is_text(right)).then_some("text")
}

/// The type of a number as written, which is the first that holds it.
/// <https://www.postgresql.org/docs/current/sql-syntax-lexical.html#SQL-SYNTAX-CONSTANTS-NUMERIC>
pub fn of_number(digits: &str) -> Option<&'static str> {
    if digits.parse::<i32>().is_ok() {
        Some("integer")
    } else if digits.parse::<i64>().is_ok() {
        Some("bigint")
    } else if digits.parse::<f64>().is_ok() {
        Some("numeric")
    } else {
        None
    }
}

/// The result of a built-in function. `argument` gives the type of the argument that decides it,
/// and is called only for the functions that need it.
/// <https://www.postgresql.org/docs/current/functions.html>
pub fn of_call(
    function: &str,
    argument: impl FnOnce() -> Option<ColumnType>,
) -> Option<ColumnType> {
    let result = match function {
        "count" | "row_number" | "rank" | "dense_rank" => "bigint",
        "md5" | "concat" | "concat_ws" | "to_char" | "split_part" | "replace"
        | "regexp_replace" | "initcap" | "left" | "right" | "lpad" | "rpad" => "text",
        "now" | "current_timestamp" => TIMESTAMP_TZ,
        "current_date" | "to_date" | "date" => "date",
        "bool_or" | "bool_and" => "boolean",
        "char_length" | "strpos" | "ntile" => "integer",
        "date_part" => "double precision",

        "nullif" | "lag" | "lead" | "first_value" | "last_value" | "min" | "max" | "abs" => {
            return argument().filter(passes_through_calls);
        }
        "lower" | "upper" | "string_agg" => is_text(&argument()?).then_some("text")?,
        "sum" => match Number::of(&argument()?)? {
            Number::Smallint | Number::Integer => "bigint",
            Number::Bigint => "numeric",
            other => other.name(),
        },
        "avg" => match Number::of(&argument()?)? {
            Number::Real | Number::Double => "double precision",
            _ => "numeric",
        },
        "round" => match Number::of(&argument()?)? {
            Number::Numeric => "numeric",
            _ => return None,
        },
        "date_trunc" => match argument()?.as_str() {
            TIMESTAMP => TIMESTAMP,
            TIMESTAMP_TZ | "date" => TIMESTAMP_TZ,
            _ => return None,
        },
        _ => return None,
    };
    Some(result.into())
}

/// Whether a function that returns one of its inputs is sure to keep this type. Some lose a
/// size, and some turn `character varying` into `text`.
fn passes_through_calls(data_type: &ColumnType) -> bool {
    let name = data_type.as_str();
    !name.contains('(') && !name.starts_with("character")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_canonical_type_is_what_the_catalog_prints() {
        for (written, printed) in [
            ("INT4", "integer"),
            ("char", "character(1)"),
            ("decimal(10)", "numeric(10,0)"),
            ("numeric(10, 2)", "numeric(10,2)"),
            ("float(24)", "real"),
            ("float(25)", "double precision"),
            ("timestamptz(3)", "timestamp(3) with time zone"),
            ("varchar(3)[][]", "character varying(3)[]"),
            ("\"Mood\"", "\"Mood\""),
        ] {
            assert_eq!(canonical(written), printed);
        }
    }

    #[test]
    fn arithmetic_follows_the_engines_operators() {
        for (left, right, result) in [
            ("smallint", "bigint", Some("bigint")),
            ("real", "real", Some("real")),
            ("real", "integer", Some("double precision")),
            ("date", "interval", Some(TIMESTAMP)),
            ("date", "date", None),
            ("integer[]", "integer", None),
        ] {
            assert_eq!(of_arithmetic(&left.into(), &right.into()), result);
        }
        assert_eq!(
            of_difference(&"date".into(), &"date".into()),
            Some("integer")
        );
    }

    #[test]
    fn a_number_takes_the_first_type_that_holds_it() {
        assert_eq!(of_number("2147483647"), Some("integer"));
        assert_eq!(of_number("2147483648"), Some("bigint"));
        assert_eq!(of_number("1.0"), Some("numeric"));
        assert_eq!(of_number("0x1f"), None);
    }

    #[test]
    fn a_calls_type_may_depend_on_its_argument() {
        for (function, argument, result) in [
            ("sum", "integer", Some("bigint")),
            ("sum", "bigint", Some("numeric")),
            ("avg", "real", Some("double precision")),
            ("max", "date", Some("date")),
            ("max", "character varying", None),
            ("lower", "int4range", None),
            ("mystery", "integer", None),
        ] {
            let found = of_call(function, || Some(argument.into()));
            assert_eq!(found, result.map(ColumnType::new), "{function}({argument})");
        }
    }
}
