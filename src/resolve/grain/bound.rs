//! What is known of the time that a filter compares with, and whether it falls inside a period.

use jiff::civil::DateTime;
use jiff::{SignedDuration, Unit};
use sqlparser::ast::Expr;

use super::operation::{Operation, call, peel, text};
use super::{Period, Search};
use crate::resolve::follow::Definition;
use crate::resolve::parts::local_time;
use crate::resolve::table::Read;
use crate::sql::{NOW, TODAY, scan};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Bound {
    /// From run to run, it is the start of any such period.
    Moving(Period),
    /// It is a fixed distance from the start of a period, and is itself the start of this finer one.
    Offset(Period),
    Fixed(DateTime),
}

impl Bound {
    fn after(self, operation: Operation) -> Option<Self> {
        use Bound::{Fixed, Moving, Offset};
        use Operation::{Rezone, Shift, ToWeekday, Truncate};

        match (self, operation) {
            (Moving(own), Truncate(period)) if period == Period::Week && own > period => None,
            (Moving(own), Truncate(period)) => Some(Moving(own.max(period))),
            (Moving(own), Shift(count, unit)) if own.divides(count, unit) => Some(self),
            (Moving(own), Shift(count, unit)) => {
                let finer = [
                    Period::Quarter,
                    Period::Month,
                    Period::Day,
                    Period::Hour,
                    Period::Minute,
                ];
                let still_starts =
                    |period: &Period| own.starts_with(*period) && period.divides(count, unit);
                finer.into_iter().find(still_starts).map(Offset)
            }
            (Moving(Period::Instant), Rezone) => Some(self),
            (Moving(own), ToWeekday) if own <= Period::Day => Some(Moving(Period::Week)),
            (Offset(own), Truncate(period)) if period <= own => Some(self),
            (Fixed(time), Truncate(period))
                if period.may_start_at(time) && period != Period::Week =>
            {
                Some(self)
            }
            (Fixed(time), Truncate(Period::Day)) => Some(Fixed(time.start_of_day())),
            _ => None,
        }
    }

    /// Whether a `key` period can have values on both sides of the bound.
    ///
    /// The values are the starts of `step` periods. With `is_after`, the line runs just after the
    /// bound, as for `>` and `<=`.
    pub fn splits(self, key: Period, step: Period, is_after: bool) -> bool {
        if step.starts_with(key) {
            return false;
        }
        match self {
            Self::Moving(own) => is_after || !own.starts_with(key),
            // It may be the last step of a period.
            Self::Offset(own) => !is_after && own >= step && !own.starts_with(key),
            Self::Fixed(time) => {
                first_beyond(time, step, is_after).is_some_and(|it| !key.may_start_at(it))
            }
        }
    }
}

/// The first start of a `step` period that is on the later side of a line.
fn first_beyond(time: DateTime, step: Period, is_after: bool) -> Option<DateTime> {
    if !is_after && step.may_start_at(time) {
        return Some(time);
    }
    let (unit, seconds) = match step {
        // People write 23:59 for the end of a day.
        Period::Instant if time.minute() == 59 => (Unit::Minute, 60),
        Period::Instant => (Unit::Second, 1),
        Period::Minute => (Unit::Minute, 60),
        Period::Hour => (Unit::Hour, 3_600),
        Period::Day => (Unit::Day, 86_400),
        _ => return None,
    };
    let down = jiff::civil::DateTimeRound::new()
        .smallest(unit)
        .mode(jiff::RoundMode::Trunc);
    time.round(down)
        .ok()?
        .checked_add(SignedDuration::from_secs(seconds))
        .ok()
}

/// The time that a literal spells, unless it names a time zone.
pub(super) fn literal_time(expr: &Expr) -> Option<DateTime> {
    let written = match expr {
        Expr::TypedString(typed) => typed.value.value.clone().into_string()?,
        _ => text(expr)?.to_owned(),
    };
    local_time(&written)
}

/// The stored column that a filter is on, and the finest period that it tells apart.
#[derive(Clone, Copy)]
pub(super) struct Filtered<'a> {
    pub column: &'a Read,
    pub resolution: Period,
}

impl<'q> Search<'q> {
    pub(super) fn bound(&self, expr: &'q Expr, filtered: Filtered) -> Option<Bound> {
        self.step(|| {
            if let Some((time, operations)) = peel(expr) {
                return operations
                    .into_iter()
                    .try_fold(self.bound(time, filtered)?, Bound::after);
            }
            if text(expr) == Some("now") {
                return Some(Bound::Moving(Period::Instant));
            }

            match expr {
                Expr::Identifier(word)
                    if word.quote_style.is_none() && clock(&word.value).is_some() =>
                {
                    clock(&word.value)
                }
                Expr::Identifier(_) | Expr::CompoundIdentifier(_) => {
                    match &self.resolver.columns_meant(expr)[..] {
                        [only] => self.bound_in(only, filtered),
                        [first, ..] if self.is_own(first.table()) => self.bound_in(first, filtered),
                        _ => None,
                    }
                }
                Expr::Subquery(query) => self.bound_in(
                    &Read::Column(self.resolver.subquery_id(query)?, 0),
                    filtered,
                ),
                Expr::Function(_) => self.bound_of_call(expr, filtered),
                _ => literal_time(expr).map(Bound::Fixed),
            }
        })
    }

    fn bound_of_call(&self, expr: &'q Expr, filtered: Filtered) -> Option<Bound> {
        let (name, operands) = call(expr)?;
        match (name.as_str(), &operands[..]) {
            // The other operands of `coalesce` are for an empty table.
            ("max" | "min", &[time]) | ("coalesce" | "ifnull", &[time, ..]) => {
                self.bound(time, filtered)
            }
            _ => clock(&name),
        }
    }

    fn bound_in(&self, column: &Read, filtered: Filtered) -> Option<Bound> {
        self.step(|| match self.resolver.definition(column) {
            Definition::Copied(source) => self.bound_in(&source, filtered),
            Definition::Computed(expr) => self.bound(expr, filtered),
            // The model's table holds what this query gave in earlier runs.
            Definition::Stored if self.is_own(column.table()) => {
                let selected = self
                    .resolver
                    .column_named(self.output, self.column_name(column)?)?;
                self.bound_in(&selected, filtered)
            }
            Definition::Stored if self.is_same_stored(column, filtered.column) => {
                Some(Bound::Moving(filtered.resolution))
            }
            // Another table's times may all be midnights.
            Definition::Stored | Definition::Combined(_) | Definition::Unknown => None,
        })
    }
}

fn clock(function: &str) -> Option<Bound> {
    if scan::is_listed(function, NOW) {
        return Some(Bound::Moving(Period::Instant));
    }
    scan::is_listed(function, TODAY).then_some(Bound::Moving(Period::Day))
}
