//! `x::type` for SQLite. Its own CAST never fails: it makes a date its year, and `'true'` a 0.
//! <https://www.sqlite.org/lang_expr.html#castexpr>

const TRUE_WORDS: &str = "'1', 't', 'true', 'y', 'yes', 'on'";
const FALSE_WORDS: &str = "'0', 'f', 'false', 'n', 'no', 'off'";

/// Joins the conditions of a cast, each on a line of its own.
const AND: &str = "\n      and ";

/// A cast that not every operand allows.
struct Conversion {
    /// A condition: the operand is a value of the type.
    fits: String,
    value: String,
}

/// See [`CastForm`](crate::sql::casts::CastForm).
pub(super) fn form(operand: &str, data_type: &str, size: &str) -> Option<String> {
    let Conversion { fits, value } = match (data_type, size) {
        ("text" | "character varying", "") => return Some(format!("cast({operand} as text)")),
        ("character varying", _) => {
            return Some(format!("substr(cast({operand} as text), 1, {size})"));
        }
        ("date", _) => to_date(operand),
        ("timestamp without time zone" | "datetime", "") => to_timestamp(operand),
        ("smallint" | "integer" | "bigint", _) => to_integer(operand),
        ("numeric" | "real" | "double precision", "") => to_real(operand),
        ("numeric", _) => to_rounded(operand, scale_of(size)),
        ("boolean", _) => to_boolean(operand),
        _ => return None,
    };

    // A bad JSON path is the one error whose message a query can choose.
    let failure = format!("json_extract('{{}}', 'cannot cast to {data_type}: ' || {operand})");
    Some(format!(
        "case\n  when {operand} is null\n    or {fits}\n  then {value}\n  else {failure} end"
    ))
}

/// The `2` of `numeric(10, 2)`. A precision alone means whole numbers.
fn scale_of(size: &str) -> &str {
    match size.split_once(',') {
        Some((_, scale)) => scale.trim(),
        None => "0",
    }
}

/// A condition: the text is a real day, perhaps with a time, and has no offset that would shift it.
/// <https://www.sqlite.org/lang_datefunc.html>
fn is_local_time(text: &str) -> String {
    // A modifier makes SQLite refuse or carry a day such as 30 February.
    let is_day = format!("date(substr({text}, 1, 10), '+0 days') = substr({text}, 1, 10)");
    let is_time = format!("time({text}) is not null");
    let has_no_offset = format!(
        "(ltrim(substr({text}, 20), '.0123456789') in ('', 'Z', '+00:00')\
         {AND}substr({text}, 17, 1) in ('', ':'))"
    );
    [is_day, is_time, has_no_offset].join(AND)
}

fn to_date(text: &str) -> Conversion {
    Conversion {
        fits: is_local_time(text),
        value: format!("date(substr({text}, 1, 10))"),
    }
}

fn to_timestamp(text: &str) -> Conversion {
    // `datetime` drops the fraction of a second, so it is put back, less its trailing zeros.
    let fraction = format!("rtrim(rtrim(replace(substr({text}, 20), '+00:00', ''), '0Z'), '.')");
    Conversion {
        fits: is_local_time(text),
        value: format!(
            "datetime(substr({text}, 1, 19)) || iif(substr({text}, 20, 1) = '.',\n    {fraction}, '')"
        ),
    }
}

fn to_integer(operand: &str) -> Conversion {
    let truncated = format!("cast({operand} as integer)");
    // The comparison turns text into a number only if all of it is one.
    let is_number = format!("cast({operand} as numeric) = {operand}");
    let is_in_range = format!(
        "{truncated} || '' = {operand} || ''\n        or abs(cast({operand} as real)) < 9e18"
    );

    Conversion {
        fits: format!("{is_number}{AND}({is_in_range})"),
        value: format!(
            "cast(iif({truncated} = {operand},\n    {operand}, round({operand})) as integer)"
        ),
    }
}

/// A `numeric` becomes a real too, so that dividing by it is not integer division.
fn to_real(operand: &str) -> Conversion {
    Conversion {
        fits: format!("cast({operand} as real) = {operand}"),
        value: format!("cast({operand} as real)"),
    }
}

fn to_rounded(operand: &str, scale: &str) -> Conversion {
    let real = to_real(operand);
    Conversion {
        // A real keeps fifteen digits.
        fits: format!("{}{AND}abs({}) < 1e15", real.fits, real.value),
        value: format!("round({operand}, {scale})"),
    }
}

fn to_boolean(operand: &str) -> Conversion {
    let is_word = format!("lower({operand}) in ({TRUE_WORDS}, {FALSE_WORDS})");
    Conversion {
        fits: format!("typeof({operand}) = 'integer'\n    or {is_word}"),
        value: format!("lower({operand}) not in ({FALSE_WORDS})"),
    }
}

#[cfg(test)]
mod tests {
    use super::form;

    #[test]
    fn text_needs_no_check_and_is_cut_to_its_length() {
        assert_eq!(form("a", "text", "").unwrap(), "cast(a as text)");
        assert_eq!(
            form("a", "character varying", "3").unwrap(),
            "substr(cast(a as text), 1, 3)"
        );
    }

    #[test]
    fn a_numeric_is_rounded_to_its_scale() {
        let cast = |size| form("a", "numeric", size).unwrap();
        assert!(cast("10, 2").contains("then round(a, 2)\n"));
        assert!(cast("10").contains("then round(a, 0)\n"));
        assert!(cast("").contains("then cast(a as real)\n"));
    }

    #[test]
    fn a_type_with_no_sure_form_has_none() {
        assert_eq!(form("a", "interval", ""), None);
        assert_eq!(form("a", "timestamp without time zone", "3"), None);
    }
}
