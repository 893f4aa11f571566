//! An operand as DuckDB's binder sees it, and the type that two of them share.
//!
//! Three kinds of type exist only inside a query: that of NULL, a negative literal such as `-1`, and
//! a type marked as that of a constant NULL.

use super::names::{BOOLEAN, DATE, TIMESTAMP, TIMESTAMP_TZ, VARCHAR};
use super::numbers::Number;
use crate::sql::{ColumnType, Operand};

pub const NULL: &str = "\"NULL\"";

/// Stands before the type of what may be a constant NULL, such as `cast(null as text)`. DuckDB 1.5
/// gives some functions of such a value the type of NULL, where 2.0 gives them their own.
const NULL_MARK: &str = "null as ";

/// Each converts implicitly to those after it.
const MOMENTS: [&str; 3] = [DATE, TIMESTAMP, TIMESTAMP_TZ];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value<'a> {
    Null,
    /// A string literal, which takes any type.
    String,
    /// A whole literal, which takes any type of integer that holds it.
    Whole(i64),
    Number(Number),
    Other(&'a str),
}

impl<'a> Value<'a> {
    pub fn of(operand: &'a Operand) -> Option<Self> {
        match operand {
            Operand::Unknown => None,
            Operand::Null => Some(Self::Null),
            Operand::String(_) => Some(Self::String),
            Operand::Number(digits) => match digits.parse() {
                Ok(value) => Some(Self::Whole(value)),
                Err(_) => Number::of_fraction(digits).map(Self::Number),
            },
            Operand::Typed(data_type) => Some(Self::of_type(unmarked(data_type))),
        }
    }

    fn of_type(name: &'a str) -> Self {
        if name == NULL {
            return Self::Null;
        }
        match name.parse() {
            Ok(value) => Self::Whole(value),
            Err(_) => Number::of_type(name).map_or(Self::Other(name), Self::Number),
        }
    }

    /// With the type that a literal has when nothing gives it another.
    pub fn settled(self) -> Self {
        match self {
            Self::String => Self::Other(VARCHAR),
            Self::Whole(value) => Self::Number(Number::of_whole(value)),
            other => other,
        }
    }

    pub fn name(self) -> ColumnType {
        match self {
            Self::Null => NULL.into(),
            Self::String => VARCHAR.into(),
            Self::Whole(value) => Number::of_whole(value).name(),
            Self::Number(number) => number.name(),
            Self::Other(name) => name.into(),
        }
    }

    pub fn number(self) -> Option<Number> {
        match self.settled() {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Both as numbers, where a literal takes the other's type if it fits.
    pub fn numbers(self, other: Self) -> Option<(Number, Number)> {
        match (self, other) {
            (Self::Whole(value), Self::Number(right)) => Some((right.for_whole(value), right)),
            (Self::Number(left), Self::Whole(value)) => Some((left, left.for_whole(value))),
            _ => self.number().zip(other.number()),
        }
    }

    /// Whether it is of a built-in type that has no parts and that joins text as text.
    pub fn is_plain(self) -> bool {
        match self {
            Self::Null => false,
            Self::String | Self::Whole(_) | Self::Number(_) => true,
            Self::Other(name) => {
                matches!(name, VARCHAR | BOOLEAN | "TIME" | "INTERVAL" | "UUID")
                    || MOMENTS.contains(&name)
            }
        }
    }

    /// The type of a list's elements.
    pub fn element(self) -> Option<&'a str> {
        match self {
            Self::Other(name) => name.strip_suffix("[]"),
            _ => None,
        }
    }

    /// The type that two alternatives share. It is no literal's, even if both are literals.
    pub fn common(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Null, only) | (only, Self::Null) => Some(only.settled()),
            (Self::String, only) | (only, Self::String) => Some(only.settled()),
            (Self::Other(left), Self::Other(right)) if left == right => Some(self),
            (Self::Other(left), Self::Other(right)) => {
                let rank = |name| MOMENTS.iter().position(|it| *it == name);
                Some(Self::Other(MOMENTS[rank(left)?.max(rank(right)?)]))
            }
            _ => {
                let (left, right) = self.numbers(other)?;
                Some(Self::Number(left.common(right)))
            }
        }
    }
}

/// The type that alternatives share. DuckDB takes them two at a time, so their order matters.
pub fn common<'a>(mut alternatives: impl Iterator<Item = &'a Operand<'a>>) -> Option<ColumnType> {
    let mut shared = Value::of(alternatives.next()?)?;
    for alternative in alternatives {
        shared = shared.common(Value::of(alternative)?)?;
    }
    Some(shared.name())
}

pub fn unmarked(data_type: &ColumnType) -> &str {
    let name = data_type.as_str();
    name.strip_prefix(NULL_MARK).unwrap_or(name)
}

/// Marks the type as that of what may be a constant NULL, if `is_null`.
pub fn marked_if(is_null: bool, data_type: ColumnType) -> ColumnType {
    if !is_null || data_type.as_str() == NULL {
        return data_type;
    }
    format!("{NULL_MARK}{data_type}").into()
}

pub fn may_be_constant_null(operand: &Operand) -> bool {
    match operand {
        Operand::Null => true,
        Operand::Typed(name) => name.as_str() == NULL || name.as_str().starts_with(NULL_MARK),
        _ => false,
    }
}

pub fn is_constant(operand: &Operand) -> bool {
    matches!(operand, Operand::String(_) | Operand::Number(_))
        || matches!(Value::of(operand), Some(Value::Whole(_)))
        || may_be_constant_null(operand)
}
