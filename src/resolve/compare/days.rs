//! Filters on a time that take or leave whole days, so that an aggregate by day keeps its values.

use rustc_hash::FxHashSet;
use sqlparser::ast::Value;

use super::amount::{Amount, DAY};
use super::term::{Label, TermId};
use super::widening::Proof;
use crate::sql::{ColumnType, TODAY, TypeFamily, scan};

impl Proof<'_> {
    /// Whether a condition is `time >= midnight` or `time < midnight`, and a key is that time's day.
    pub fn takes_whole_days(&mut self, keys: &FxHashSet<TermId>, condition: TermId) -> bool {
        let Some(inequality) = self.inequality(condition) else {
            return false;
        };
        let [time, bound] = if inequality.is_strict {
            [inequality.lesser, inequality.greater]
        } else {
            [inequality.greater, inequality.lesser]
        };
        keys.iter().any(|&key| self.day_of(key) == Some(time))
            && self.follows_from(keys, bound)
            && self.is_midnight(bound)
    }

    /// The time whose day a value is.
    fn day_of(&self, value: TermId) -> Option<TermId> {
        match self.terms.view(value) {
            (Label::Cast(data_type), &[time]) if data_type.family() == TypeFamily::Date => {
                self.day_of(time).or(Some(time))
            }
            (Label::Call(name), &[time]) if name == "date" => Some(time),
            (Label::Call(name), &[unit, time]) if name == "date_trunc" => {
                self.text(unit)?.eq_ignore_ascii_case("day").then_some(time)
            }
            _ => None,
        }
    }

    fn is_midnight(&mut self, value: TermId) -> bool {
        if self.terms.dates.contains(&value) || self.day_of(value).is_some() {
            return true;
        }
        if let Some((base, amount)) = self.shift(value) {
            return is_whole_days(amount) && self.step(|this| this.is_midnight(base));
        }

        let terms = self.terms;
        let parts = match terms.view(value) {
            (Label::Word(name) | Label::Call(name), []) => return scan::is_listed(name, TODAY),
            (Label::Literal(Value::SingleQuotedString(text)), _) => {
                return text.len() == "2000-01-01".len()
                    && text.parse::<jiff::civil::Date>().is_ok();
            }
            (Label::Call(name), _) if name == "date" => return true,
            (Label::Call(name), parts) if scan::is_listed(name, "coalesce ifnull min max") => parts,
            (Label::Cast(data_type), parts) if is_local_time(data_type) => parts,
            (Label::Staged(_), parts) => &parts[..1],
            (Label::Subquery, parts) if terms[parts[1]].parts.len() == 1 => &terms[parts[1]].parts,
            _ => return false,
        };
        self.step(|this| parts.iter().all(|&part| this.is_midnight(part)))
    }
}

fn is_local_time(data_type: &ColumnType) -> bool {
    scan::is_listed(data_type.without_size().as_str(), "timestamp datetime")
}

fn is_whole_days(amount: Amount) -> bool {
    match amount {
        Amount::Plain(count) | Amount::Months(count) => count.fract() == 0.0,
        Amount::Seconds(count) => count % DAY == 0.0,
    }
}
