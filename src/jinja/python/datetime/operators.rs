//! Adding, subtracting and ordering dates and durations. Each function gives `None` for operands
//! that Python does not combine.

use std::cmp::Ordering;

use jiff::SignedDuration;
use minijinja::Value;

use super::moment::Kind;
use super::{DAY, Moment, Timedelta, checked};
use crate::jinja::{Outcome, fail};

#[derive(Clone, Copy)]
enum Direction {
    Later,
    Earlier,
}

impl Direction {
    fn signed(self, micros: i128) -> i128 {
        match self {
            Self::Later => micros,
            Self::Earlier => -micros,
        }
    }
}

pub fn add(left: &Value, right: &Value) -> Option<Outcome> {
    match right.downcast_object_ref::<Timedelta>() {
        Some(duration) => shift(left, duration, Direction::Later),
        None => shift(right, left.downcast_object_ref()?, Direction::Later),
    }
}

pub fn subtract(left: &Value, right: &Value) -> Option<Outcome> {
    if let Some(duration) = right.downcast_object_ref::<Timedelta>() {
        return shift(left, duration, Direction::Earlier);
    }
    let (left, right) = comparable(left, right)?;
    if left.kind == Kind::Time {
        return None;
    }
    let micros = left.micros() - right.micros();
    Some(Ok(Timedelta { micros }.into()))
}

pub fn order(left: &Value, right: &Value) -> Option<Ordering> {
    let (left, right) = comparable(left, right)?;
    Some(left.micros().cmp(&right.micros()))
}

/// Two moments compare if they are of one kind, and both or neither have a zone.
fn comparable<'a>(left: &'a Value, right: &'a Value) -> Option<(&'a Moment, &'a Moment)> {
    let left = left.downcast_object_ref::<Moment>()?;
    let right = right.downcast_object_ref::<Moment>()?;
    if left.kind != right.kind || left.zone.is_some() != right.zone.is_some() {
        return None;
    }
    Some((left, right))
}

fn shift(value: &Value, by: &Timedelta, direction: Direction) -> Option<Outcome> {
    if let Some(duration) = value.downcast_object_ref::<Timedelta>() {
        let micros = duration.micros.saturating_add(direction.signed(by.micros));
        return Some(Ok(Timedelta { micros }.into()));
    }

    let moment = value.downcast_object_ref::<Moment>()?;
    let micros = match moment.kind {
        Kind::DateTime => by.micros,
        // A date ignores all of a duration but its days.
        Kind::Date => by.days() * DAY,
        Kind::Time => return None,
    };
    Some(shift_moment(moment, direction.signed(micros)))
}

/// The reading of the clock moves and the offset stays, as it does with pytz.
fn shift_moment(moment: &Moment, micros: i128) -> Outcome {
    let duration = SignedDuration::from_micros(checked(i64::try_from(micros))?);
    let civil = checked(moment.civil.checked_add(duration))?;
    if civil.year() < 1 {
        return Err(fail("the first year is 1"));
    }
    Ok(Moment {
        civil,
        ..moment.clone()
    }
    .into())
}
