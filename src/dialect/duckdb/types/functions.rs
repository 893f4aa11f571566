//! The results of DuckDB's built-in functions.
//! <https://duckdb.org/docs/stable/sql/functions/overview>

use super::names::{
    BIGINT, BOOLEAN, DATE, DOUBLE, INTERVAL, JSON, TIME, TIMESTAMP, TIMESTAMP_TZ, VARCHAR,
};
use super::numbers::Number;
use super::value::{self, Value, is_constant, marked_if, may_be_constant_null};
use super::{Types, operation, unless_folded};
use crate::dialect::standard::Decimal;
use crate::sql::{Call, Choice, ColumnType, FunctionTable, Operand, Typing};

/// The scalar functions that have one type, whatever their arguments are.
static SCALARS: FunctionTable<&str> = FunctionTable::new(&[
    (
        VARCHAR,
        "lower upper lcase ucase trim ltrim rtrim lpad rpad left right replace translate reverse
         substring substr split_part concat_ws md5 sha1 sha256 regexp_replace regexp_escape strftime
         dayname monthname printf format chr strip_accents nfc_normalize hex to_hex base64 to_base64
         typeof url_encode url_decode current_schema current_database version",
    ),
    (
        BIGINT,
        "length len strlen char_length character_length bit_length octet_length array_length strpos
         instr position levenshtein damerau_levenshtein hamming date_diff datediff date_sub datesub
         year month day hour minute second millisecond microsecond quarter week weekofyear weekday
         dayofweek dayofmonth dayofyear isodow isoyear yearweek decade century millennium epoch_us
         epoch_ns nextval",
    ),
    (
        DOUBLE,
        "random pi sqrt cbrt exp ln log log2 log10 pow power sin cos tan cot asin acos atan atan2
         degrees radians epoch julian jaccard jaro_similarity jaro_winkler_similarity",
    ),
    (
        BOOLEAN,
        "contains starts_with ends_with prefix suffix regexp_matches regexp_full_match isnan isinf
         isfinite list_contains list_has array_contains array_has json_valid",
    ),
    ("INTEGER", "ascii unicode ord"),
    ("TINYINT", "sign"),
    ("UBIGINT", "hash"),
    ("UUID", "uuid gen_random_uuid uuidv4 uuidv7"),
    (JSON, "to_json json_object json_array row_to_json"),
    (DATE, "current_date today date make_date last_day"),
    (TIMESTAMP, "localtimestamp current_localtimestamp make_timestamp"),
    (
        TIMESTAMP_TZ,
        "now current_timestamp get_current_timestamp transaction_timestamp to_timestamp make_timestamptz",
    ),
    (TIME, "make_time"),
    (
        INTERVAL,
        "interval age to_years to_months to_weeks to_days to_hours to_minutes to_seconds to_milliseconds
         to_microseconds",
    ),
    (
        "VARCHAR[]",
        "string_split str_split split string_to_array string_split_regex regexp_split_to_array",
    ),
]);

/// The same for aggregates and window functions.
static AGGREGATES: FunctionTable<&str> = FunctionTable::new(&[
    (
        BIGINT,
        "count count_star approx_count_distinct row_number rank dense_rank ntile",
    ),
    ("HUGEINT", "count_if countif"),
    (
        DOUBLE,
        "percent_rank cume_dist stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop
         covar_samp regr_slope regr_intercept regr_r2 skewness kurtosis entropy product fsum favg",
    ),
    (BOOLEAN, "bool_and bool_or"),
    (VARCHAR, "string_agg listagg group_concat"),
]);

pub fn result(call: &Call) -> Option<ColumnType> {
    let arguments = call.arguments;
    if let Some(&fixed) = AGGREGATES.rule(call.name) {
        return Some(fixed.into());
    }

    match (call.name, arguments) {
        ("coalesce" | "ifnull" | "greatest" | "least", _) => {
            let shared = value::common(arguments.iter())?;
            Some(marked_if(
                arguments.iter().all(may_be_constant_null),
                shared,
            ))
        }
        ("if", [_, results @ ..]) => Types.common(Choice::Case, results),
        ("nullif", [first, _]) => Some(marked_if(is_constant(first), Value::of(first)?.name())),
        ("collate", [only]) => Types.column(only),
        _ => aggregate(call).or_else(|| scalar(call)),
    }
}

/// The functions of many rows whose type depends on that of their first argument.
fn aggregate(call: &Call) -> Option<ColumnType> {
    let (first, others) = match call.sorted {
        [] => call.arguments.split_first()?,
        [key] => (key, call.arguments),
        _ => return None,
    };
    let value = Value::of(first).filter(|it| *it != Value::Null)?.settled();

    // With a count, or with a list of fractions, several of these give a list.
    match (call.name, others) {
        (
            "min" | "max" | "any_value" | "arbitrary" | "first" | "last" | "mode" | "subquery",
            [],
        )
        | ("arg_min" | "arg_max" | "argmin" | "argmax" | "min_by" | "max_by", [_])
        | ("quantile_disc" | "percentile_disc" | "quantile", [Operand::Number(_)])
        | ("lag" | "lead" | "first_value" | "last_value" | "nth_value", _) => Some(value.name()),

        ("list" | "array_agg", []) => Some(list_of(&value.name())),
        ("sum", []) if value == Value::Other(BOOLEAN) => Some(Number::Hugeint.name()),
        ("sum", []) => Some(value.number()?.summed().name()),
        ("avg" | "mean", []) => match value {
            Value::Number(_) => Some(DOUBLE.into()),
            Value::Other(TIMESTAMP | TIMESTAMP_TZ | INTERVAL) => Some(value.name()),
            _ => None,
        },
        ("median", []) | ("quantile_cont" | "percentile_cont", [Operand::Number(_)]) => match value
        {
            Value::Number(number) if number.is_whole() => Some(DOUBLE.into()),
            Value::Other(DATE) => Some(TIMESTAMP.into()),
            Value::Number(_) | Value::Other(TIMESTAMP | TIMESTAMP_TZ) => Some(value.name()),
            _ => None,
        },
        _ => None,
    }
}

fn scalar(call: &Call) -> Option<ColumnType> {
    let has_null = call.arguments.iter().any(may_be_constant_null);
    let result = match SCALARS.rule(call.name) {
        Some(&fixed) => fixed.into(),
        None => of_numbers(call)
            .or_else(|| of_times(call, has_null))
            .or_else(|| of_text(call).map(ColumnType::new))
            .or_else(|| of_lists(call).filter(|_| !has_null))?,
    };
    unless_folded(result, has_null)
}

fn of_numbers(call: &Call) -> Option<ColumnType> {
    let (first, others) = call.arguments.split_first()?;
    let number = Value::of(first)?.number()?;

    let result = match (call.name, number, others) {
        ("abs", _, []) => number,
        ("mod", _, [divisor]) => return operation(Value::of(first)?, "%", Value::of(divisor)?),
        ("round" | "trunc" | "floor" | "ceil" | "ceiling", Number::Decimal(size), []) => {
            Number::Decimal(Decimal::new(size.precision, 0))
        }
        ("round", Number::Decimal(size), [places]) => {
            let Value::Whole(places) = Value::of(places)? else {
                return None;
            };
            let places = u32::try_from(places.max(0)).ok()?;
            Number::Decimal(Decimal::new(size.precision, size.scale.min(places)))
        }
        ("floor" | "ceil" | "ceiling", _, []) if number.is_whole() => Number::Double,
        ("floor" | "ceil" | "ceiling" | "trunc", _, []) | ("round", _, [] | [_]) => number,
        _ => return None,
    };
    Some(result.name())
}

fn of_times(call: &Call, has_null: bool) -> Option<ColumnType> {
    let result = match (call.name, call.arguments) {
        ("extract" | "date_part" | "datepart", [Operand::String(part), _]) if !has_null => {
            match part.to_ascii_lowercase().as_str() {
                "epoch" | "julian" | "jd" => DOUBLE,
                _ => BIGINT,
            }
        }
        ("date_trunc" | "datetrunc", [_, time]) => match Value::of(time)? {
            Value::Other(DATE) => TIMESTAMP,
            Value::Other(kept @ (TIMESTAMP | TIMESTAMP_TZ | INTERVAL)) => kept,
            _ => return None,
        },
        ("time_bucket", [_, time]) => match Value::of(time)? {
            Value::Other(kept @ (DATE | TIMESTAMP | TIMESTAMP_TZ)) => kept,
            _ => return None,
        },
        ("at time zone", [time, _]) | ("timezone", [_, time]) => match Value::of(time)? {
            Value::Other(DATE | TIMESTAMP) => TIMESTAMP_TZ,
            Value::Other(TIMESTAMP_TZ) => TIMESTAMP,
            _ => return None,
        },
        ("strptime" | "try_strptime", [_, Operand::String(format)]) => {
            if format.contains("%n") || format.contains("%%") {
                return None;
            }
            let has_zone = format.contains("%z") || format.contains("%Z");
            if has_zone { TIMESTAMP_TZ } else { TIMESTAMP }
        }
        ("epoch_ms", [only]) => match Value::of(only)?.settled() {
            Value::Number(_) => TIMESTAMP,
            Value::Other(DATE | TIMESTAMP | TIMESTAMP_TZ | INTERVAL) => BIGINT,
            _ => return None,
        },
        ("date_add", [time, step]) => return operation(Value::of(time)?, "+", Value::of(step)?),
        _ => return None,
    };
    Some(result.into())
}

/// The functions of text that give a list or a struct for some other arguments.
fn of_text(call: &Call) -> Option<&'static str> {
    let is_plain = |operand: &Operand| Value::of(operand).is_some_and(Value::is_plain);
    match (call.name, call.arguments) {
        ("concat", parts) if parts.iter().any(is_plain) => Some(VARCHAR),
        ("repeat" | "subscript" | "slice", [first, ..]) => {
            (Value::of(first)?.settled() == Value::Other(VARCHAR)).then_some(VARCHAR)
        }
        ("regexp_extract", [_, _] | [_, _, Operand::Number(_), ..]) => Some(VARCHAR),
        ("json_extract_string" | "json_extract_path_text", [_, path]) => {
            is_one_path(path).then_some(VARCHAR)
        }
        ("json_extract" | "json_extract_path", [_, path]) => is_one_path(path).then_some(JSON),
        _ => None,
    }
}

/// A path with a wildcard gives a list, as several paths do.
pub fn is_one_path(path: &Operand) -> bool {
    match path {
        Operand::String(text) => !text.contains('*'),
        Operand::Number(_) => true,
        _ => false,
    }
}

fn of_lists(call: &Call) -> Option<ColumnType> {
    let first = Value::of(call.arguments.first()?)?;
    match (call.name, call.arguments) {
        ("unnest", [_]) | ("subscript" | "list_extract" | "list_element" | "array_extract", _) => {
            first.element().map(ColumnType::new)
        }
        ("slice" | "list_slice" | "list_sort" | "list_distinct" | "list_reverse", _) => {
            first.element().map(|_| first.name())
        }
        ("array_to_string", _) => Some(VARCHAR.into()),
        ("array" | "list_value", elements) => Some(list_of(&value::common(elements.iter())?)),
        ("generate_series" | "range", _) if first.number()?.is_whole() => Some("BIGINT[]".into()),
        _ => None,
    }
}

fn list_of(element: &ColumnType) -> ColumnType {
    format!("{element}[]").into()
}
