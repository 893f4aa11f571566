//! `modules.datetime.timedelta`.

use std::cmp::Ordering;
use std::sync::Arc;

use minijinja::value::{DynObject, Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::number::Number;
use crate::jinja::{Args, Outcome, fail};

pub(super) const DAY: i128 = 86_400_000_000;

/// Microseconds.
#[derive(Debug)]
pub(super) struct Delta(pub i128);

/// Each parameter, with its length in microseconds.
const UNITS: [(&str, i128); 7] = [
    ("days", DAY),
    ("seconds", 1_000_000),
    ("microseconds", 1),
    ("milliseconds", 1_000),
    ("minutes", 60_000_000),
    ("hours", 3_600_000_000),
    ("weeks", 7 * DAY),
];

pub(super) fn timedelta(_: &mut State, args: Args) -> Outcome {
    args.only("timedelta", &UNITS.map(|(name, _)| name))?;
    let mut total = 0;
    for (at, (name, unit)) in UNITS.into_iter().enumerate() {
        if let Some(count) = args.get(at, name) {
            total += scaled(unit, &Number::needed(&count)?)?;
        }
    }
    Ok(Value::from_object(Delta(total)))
}

fn scaled(micros: i128, factor: &Number) -> Outcome<i128> {
    const LONGEST: i128 = 1_000_000_000 * DAY;
    let product = match factor {
        Number::Integer(factor) => micros.saturating_mul(*factor),
        Number::Float(factor) => {
            Number::Float((micros as f64 * factor).round_ties_even()).to_integer()?
        }
        Number::Decimal(_) => {
            return Err(fail(
                "`timedelta` takes no decimal: convert it with `| int` or `| float`",
            ));
        }
    };
    if (-LONGEST..LONGEST).contains(&product) {
        Ok(product)
    } else {
        Err(fail("this duration is too long"))
    }
}

impl Delta {
    pub fn times(&self, factor: &Number) -> Outcome {
        Ok(Value::from_object(Self(scaled(self.0, factor)?)))
    }
}

impl Object for Delta {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let part = match key.as_str()? {
            "days" => self.0.div_euclid(DAY),
            "seconds" => self.0.rem_euclid(DAY) / 1_000_000,
            "microseconds" => self.0.rem_euclid(1_000_000),
            _ => return None,
        };
        Some((part as i64).into())
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.0 != 0
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, _: &[Value]) -> Outcome {
        if method == "total_seconds" {
            Ok((self.0 as f64 / 1e6).into())
        } else {
            Err(ErrorKind::UnknownMethod.into())
        }
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        Some(self.0.cmp(&other.downcast_ref::<Self>()?.0))
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (days, seconds, micros) = (
            self.0.div_euclid(DAY),
            self.0.rem_euclid(DAY) / 1_000_000,
            self.0.rem_euclid(1_000_000),
        );
        if days != 0 {
            write!(f, "{days} day{}, ", if days.abs() == 1 { "" } else { "s" })?;
        }
        write!(
            f,
            "{}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        )?;
        if micros == 0 {
            Ok(())
        } else {
            write!(f, ".{micros:06}")
        }
    }
}
