//! Whether one bound of a filter is never later than another.

use sqlparser::ast::{BinaryOperator, Value};

use super::amount::{Amount, DAY};
use super::expressions::is_time;
use super::term::{Label, TermId};
use super::widening::Proof;
use crate::resolve::parts::local_time;
use crate::sql::{TypeFamily, scan};

/// Functions whose value does not fall when any argument grows.
const RISING: &str = "coalesce ifnull greatest least min max";
/// Functions of a time and any modifiers. <https://www.sqlite.org/lang_datefunc.html>
const MODIFIED: &str = "date datetime julianday unixepoch";

impl Proof<'_> {
    /// Whether `low` is at most `high`, and both are NULL in the same rows.
    pub fn is_at_most(&mut self, low: TermId, high: TermId) -> bool {
        low == high
            || self.step(|this| {
                this.has_lower_parts(low, high)
                    || this.gains_modifier(low, high)
                    || !this.is_textual && this.is_shifted_less(low, high)
            })
    }

    /// Whether both are the same rising function, of values that are in order.
    fn has_lower_parts(&mut self, low: TermId, high: TermId) -> bool {
        let terms = self.terms;
        let (label, lows) = terms.view(low);
        let (other, highs) = terms.view(high);
        if let (Label::Literal(low), Label::Literal(high)) = (label, other) {
            let is_number = matches!(low, Value::Number(..));
            return !(is_number && self.is_textual) && is_earlier_literal(low, high);
        }
        if label != other || lows.len() != highs.len() || lows.is_empty() {
            return false;
        }

        let rising_part = match label {
            Label::Call(name) if scan::is_listed(name, RISING) => {
                return self.are_at_most(lows, highs);
            }
            Label::List if lows.len() == 1 => 0,
            Label::Bracketed | Label::Side(_) | Label::Outer(_) | Label::Staged(_) => 0,
            Label::Cast(data_type) if is_time(data_type) => 0,
            Label::Subquery => 1,
            Label::Call(name) if name == "date_trunc" => 1,
            Label::Call(name) if scan::is_listed(name, MODIFIED) => {
                let mut modifiers = lows.iter().zip(highs).skip(1);
                return modifiers
                    .all(|(&low, &high)| low == high || self.is_less_modifier(low, high))
                    && self.is_at_most(lows[0], highs[0]);
            }
            Label::Operator(BinaryOperator::StringConcat) if self.has_fixed_width(lows[0]) => 0,
            _ => return false,
        };

        let mut pairs = lows.iter().zip(highs).enumerate();
        pairs.all(|(at, (&low, &high))| {
            low == high || at == rising_part && self.is_at_most(low, high)
        })
    }

    /// `date(x, '-3 days')` is before `date(x)`, and before `x` too.
    fn gains_modifier(&self, low: TermId, high: TermId) -> bool {
        let (label @ Label::Call(name), &[time, modifier]) = self.terms.view(low) else {
            return false;
        };
        let is_same_time = high == time || self.terms.view(high) == (label, &[time][..]);
        let is_back = |amount: Amount| amount.is_at_most(Amount::Seconds(-DAY));
        scan::is_listed(name, "date datetime")
            && is_same_time
            && self.modifier(modifier).is_some_and(is_back)
    }

    fn are_at_most(&mut self, lows: &[TermId], highs: &[TermId]) -> bool {
        let mut pairs = lows.iter().zip(highs);
        pairs.all(|(&low, &high)| self.is_at_most(low, high))
    }

    fn is_less_modifier(&self, low: TermId, high: TermId) -> bool {
        match (self.modifier(low), self.modifier(high)) {
            (Some(low), Some(high)) => low.is_at_most(high),
            _ => false,
        }
    }

    /// Whether it is a time as text, so that what is put after it cannot change its order.
    fn has_fixed_width(&self, mut value: TermId) -> bool {
        loop {
            match self.terms.view(value) {
                (Label::Call(name), _) if scan::is_listed(name, "date datetime") => return true,
                (Label::Call(name), &[first, _]) if name == "min" => value = first,
                (Label::Operator(BinaryOperator::StringConcat), &[first, _]) => value = first,
                _ => return false,
            }
        }
    }

    /// Whether both are a time or a number and an amount, of which either may be left out.
    fn is_shifted_less(&mut self, low: TermId, high: TermId) -> bool {
        let lower = self.shift(low);
        let higher = self.shift(high);
        if let (Some((low, less)), Some((high, more))) = (lower, higher)
            && less.is_at_most(more)
            && self.is_at_most(low, high)
        {
            return true;
        }

        if let Some((base, amount)) = lower
            && amount.is_at_most(Amount::ZERO)
            && (self.is_at_most(base, high) || self.is_timestamp_of(base, high))
        {
            return true;
        }
        higher.is_some_and(|(base, amount)| {
            Amount::ZERO.is_at_most(amount) && self.is_at_most(low, base)
        })
    }

    /// `dateadd` casts the time that it is given.
    fn is_timestamp_of(&self, cast: TermId, time: TermId) -> bool {
        matches!(self.terms.view(cast), (Label::Cast(data_type), &[inner])
            if inner == time && data_type.family() == TypeFamily::Timestamp)
    }

    /// What a value is made from, and the constant that is added to that.
    pub fn shift(&self, value: TermId) -> Option<(TermId, Amount)> {
        match self.terms.view(value) {
            (Label::Operator(BinaryOperator::Minus), &[base, amount]) => {
                Some((base, self.amount(amount)?.times(-1.0)))
            }
            (Label::Operator(BinaryOperator::Plus), &[left, right]) => match self.amount(right) {
                Some(amount) => Some((left, amount)),
                None => Some((right, self.amount(left)?)),
            },
            (Label::Call(name), parts) => match (name.as_str(), parts) {
                ("date_add" | "adddate", &[base, amount]) => Some((base, self.amount(amount)?)),
                ("date_sub" | "subdate", &[base, amount]) => {
                    Some((base, self.amount(amount)?.times(-1.0)))
                }
                ("date_add" | "dateadd" | "timestampadd", &[unit, count, base]) => {
                    Some((base, Amount::of(self.number(count)?, self.text(unit)?)?))
                }
                _ => None,
            },
            _ => None,
        }
    }
}

/// Text must be in order both as text and as a time, since it may be compared as either.
fn is_earlier_literal(low: &Value, high: &Value) -> bool {
    match (low, high) {
        (Value::Number(low, _), Value::Number(high, _)) => {
            matches!((low.parse::<f64>(), high.parse::<f64>()), (Ok(low), Ok(high)) if low < high)
        }
        (Value::SingleQuotedString(low), Value::SingleQuotedString(high)) => {
            low < high
                && matches!((local_time(low), local_time(high)), (Some(low), Some(high)) if low < high)
        }
        _ => false,
    }
}
