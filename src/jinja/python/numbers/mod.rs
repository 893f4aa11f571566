//! Python's three kinds of number: comparing, converting and rounding them.

mod decimal;

use std::cmp::Ordering;

use minijinja::value::ValueKind;
use minijinja::{Error, Value};

pub use decimal::Decimal;

use super::types::Type;
use crate::jinja::{Outcome, fail};

#[derive(Debug, Clone)]
pub enum Number {
    /// A boolean is one too.
    Integer(i128),
    Float(f64),
    Decimal(Decimal),
}

/// An integer in minijinja's narrow form if it fits, since the wide form is slower.
pub fn integer(number: i128) -> Value {
    match i64::try_from(number) {
        Ok(narrow) => narrow.into(),
        Err(_) => number.into(),
    }
}

/// Whether a whole number other than zero is spelt as `007` is, which Python refuses.
pub fn has_leading_zero(number: &str) -> bool {
    number.starts_with('0') && number.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn too_large() -> Error {
    fail("this number is too large for delsert")
}

pub fn division_by_zero() -> Error {
    fail("this divides by zero")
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

    /// As [`Self::of`], but any other value is an error.
    pub fn needed(value: &Value) -> Outcome<Self> {
        Self::of(value).ok_or_else(|| fail(format!("expected a number, not {}", Type::of(value))))
    }

    pub fn to_float(&self) -> f64 {
        match self {
            Self::Integer(number) => *number as f64,
            Self::Float(number) => *number,
            Self::Decimal(number) => number.to_float(),
        }
    }

    /// The number without its fraction.
    pub fn to_integer(&self) -> Outcome<i128> {
        match self {
            Self::Integer(number) => Ok(*number),
            Self::Float(number) if number.abs() < i128::MAX as f64 => Ok(*number as i128),
            Self::Float(_) => Err(too_large()),
            Self::Decimal(number) => number.to_integer(),
        }
    }

    /// The number as an operand of decimal arithmetic, which takes no floats.
    pub fn exact(&self) -> Option<Decimal> {
        match self {
            Self::Integer(number) => Some((*number).into()),
            Self::Float(_) => None,
            Self::Decimal(number) => Some(number.clone()),
        }
    }

    /// The exact value of any finite number.
    fn to_decimal(&self) -> Option<Decimal> {
        match self {
            Self::Float(number) => Decimal::from_float(*number),
            _ => self.exact(),
        }
    }

    /// Compares exact values, whatever their kinds. NaN has no order.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => return Some(left.cmp(right)),
            (Self::Float(left), Self::Float(right)) => return left.partial_cmp(right),
            _ => {}
        }

        // Numbers whose nearest floats differ are in the order of those floats.
        let roughly = self.to_float().partial_cmp(&other.to_float())?;
        if roughly.is_ne() {
            return Some(roughly);
        }
        Some(self.to_decimal()?.compare(&other.to_decimal()?))
    }

    /// A tie goes to the even digit: <https://docs.python.org/3/library/functions.html#round>.
    pub fn rounded(&self, places: i64) -> Outcome<Self> {
        Ok(match self {
            Self::Integer(number) => {
                let rounded = Decimal::from(*number).rescaled(-places.min(0));
                Self::Integer(rounded.to_integer()?)
            }
            Self::Float(number) => match Decimal::from_float(*number) {
                Some(exact) => Self::Float(exact.rescaled(-places).to_float()),
                None => self.clone(),
            },
            Self::Decimal(number) => Self::Decimal(number.quantized(-places)?),
        })
    }

    pub fn ceiling(&self) -> Outcome<i128> {
        let whole = self.to_integer()?;
        match self.compare(&Self::Integer(whole)) {
            Some(Ordering::Greater) => Ok(whole.saturating_add(1)),
            _ => Ok(whole),
        }
    }

    pub fn floor(&self) -> Outcome<i128> {
        let whole = self.to_integer()?;
        match self.compare(&Self::Integer(whole)) {
            Some(Ordering::Less) => Ok(whole.saturating_sub(1)),
            _ => Ok(whole),
        }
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

#[cfg(test)]
mod tests;
