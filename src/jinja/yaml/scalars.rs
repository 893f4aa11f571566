//! The unquoted values that YAML 1.1 and YAML 1.2 read differently.
//!
//! See <https://yaml.org/type/>.

use minijinja::Value;

use crate::jinja::python::datetime;

/// Whether it is a number in YAML 1.2 only.
pub(super) fn is_newer_number(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return false;
    }
    match unsigned.split_once(['e', 'E']) {
        // YAML 1.1 takes an exponent only with a sign, and only after a decimal point.
        Some((digits, power)) => {
            text.parse::<f64>().is_ok() && !(digits.contains('.') && power.starts_with(['+', '-']))
        }
        None => unsigned.starts_with("0o"),
    }
}

/// The booleans, dates and numbers that YAML 1.1 has and 1.2 has not.
pub(super) fn older_scalar(text: &str) -> Option<Value> {
    match text {
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true.into()),
        "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false.into()),
        _ if looks_like_date(text) => datetime::parsed(text),
        _ => older_number(text),
    }
}

/// Whether it has the shape of `2024-01-31` or of `2024-01-31 12:00:00`.
fn looks_like_date(text: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.get(4) == Some(&b'-') && (bytes.len() == 10 || bytes.get(16) == Some(&b':'))
}

/// A number such as `1_000`, the octal `010`, or `12:30`.
fn older_number(text: &str) -> Option<Value> {
    let (sign, digits) = match text.strip_prefix('-') {
        Some(digits) => (-1, digits),
        None => (1, text.trim_start_matches('+')),
    };
    let is_numeric = digits.starts_with(|c: char| c.is_ascii_digit())
        && digits
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b"_.:".contains(&byte));
    if !is_numeric {
        return None;
    }

    let digits = digits.replace('_', "");
    if digits.contains('.') {
        return Some((sign as f64 * digits.parse::<f64>().ok()?).into());
    }
    let whole = if digits.contains(':') {
        base_sixty(&digits)?
    } else {
        let radix = if digits.starts_with('0') { 8 } else { 10 };
        i64::from_str_radix(&digits, radix).ok()?
    };
    Some((sign * whole).into())
}

/// `12:30` is 12 * 60 + 30.
fn base_sixty(digits: &str) -> Option<i64> {
    let (first, rest) = digits.split_once(':')?;
    if first.starts_with('0') {
        return None;
    }

    let mut sum: i64 = first.parse().ok()?;
    for part in rest.split(':') {
        let number: i64 = part.parse().ok()?;
        if number >= 60 || part.len() > 2 {
            return None;
        }
        sum = sum.checked_mul(60)?.checked_add(number)?;
    }
    Some(sum)
}
