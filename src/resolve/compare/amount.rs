//! The constant by which a lookback moves a time.

use sqlparser::ast::{BinaryOperator, Value};

use super::term::{Label, TermId};
use super::widening::Proof;

pub(super) const DAY: f64 = 86_400.0;

/// People write no constant with more levels than this.
const MOST_LEVELS: usize = 8;

#[derive(Debug, Clone, Copy)]
pub(super) enum Amount {
    /// Its unit depends on what it is added to.
    Plain(f64),
    Seconds(f64),
    Months(f64),
}

impl Amount {
    pub const ZERO: Self = Self::Plain(0.0);

    pub fn of(count: f64, unit: &str) -> Option<Self> {
        let unit = unit.trim().to_ascii_lowercase();
        let one = match unit.strip_suffix('s').unwrap_or(&unit) {
            "second" | "sec" => Self::Seconds(1.0),
            "minute" | "min" => Self::Seconds(60.0),
            "hour" => Self::Seconds(3_600.0),
            "day" => Self::Seconds(DAY),
            "week" => Self::Seconds(7.0 * DAY),
            "month" => Self::Months(1.0),
            "quarter" => Self::Months(3.0),
            "year" => Self::Months(12.0),
            _ => return None,
        };
        Some(one.times(count))
    }

    /// Text such as `-3 days`.
    fn parse(text: &str) -> Option<Self> {
        let (count, unit) = text.trim().split_once(' ')?;
        Self::of(count.parse().ok()?, unit)
    }

    pub fn times(self, factor: f64) -> Self {
        match self {
            Self::Plain(count) => Self::Plain(count * factor),
            Self::Seconds(count) => Self::Seconds(count * factor),
            Self::Months(count) => Self::Months(count * factor),
        }
    }

    pub fn is_at_most(self, other: Self) -> bool {
        use Amount::{Months, Plain, Seconds};

        match (self, other) {
            (Plain(a), Plain(b)) | (Seconds(a), Seconds(b)) | (Months(a), Months(b)) => a <= b,
            (Months(a), Seconds(b)) => (28.0 * a).max(31.0 * a) * DAY <= b,
            (Seconds(a), Months(b)) => a <= (28.0 * b).min(31.0 * b) * DAY,
            (Plain(a), Seconds(b) | Months(b)) | (Seconds(a) | Months(a), Plain(b)) => {
                a <= 0.0 && 0.0 <= b
            }
        }
    }
}

impl Proof<'_> {
    pub fn amount(&self, value: TermId) -> Option<Amount> {
        self.amount_within(value, MOST_LEVELS)
    }

    fn amount_within(&self, value: TermId, levels: usize) -> Option<Amount> {
        use Amount::Plain;

        let levels = levels.checked_sub(1)?;
        let inner = |part| self.amount_within(part, levels);
        match self.terms.view(value) {
            (Label::Literal(Value::Number(digits, _)), _) => {
                // A larger number may be rounded to its neighbour.
                digits.parse().ok().filter(|it| *it < 1e15).map(Plain)
            }
            (Label::Minus, &[only]) => Some(inner(only)?.times(-1.0)),
            (Label::Operator(operator), &[left, right]) => {
                match (operator, inner(left)?, inner(right)?) {
                    (BinaryOperator::Multiply, Plain(factor), amount)
                    | (BinaryOperator::Multiply, amount, Plain(factor)) => {
                        Some(amount.times(factor))
                    }
                    (BinaryOperator::Plus, Plain(left), Plain(right)) => Some(Plain(left + right)),
                    (BinaryOperator::Minus, Plain(left), Plain(right)) => Some(Plain(left - right)),
                    _ => None,
                }
            }

            (Label::Interval(None), &[text]) => Amount::parse(self.text(text)?),
            (Label::Cast(data_type), &[text]) if data_type.as_str() == "interval" => {
                Amount::parse(self.text(text)?)
            }
            // Engines round or cut a fraction of the unit.
            (Label::Interval(Some(unit)), &[count]) => {
                let count = match inner(count) {
                    Some(Plain(count)) => count,
                    _ => self.text(count)?.parse().ok()?,
                };
                Amount::of(count, unit).filter(|_| count.fract() == 0.0)
            }
            _ => None,
        }
    }

    pub fn number(&self, value: TermId) -> Option<f64> {
        match self.amount(value)? {
            Amount::Plain(number) => Some(number),
            _ => None,
        }
    }

    /// `'-3 days'`, or `-3 || ' days'`.
    pub fn modifier(&self, value: TermId) -> Option<Amount> {
        let (Label::Operator(BinaryOperator::StringConcat), &[count, unit]) =
            self.terms.view(value)
        else {
            return Amount::parse(self.text(value)?);
        };
        let count = match self.terms.view(count) {
            (Label::Bracketed, &[inner]) => inner,
            _ => count,
        };
        Amount::of(self.number(count)?, self.text(unit)?)
    }

    pub fn text(&self, value: TermId) -> Option<&str> {
        match &self.terms[value].label {
            Label::Literal(Value::SingleQuotedString(text)) | Label::Word(text) => Some(text),
            _ => None,
        }
    }
}
