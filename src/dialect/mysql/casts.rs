//! `x::type` for MySQL.
//!
//! In strict mode, which the script sets, a value that CAST cannot take fails the statement.
//! <https://dev.mysql.com/doc/refman/8.4/en/cast-functions.html>

/// The words that PostgreSQL reads as a boolean.
const TRUE_WORDS: &str = "'t', 'true', 'y', 'yes', 'on'";
const FALSE_WORDS: &str = "'f', 'false', 'n', 'no', 'off'";

/// `size` is what the type has in parentheses, or empty.
pub(super) fn form(value: &str, data_type: &str, size: &str) -> Option<String> {
    let cast = |to: &str| format!("cast({value} as {to})");
    if let Some(target) = plain_target(data_type, size) {
        return Some(cast(&target));
    }

    Some(match (data_type, size) {
        ("character varying", _) => format!("left({}, {size})", cast("char")),
        // A cast to SIGNED would wrap around.
        ("smallint" | "integer" | "bigint" | "signed", _) => {
            format!("({} div 1)", cast("decimal(65, 0)"))
        }
        ("boolean", _) => format!(
            "(case when lower({value}) in ({TRUE_WORDS}) then true \
             when lower({value}) in ({FALSE_WORDS}) then false else {} <> 0 end)",
            cast("signed")
        ),
        _ => return None,
    })
}

/// What MySQL calls the type, if one CAST is all that it takes.
pub(super) fn plain_target(data_type: &str, size: &str) -> Option<String> {
    Some(match (data_type, size) {
        ("date", _) => "date".into(),
        ("timestamp without time zone" | "datetime", "") => "datetime(6)".into(),
        ("timestamp without time zone" | "datetime", _) => format!("datetime({size})"),
        ("text" | "character varying", "") => "char".into(),
        ("numeric", "") => "decimal(65, 30)".into(),
        ("numeric", _) => format!("decimal({size})"),
        ("real" | "double precision", _) => "double".into(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_without_a_size_keeps_all_digits() {
        assert_eq!(form("x", "datetime", "").unwrap(), "cast(x as datetime(6))");
        assert_eq!(
            form("x", "numeric", "").unwrap(),
            "cast(x as decimal(65, 30))"
        );
        assert_eq!(
            form("x", "numeric", "9, 2").unwrap(),
            "cast(x as decimal(9, 2))"
        );
    }

    #[test]
    fn an_unknown_type_has_no_form() {
        assert_eq!(form("x", "uuid", ""), None);
    }
}
