//! `modules.datetime` and `modules.pytz`: <https://docs.python.org/3/library/datetime.html>.

mod class;
mod moment;
mod operators;
mod text;
mod timedelta;
mod zone;

use std::fmt::Display;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use minijinja::Value;

pub(super) use moment::Moment;
pub(super) use operators::{add, order, subtract};
pub(super) use timedelta::Timedelta;
pub(super) use zone::pytz;

use crate::jinja::context::inspecting;
use crate::jinja::{Outcome, fail, record};
use class::Class;
use moment::Kind;

/// Lengths of time in microseconds, the finest unit that Python has.
const SECOND: i128 = 1_000_000;
const DAY: i128 = 86_400 * SECOND;

pub(super) fn module() -> Value {
    record([
        ("date", Value::from_object(Class(Kind::Date))),
        ("datetime", Value::from_object(Class(Kind::DateTime))),
        ("time", Value::from_object(Class(Kind::Time))),
        ("timedelta", inspecting("timedelta", timedelta::construct)),
    ])
}

/// An instant in UTC, as `run_started_at` is.
pub fn instant(at: Timestamp) -> Value {
    Moment::in_zone(at, TimeZone::UTC).into()
}

/// A date or a timestamp from its ISO text.
pub fn parsed(text: &str) -> Option<Value> {
    let has_time = text.len() > "YYYY-MM-DD".len();
    let kind = if has_time { Kind::DateTime } else { Kind::Date };
    Moment::from_iso(kind, text).ok().map(Value::from)
}

/// Whether it is a date or a time.
pub fn is_moment(value: &Value) -> bool {
    value.downcast_object_ref::<Moment>().is_some()
}

/// How a date, a time or a duration prints inside a list: as the call that would make it.
pub(super) fn repr(value: &Value) -> String {
    if let Some(moment) = value.downcast_object_ref::<Moment>() {
        moment.as_call()
    } else if let Some(duration) = value.downcast_object_ref::<Timedelta>() {
        duration.as_call()
    } else {
        value.to_string()
    }
}

/// Makes an error of jiff's, or of a conversion, the template's error.
fn checked<T>(result: Result<T, impl Display>) -> Outcome<T> {
    result.map_err(|error| fail(error.to_string()))
}

#[cfg(test)]
mod tests;
