//! Python's three kinds of number: comparing, converting and rounding them.

use std::cmp::Ordering;

use minijinja::value::ValueKind;
use minijinja::{State, Value};

use super::arithmetic::too_large;
use super::decimal::Decimal;
use super::type_name;
use crate::jinja::context::Context;
use crate::jinja::{Args, Outcome, fail};
use crate::limits;

#[derive(Debug, Clone)]
pub(super) enum Number {
    /// A boolean is one too.
    Integer(i128),
    Float(f64),
    Decimal(Decimal),
}

pub fn integer(number: i128) -> Value {
    i64::try_from(number).map_or(number.into(), Value::from)
}

impl Number {
    pub fn of(value: &Value) -> Option<Self> {
        match value.kind() {
            ValueKind::Bool => Some(Self::Integer(value.is_true().into())),
            ValueKind::Number if value.is_integer() => {
                i128::try_from(value.clone()).ok().map(Self::Integer)
            }
            ValueKind::Number => f64::try_from(value.clone()).ok().map(Self::Float),
            ValueKind::Plain => value.downcast_object_ref().cloned().map(Self::Decimal),
            _ => None,
        }
    }

    pub fn needed(value: &Value) -> Outcome<Self> {
        Self::of(value).ok_or_else(|| fail(format!("expected a number, not {}", type_name(value))))
    }

    pub fn to_float(&self) -> f64 {
        match self {
            Self::Integer(number) => *number as f64,
            Self::Float(number) => *number,
            Self::Decimal(number) => number.to_float(),
        }
    }

    /// Without its fraction.
    pub fn to_integer(&self) -> Outcome<i128> {
        match self {
            Self::Integer(number) => Ok(*number),
            Self::Float(number) if number.abs() < i128::MAX as f64 => Ok(*number as i128),
            Self::Float(_) => Err(too_large()),
            Self::Decimal(number) => number.to_integer(),
        }
    }

    /// As an operand of decimal arithmetic, which takes no floats.
    pub fn exact(&self) -> Option<Decimal> {
        match self {
            Self::Integer(number) => Some((*number).into()),
            Self::Float(_) => None,
            Self::Decimal(number) => Some(number.clone()),
        }
    }

    /// By exact value, whatever the kinds. NaN has no order.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        if let (Self::Integer(left), Self::Integer(right)) = (self, other) {
            return Some(left.cmp(right));
        }
        // Numbers whose nearest floats differ are in the order of those floats.
        let roughly = self.to_float().partial_cmp(&other.to_float())?;
        if roughly.is_ne() || matches!((self, other), (Self::Float(_), Self::Float(_))) {
            return Some(roughly);
        }
        let exactly = |number: &Self| {
            number
                .exact()
                .or_else(|| Decimal::from_float(number.to_float()))
        };
        Some(exactly(self)?.compare(&exactly(other)?))
    }

    /// Python's `round`, in which a tie goes to the even digit.
    fn rounded(&self, places: i64) -> Outcome<Self> {
        Ok(match self {
            Self::Integer(number) => Self::Integer(
                Decimal::from(*number)
                    .rescaled(-places.min(0))
                    .to_integer()?,
            ),
            Self::Float(number) => Self::Float(
                Decimal::from_float(*number)
                    .map_or(*number, |exact| exact.rescaled(-places).to_float()),
            ),
            Self::Decimal(number) => Self::Decimal(number.quantized(-places)?),
        })
    }

    /// The nearest integer on the given side of it.
    fn next_integer(&self, side: Ordering) -> Outcome<i128> {
        let whole = self.to_integer()?;
        let falls_short = self.compare(&Self::Integer(whole)) == Some(side);
        Ok(if falls_short {
            whole.saturating_add(side as i128)
        } else {
            whole
        })
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number {
            Number::Integer(number) => integer(number),
            Number::Float(number) => number.into(),
            Number::Decimal(number) => number.into(),
        }
    }
}

/// The filter `round`.
pub(super) fn round(state: &mut State, value: &Value, args: Args) -> Outcome {
    let number = Number::needed(value)?;
    let places = args.integer(0, "precision", 0)?;
    if places.unsigned_abs() > limits::DECIMAL_EXPONENT as u64 {
        return Err(too_large());
    }
    let side = match args.optional_text(1, "method")?.as_deref() {
        None | Some("common") if args.get(0, "precision").is_some_and(|it| it.is_none()) => {
            return Ok(integer(number.rounded(0)?.to_integer()?));
        }
        None | Some("common") => return Ok(number.rounded(places)?.into()),
        Some("ceil") => Ordering::Greater,
        Some("floor") => Ordering::Less,
        Some(_) => {
            return Err(fail(
                "the method of `round` must be 'common', 'ceil' or 'floor'",
            ));
        }
    };

    let scale = super::arithmetic::power(state, &10.into(), &places.into())?;
    let scaled = Number::needed(&super::arithmetic::multiply(state, value, &scale)?)?;
    super::arithmetic::divide(state, &integer(scaled.next_integer(side)?), &scale)
}

/// The filter `abs`.
pub(super) fn absolute(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(match Number::needed(value)? {
        Number::Integer(number) => integer(number.checked_abs().ok_or_else(too_large)?),
        Number::Float(number) => number.abs().into(),
        Number::Decimal(number) => number.absolute()?.into(),
    })
}

/// A number's text without the spaces around it and the underscores between its digits.
fn bare(text: &str) -> Outcome<String> {
    if text.chars().any(|c| !c.is_ascii() && c.is_numeric()) {
        return Err(fail(format!(
            "delsert reads only the digits 0 to 9, and {text:?} has others"
        )));
    }
    let text = text.trim();
    let is_digit = |c: char| c.is_ascii_hexdigit();
    let between_digits =
        |at: usize| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    let is_grouped = text.match_indices('_').all(|(at, _)| between_digits(at));
    Ok(if is_grouped {
        text.replace('_', "")
    } else {
        text.to_owned()
    })
}

/// The number that a value is or spells.
fn converted(state: &State, value: &Value) -> Outcome<Option<Number>> {
    if value.is_undefined() && !Context::is_tentative(state) {
        return Err(minijinja::ErrorKind::UndefinedError.into());
    }
    match value.as_str() {
        Some(text) => Ok(bare(text)?.parse().ok().map(Number::Float)),
        None => Ok(Number::of(value)),
    }
}

/// The filter `float`.
pub(super) fn to_float(state: &mut State, value: &Value, args: Args) -> Outcome {
    Ok(match converted(state, value)? {
        Some(number) => number.to_float().into(),
        None => args.get(0, "default").unwrap_or(0.0.into()),
    })
}

/// The filter `int`.
pub(super) fn to_integer(state: &mut State, value: &Value, args: Args) -> Outcome {
    if let Some(text) = value.as_str()
        && let Some(number) = parse_integer(&bare(text)?, args.integer(1, "base", 10)?)
    {
        return Ok(integer(number));
    }
    match converted(state, value)? {
        Some(number) if number.to_float().is_finite() => Ok(integer(number.to_integer()?)),
        _ => Ok(args.get(0, "default").unwrap_or(0.into())),
    }
}

/// A `base` of 0 lets the text's prefix choose.
fn parse_integer(text: &str, base: i64) -> Option<i128> {
    let text = text.to_lowercase();
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if (base == 0 || base == i64::from(radix))
            && text.trim_start_matches(['+', '-']).starts_with(prefix)
        {
            return i128::from_str_radix(&text.replacen(prefix, "", 1), radix).ok();
        }
    }
    match base {
        0 => text.parse().ok(),
        2..=36 => i128::from_str_radix(&text, base as u32).ok(),
        _ => None,
    }
}
