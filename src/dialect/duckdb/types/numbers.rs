//! How DuckDB's signed numbers combine.
//! <https://duckdb.org/docs/stable/sql/data_types/typecasting>

use super::names::{BIGINT, DECIMAL, DOUBLE};
use crate::dialect::standard::Decimal;
use crate::sql::ColumnType;

const MOST_DIGITS: u32 = 38;

/// A decimal of up to this many digits is held in 64 bits, which DuckDB is loath to leave.
const MOST_FAST_DIGITS: u32 = 18;

/// Each converts implicitly to those after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Number {
    Tinyint,
    Smallint,
    Integer,
    Bigint,
    Hugeint,
    Decimal(Decimal),
    Float,
    Double,
}

impl Number {
    pub fn of_type(data_type: &str) -> Option<Self> {
        Some(match data_type {
            "TINYINT" => Self::Tinyint,
            "SMALLINT" => Self::Smallint,
            "INTEGER" => Self::Integer,
            BIGINT => Self::Bigint,
            "HUGEINT" => Self::Hugeint,
            "FLOAT" => Self::Float,
            DOUBLE => Self::Double,
            other => Self::Decimal(Decimal::of_type(DECIMAL, other)?),
        })
    }

    /// A literal with a point or an exponent. Every digit counts, leading zeros too.
    pub fn of_fraction(digits: &str) -> Option<Self> {
        digits.parse::<f64>().ok()?;
        if digits.contains(['e', 'E']) {
            return Some(Self::Double);
        }

        let (_, fraction) = digits.split_once('.')?;
        let precision = u32::try_from(digits.len() - 1).ok()?;
        let size = Decimal::new(precision, u32::try_from(fraction.len()).ok()?);
        (precision <= MOST_DIGITS).then_some(Self::Decimal(size))
    }

    /// A whole literal that stands alone.
    pub fn of_whole(value: i64) -> Self {
        match i32::try_from(value.unsigned_abs()) {
            Ok(_) => Self::Integer,
            Err(_) => Self::Bigint,
        }
    }

    /// The type that a whole literal takes beside a number of this type.
    pub fn for_whole(self, value: i64) -> Self {
        let fits = match self {
            Self::Tinyint => i8::try_from(value).is_ok(),
            Self::Smallint => i16::try_from(value).is_ok(),
            Self::Integer => i32::try_from(value).is_ok(),
            _ => false,
        };
        if fits { self } else { Self::of_whole(value) }
    }

    pub fn name(self) -> ColumnType {
        ColumnType::new(match self {
            Self::Tinyint => "TINYINT",
            Self::Smallint => "SMALLINT",
            Self::Integer => "INTEGER",
            Self::Bigint => BIGINT,
            Self::Hugeint => "HUGEINT",
            Self::Decimal(size) => return size.named(DECIMAL),
            Self::Float => "FLOAT",
            Self::Double => DOUBLE,
        })
    }

    pub fn is_whole(self) -> bool {
        self <= Self::Hugeint
    }

    fn size(self) -> Option<Decimal> {
        let precision = match self {
            Self::Tinyint => 3,
            Self::Smallint => 5,
            Self::Integer => 10,
            Self::Bigint => 19,
            Self::Hugeint => MOST_DIGITS,
            Self::Decimal(size) => return Some(size),
            Self::Float | Self::Double => return None,
        };
        Some(Decimal::new(precision, 0))
    }

    /// The sizes of both, if together they make a decimal.
    fn as_decimals(self, other: Self) -> Option<(Decimal, Decimal)> {
        if self.is_whole() && other.is_whole() {
            return None;
        }
        self.size().zip(other.size())
    }

    /// The type that two alternatives share.
    pub fn common(self, other: Self) -> Self {
        let Some((left, right)) = self.as_decimals(other) else {
            return self.max(other);
        };

        // Where not all digits fit, two decimals give up those after the point.
        let mut size = left.holding(right);
        if !self.is_whole() && !other.is_whole() {
            size.scale = size
                .scale
                .min(MOST_DIGITS.saturating_sub(size.whole_digits()));
        }
        Self::Decimal(size.at_most(MOST_DIGITS))
    }

    pub fn operate(self, symbol: &str, other: Self) -> Option<Self> {
        let wider = self.max(other);
        match (symbol, self.as_decimals(other)) {
            ("/", _) if wider == Self::Float => Some(wider),
            ("/" | "^" | "**", _) | ("//", Some(_)) => Some(Self::Double),
            ("+" | "-" | "*" | "%" | "//", None) => Some(wider),
            ("&" | "|", None) if wider.is_whole() => Some(wider),
            ("+" | "-", Some((left, right))) => sum_size(left, right).map(Self::Decimal),
            ("*", Some((left, right))) => product_size(left, right).map(Self::Decimal),
            ("%", Some((left, right))) => match left.holding(right) {
                size if size.precision <= MOST_DIGITS => Some(Self::Decimal(size)),
                _ => Some(Self::Double),
            },
            _ => None,
        }
    }

    /// The type of the aggregate `sum`.
    pub fn summed(self) -> Self {
        match self {
            Self::Decimal(size) => Self::Decimal(Decimal::new(MOST_DIGITS, size.scale)),
            Self::Float | Self::Double => Self::Double,
            _ => Self::Hugeint,
        }
    }
}

/// Whether two decimals of 64 bits have a result that needs more.
fn outgrows_fast(left: Decimal, right: Decimal, result: Decimal) -> bool {
    left.precision.max(right.precision) <= MOST_FAST_DIGITS && result.precision > MOST_FAST_DIGITS
}

fn sum_size(left: Decimal, right: Decimal) -> Option<Decimal> {
    let mut size = left.holding(right);
    size.precision += 1;

    // DuckDB 1.5 stays at 18 digits, and 2.0 goes on.
    if outgrows_fast(left, right, size) {
        return None;
    }
    Some(size.at_most(MOST_DIGITS))
}

fn product_size(left: Decimal, right: Decimal) -> Option<Decimal> {
    let size = Decimal::new(left.precision + right.precision, left.scale + right.scale);
    if outgrows_fast(left, right, size) && size.scale < MOST_FAST_DIGITS {
        return Some(size.at_most(MOST_FAST_DIGITS));
    }
    (size.scale <= MOST_DIGITS).then(|| size.at_most(MOST_DIGITS))
}
