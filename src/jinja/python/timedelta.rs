//! `modules.datetime.timedelta`.

use std::cmp::Ordering;
use std::sync::Arc;

use minijinja::value::{DynObject, Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use crate::jinja::{Args, Outcome, fail};

pub(super) const DAY: i128 = 86_400_000_000;

/// Microseconds.
#[derive(Debug)]
pub(super) struct Delta(pub i128);

pub(super) fn timedelta(_: &mut State, args: Args) -> Outcome {
    let units = [
        ("days", 864e8),
        ("seconds", 1e6),
        ("microseconds", 1.0),
        ("milliseconds", 1e3),
        ("minutes", 6e7),
        ("hours", 36e8),
        ("weeks", 6048e8),
    ];
    if let Some((name, _)) =
        args.all_named().iter().find(|(name, _)| units.iter().all(|unit| name.as_str() != Some(unit.0)))
    {
        return Err(fail(format!("`timedelta` has no argument `{name}`")));
    }
    let part =
        |(at, (name, micros)): (usize, &(&str, f64))| Ok(args.given(at, name).map_or(Ok(0.0), f64::try_from)? * micros);
    Ok(Value::from_object(Delta((units.iter().enumerate().map(part).sum::<Outcome<f64>>()?.round() as i64).into())))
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
        if method == "total_seconds" { Ok((self.0 as f64 / 1e6).into()) } else { Err(ErrorKind::UnknownMethod.into()) }
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        Some(self.0.cmp(&other.downcast_ref::<Self>()?.0))
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (days, seconds, micros) =
            (self.0.div_euclid(DAY), self.0.rem_euclid(DAY) / 1_000_000, self.0.rem_euclid(1_000_000));
        if days != 0 {
            write!(f, "{days} day{}, ", if days.abs() == 1 { "" } else { "s" })?;
        }
        write!(f, "{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
        if micros == 0 { Ok(()) } else { write!(f, ".{micros:06}") }
    }
}
