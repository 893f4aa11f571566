//! A duration: <https://docs.python.org/3/library/datetime.html#timedelta-objects>.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use minijinja::value::{DynObject, Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::{DAY, SECOND};
use crate::jinja::python::numbers::{Number, division_by_zero};
use crate::jinja::{Args, Outcome, fail};

/// Python's limit on a duration.
const LONGEST: i128 = 1_000_000_000 * DAY;

/// Each parameter of the constructor, with its length in microseconds.
const UNITS: [(&str, i128); 7] = [
    ("days", DAY),
    ("seconds", SECOND),
    ("microseconds", 1),
    ("milliseconds", 1_000),
    ("minutes", 60 * SECOND),
    ("hours", 3600 * SECOND),
    ("weeks", 7 * DAY),
];

#[derive(Debug)]
pub struct Timedelta {
    pub micros: i128,
}

impl From<Timedelta> for Value {
    fn from(duration: Timedelta) -> Self {
        Value::from_object(duration)
    }
}

pub fn construct(_: &mut State, args: Args) -> Outcome {
    args.only("timedelta", &UNITS.map(|(name, _)| name))?;
    let mut micros = 0;
    for (position, (name, length)) in UNITS.into_iter().enumerate() {
        if let Some(count) = args.get(position, name) {
            let unit = Timedelta { micros: length };
            micros += unit.times(&Number::needed(&count)?)?.micros;
        }
    }
    Ok(Timedelta { micros }.into())
}

impl Timedelta {
    pub fn times(&self, factor: &Number) -> Outcome<Self> {
        let micros = match factor {
            Number::Integer(factor) => self.micros.saturating_mul(*factor),
            Number::Float(factor) => {
                let product = self.micros as f64 * factor;
                Number::Float(product.round_ties_even()).to_integer()?
            }
            Number::Decimal(_) => {
                return Err(fail(
                    "`timedelta` takes no decimal: convert it with `| int` or `| float`",
                ));
            }
        };
        if !(-LONGEST..LONGEST).contains(&micros) {
            return Err(fail("this duration is too long"));
        }
        Ok(Self { micros })
    }

    /// A tie goes to the even microsecond.
    pub fn divided(&self, divisor: i128) -> Outcome<Self> {
        if divisor == 0 {
            return Err(division_by_zero());
        }
        let dividend = self.micros * divisor.signum();
        let divisor = divisor.saturating_abs();
        let quotient = dividend.div_euclid(divisor);
        let remainder = dividend.rem_euclid(divisor);
        let rounds_up = remainder > divisor - remainder
            || (remainder == divisor - remainder && quotient % 2 != 0);
        Ok(Self {
            micros: quotient + i128::from(rounds_up),
        })
    }

    /// Of the three attributes, only this one can be negative.
    pub(super) fn days(&self) -> i128 {
        self.micros.div_euclid(DAY)
    }

    fn seconds(&self) -> i128 {
        self.micros.rem_euclid(DAY) / SECOND
    }

    fn microseconds(&self) -> i128 {
        self.micros.rem_euclid(SECOND)
    }

    fn attributes(&self) -> [(&'static str, i128); 3] {
        [
            ("days", self.days()),
            ("seconds", self.seconds()),
            ("microseconds", self.microseconds()),
        ]
    }

    /// Python's `repr`.
    pub(super) fn as_call(&self) -> String {
        let mut arguments = vec![];
        for (name, count) in self.attributes() {
            if count != 0 {
                arguments.push(format!("{name}={count}"));
            }
        }
        if arguments.is_empty() {
            arguments.push("0".to_owned());
        }
        format!("datetime.timedelta({})", arguments.join(", "))
    }
}

impl Object for Timedelta {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let wanted = key.as_str()?;
        let (_, count) = self
            .attributes()
            .into_iter()
            .find(|(name, _)| *name == wanted)?;
        Some((count as i64).into())
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.micros != 0
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, _: &[Value]) -> Outcome {
        match method {
            "total_seconds" => Ok((self.micros as f64 / 1e6).into()),
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        let other = other.downcast_ref::<Self>()?;
        Some(self.micros.cmp(&other.micros))
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        match self.days() {
            0 => {}
            days @ (1 | -1) => write!(f, "{days} day, ")?,
            days => write!(f, "{days} days, ")?,
        }

        let hours = self.seconds() / 3600;
        let minutes = self.seconds() / 60 % 60;
        let seconds = self.seconds() % 60;
        write!(f, "{hours}:{minutes:02}:{seconds:02}")?;

        if self.microseconds() != 0 {
            write!(f, ".{:06}", self.microseconds())?;
        }
        Ok(())
    }
}
