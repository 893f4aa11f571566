//! What an unquoted value is in YAML 1.1, as dbt's PyYAML reads it.
//!
//! See <https://yaml.org/type/>.

use std::sync::LazyLock;

use fancy_regex::Regex;
use minijinja::Value;

use crate::jinja::none;
use crate::jinja::python::{datetime, integer};

/// Whether it is a number in YAML 1.2 only.
pub(super) fn is_newer_number(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']);
    let is_number = unsigned.starts_with("0o") || text.parse::<f64>().is_ok();
    unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') && is_number && is_text(text)
}

/// Whether it is a whole number with more digits than we keep.
pub(super) fn is_huge_integer(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-']);
    digits.bytes().all(|byte| byte.is_ascii_digit()) && number(text).is_err()
}

/// Whether it stays text without quotes.
pub(super) fn is_text(text: &str) -> bool {
    !is_reserved(text) && matches!(resolve(text), Ok(None))
}

/// These may be keys, but not values.
pub(super) fn is_reserved(text: &str) -> bool {
    matches!(text, "<<" | "=")
}

/// The value, unless it is text. It fails for the like of `2024-02-30`.
pub(super) fn resolve(text: &str) -> Result<Option<Value>, String> {
    let value = match text {
        "" | "~" | "null" | "Null" | "NULL" => none(),
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => true.into(),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => false.into(),
        ".nan" | ".NaN" | ".NAN" => f64::NAN.into(),
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
            return Ok(None);
        }
        _ if text.as_bytes().get(4) == Some(&b'-') && !text.contains(['e', 'E']) => {
            return timestamp(text);
        }
        _ => return number(text),
    };
    Ok(Some(value))
}

/// Whether it is made of these digits and underscores.
fn is_digits(text: &str, radix: u32) -> bool {
    text.chars().all(|c| c.is_digit(radix) || c == '_')
}

fn number(text: &str) -> Result<Option<Value>, String> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let sign = if text.starts_with('-') { -1 } else { 1 };
    if matches!(unsigned, ".inf" | ".Inf" | ".INF") {
        return Ok(Some((f64::from(sign) * f64::INFINITY).into()));
    }

    // A number that starts with its point takes no sign.
    let starts_with_digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    if !starts_with_digit(unsigned) && !text.strip_prefix('.').is_some_and(starts_with_digit) {
        return Ok(None);
    }
    if unsigned.contains('.') {
        return Ok(float(unsigned).map(|number| (f64::from(sign) * number).into()));
    }
    if unsigned.contains(':') && !unsigned.starts_with('0') {
        return Ok(base_sixty(unsigned).map(|number| integer(i128::from(sign) * number)));
    }

    let (digits, radix) = match unsigned.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ if unsigned.starts_with('0') => (unsigned, 8),
        _ => (unsigned, 10),
    };
    if digits.is_empty() || !is_digits(digits, radix) {
        return Ok(None);
    }
    match i128::from_str_radix(&digits.replace('_', ""), radix) {
        Ok(number) => Ok(Some(integer(i128::from(sign) * number))),
        Err(_) => Err(unreadable_number(text)),
    }
}

pub(super) fn unreadable_number(text: &str) -> String {
    format!("delsert cannot read the number {text}; put it in quotes if it is text")
}

/// An exponent counts only with a sign.
fn float(unsigned: &str) -> Option<f64> {
    let (whole, rest) = unsigned.split_once('.')?;
    if whole.contains(':') && is_digits(rest, 10) {
        let fraction: f64 = format!("0.{}", rest.replace('_', "")).parse().ok()?;
        return Some(base_sixty(whole)? as f64 + fraction);
    }
    if let Some((_, power)) = rest.split_once(['e', 'E'])
        && (!power.starts_with(['+', '-']) || power.contains('_'))
    {
        return None;
    }
    unsigned.replace('_', "").parse().ok()
}

/// `12:30` is 12 * 60 + 30.
fn base_sixty(digits: &str) -> Option<i128> {
    let (first, rest) = digits.split_once(':')?;
    let mut sum: i128 = first.replace('_', "").parse().ok()?;
    for part in rest.split(':') {
        let number: i128 = part.parse().ok()?;
        if number >= 60 || part.len() > 2 || !is_digits(part, 10) {
            return None;
        }
        sum = sum.checked_mul(60)?.checked_add(number)?;
    }
    Some(sum)
}

/// <https://yaml.org/type/timestamp.html>
fn timestamp(text: &str) -> Result<Option<Value>, String> {
    static WITH_TIME: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let date = "([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})";
        let time = r"([0-9]{1,2})(:[0-9]{2}:[0-9]{2})(?:\.([0-9]{0,6})[0-9]*)?";
        let zone = r"[ \t]*(?:(Z)|([-+])([0-9]{1,2})(?::([0-9]{2}))?)";
        Regex::new(&format!(r"^{date}(?:[Tt]|[ \t]+){time}(?:{zone})?$")).ok()
    });

    let is_date = text.replace(|c: char| c.is_ascii_digit(), "0") == "0000-00-00";
    let iso = if is_date {
        text.to_owned()
    } else if text.contains(':')
        && let Some(pattern) = &*WITH_TIME
        && let Ok(Some(found)) = pattern.captures(text)
    {
        let part = |index| found.get(index).map_or("", |part| part.as_str());
        let mut iso = format!("{}-{:0>2}-{:0>2}", part(1), part(2), part(3));
        iso += &format!("T{:0>2}{}.{:0<6}{}", part(4), part(5), part(6), part(7));
        if !part(8).is_empty() {
            iso += &format!("{}{:0>2}:{:0>2}", part(8), part(9), part(10));
        }
        iso
    } else {
        return Ok(None);
    };

    match datetime::parsed(&iso) {
        Some(moment) => Ok(Some(moment)),
        None => Err(format!(
            "there is no date {text}; put it in quotes if it is text"
        )),
    }
}
