//! The filters `int`, `float`, `round`, `abs` and `filesizeformat`.

use minijinja::{Environment, State, Value};

use super::add;
use crate::jinja::context::Context;
use crate::jinja::python::datetime::Timedelta;
use crate::jinja::python::numbers::{Number, integer, too_large};
use crate::jinja::python::operators::arithmetic;
use crate::jinja::{Args, Outcome, fail};
use crate::limits;

pub fn install(environment: &mut Environment) {
    add(environment, "int", &["default", "base"], int);
    add(environment, "float", &["default"], float);
    add(environment, "round", &["precision", "method"], round);
    add(environment, "abs", &[], abs);
    add(environment, "filesizeformat", &["binary"], filesizeformat);
}

/// Text that is no integer is tried as a float, so `'4.2' | int` is 4.
fn int(state: &mut State, value: &Value, args: Args) -> Outcome {
    if let Some(text) = value.as_str() {
        let digits = without_separators(text)?;
        let base = args.integer(1, "base", 10)?;
        if let Some(number) = parse_integer(&digits, base) {
            return Ok(integer(number));
        }
    }
    match to_number(state, value)? {
        Some(number) if number.to_float().is_finite() => Ok(integer(number.to_integer()?)),
        _ => Ok(args.get(0, "default").unwrap_or(0.into())),
    }
}

fn float(state: &mut State, value: &Value, args: Args) -> Outcome {
    match to_number(state, value)? {
        Some(number) => Ok(number.to_float().into()),
        None => Ok(args.get(0, "default").unwrap_or(0.0.into())),
    }
}

/// The number that a value is or spells.
fn to_number(state: &State, value: &Value) -> Outcome<Option<Number>> {
    Context::refuse_undefined(state, value)?;
    match value.as_str() {
        Some(text) => Ok(without_separators(text)?.parse().ok().map(Number::Float)),
        None => Ok(Number::of(value)),
    }
}

/// A number's text without the spaces around it and the underscores between its digits. An
/// underscore elsewhere stays, so that the text does not parse.
fn without_separators(text: &str) -> Outcome<String> {
    if text.chars().any(|c| !c.is_ascii() && c.is_numeric()) {
        return Err(fail(format!(
            "delsert reads only the digits 0 to 9, and {text:?} has others"
        )));
    }

    let text = text.trim();
    let is_digit = |c: char| c.is_ascii_hexdigit();
    for (at, _) in text.match_indices('_') {
        if !text[..at].ends_with(is_digit) || !text[at + 1..].starts_with(is_digit) {
            return Ok(text.to_owned());
        }
    }
    Ok(text.replace('_', ""))
}

/// A `base` of 0 lets the prefix choose: <https://docs.python.org/3/library/functions.html#int>.
fn parse_integer(text: &str, base: i64) -> Option<i128> {
    let text = text.to_lowercase();
    let unsigned = text.trim_start_matches(['+', '-']);
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        let allows_prefix = base == 0 || base == i64::from(radix);
        if allows_prefix && unsigned.starts_with(prefix) {
            return i128::from_str_radix(&text.replacen(prefix, "", 1), radix).ok();
        }
    }

    match base {
        0 => text.parse().ok(),
        2..=36 => i128::from_str_radix(&text, base as u32).ok(),
        _ => None,
    }
}

fn round(state: &mut State, value: &Value, args: Args) -> Outcome {
    let number = Number::needed(value)?;
    let places = args.integer(0, "precision", 0)?;
    if places.unsigned_abs() > limits::DECIMAL_EXPONENT as u64 {
        return Err(too_large());
    }

    // Python's `round(x, None)` is an integer, whatever the kind of `x`.
    let wants_integer = args
        .get(0, "precision")
        .is_some_and(|precision| precision.is_none());
    let method = args.optional_text(1, "method")?;
    let to_whole = match method.as_deref().unwrap_or("common") {
        "common" if wants_integer => return Ok(integer(number.rounded(0)?.to_integer()?)),
        "common" => return Ok(number.rounded(places)?.into()),
        _ if wants_integer => return Err(fail("`precision` must be a whole number")),
        "ceil" => Number::ceiling,
        "floor" => Number::floor,
        _ => {
            return Err(fail(
                "the method of `round` must be 'common', 'ceil' or 'floor'",
            ));
        }
    };

    // These are Jinja2's steps, so the result has the same rounding errors.
    let scale = arithmetic::power(state, &10.into(), &places.into())?;
    let scaled = arithmetic::multiply(state, value, &scale)?;
    let whole = to_whole(&Number::needed(&scaled)?)?;
    arithmetic::divide(state, &integer(whole), &scale)
}

fn filesizeformat(state: &mut State, value: &Value, args: Args) -> Outcome {
    let Some(bytes) = to_number(state, value)?.map(|number| number.to_float()) else {
        return Err(fail("`filesizeformat` takes a number"));
    };
    let is_binary = args.flag(0, "binary");
    let base: f64 = if is_binary { 1024.0 } else { 1000.0 };
    let units = if is_binary {
        ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB", "ZiB", "YiB"]
    } else {
        ["kB", "MB", "GB", "TB", "PB", "EB", "ZB", "YB"]
    };

    if bytes == 1.0 {
        return Ok("1 Byte".into());
    }
    if bytes < base {
        return Ok(format!("{} Bytes", Number::Float(bytes).to_integer()?).into());
    }

    let power = (1..8)
        .find(|power| bytes < base.powi(power + 1))
        .unwrap_or(8);
    let size = base * bytes / base.powi(power + 1);
    Ok(format!("{size:.1} {}", units[power as usize - 1]).into())
}

fn abs(_: &mut State, value: &Value, _: Args) -> Outcome {
    if let Some(duration) = value.downcast_object_ref::<Timedelta>() {
        return Ok(Timedelta {
            micros: duration.micros.abs(),
        }
        .into());
    }
    Ok(match Number::needed(value)? {
        Number::Integer(number) => integer(number.checked_abs().ok_or_else(too_large)?),
        Number::Float(number) => number.abs().into(),
        Number::Decimal(number) => number.absolute()?.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_must_agree_with_the_base() {
        assert_eq!(parse_integer("-0x1F", 0), Some(-31));
        assert_eq!(parse_integer("0b11", 2), Some(3));
        assert_eq!(parse_integer("0x1F", 10), None);
        assert_eq!(parse_integer("1", 37), None);
    }

    #[test]
    fn an_underscore_counts_only_between_digits() {
        assert_eq!(without_separators(" 1_000 ").unwrap(), "1000");
        assert_eq!(without_separators("1__0").unwrap(), "1__0");
    }
}
