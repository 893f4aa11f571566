//! `modules.pytz`. A time keeps the offset that it was given, however it is shifted: <https://pythonhosted.org/pytz/>.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::{self, DateTime};
use jiff::tz::{Offset, TimeZone};
use minijinja::value::{Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::datetime::{Moment, checked};
use crate::jinja::context::{Context, inspecting};
use crate::jinja::{Args, Outcome, Use, fail, record};

const DAY_SECONDS: i64 = 86_400;
/// pytz knows the changes of offset that fit a 32-bit count of seconds, and keeps the first and the last beyond them.
const KNOWN_SECONDS: (i64, i64) = (-4_000_000_000, i32::MAX as i64);

pub(super) fn module() -> Value {
    let named = inspecting(|_, args| {
        let rules = checked(TimeZone::get(&args.text(0, "zone")?))?;
        // Until it has localized a time, a zone has its oldest offset, which is the city's mean solar time.
        Ok(Value::from_object(Zone::at(rules, i64::MIN)))
    });
    let utc = Value::from_object(Zone::utc());
    record([("timezone", named), ("utc", utc.clone()), ("UTC", utc)])
}

/// Since 1970, taking the time as UTC.
pub(super) fn micros(civil: DateTime) -> i128 {
    civil
        .duration_since(civil::date(1970, 1, 1).into())
        .as_micros()
}

/// A time zone, at one of its offsets.
#[derive(Debug, Clone)]
pub(super) struct Zone {
    pub rules: TimeZone,
    pub offset: Offset,
    pub abbreviation: String,
    is_dst: bool,
}

impl Zone {
    pub fn utc() -> Self {
        Self::fixed(Offset::UTC)
    }

    pub fn fixed(offset: Offset) -> Self {
        let minutes = offset.seconds().abs() / 60;
        let abbreviation = match offset.seconds() {
            0 => "UTC".to_owned(),
            seconds => format!(
                "UTC{}{:02}:{:02}",
                if seconds < 0 { '-' } else { '+' },
                minutes / 60,
                minutes % 60
            ),
        };
        Self {
            rules: TimeZone::fixed(offset),
            offset,
            abbreviation,
            is_dst: false,
        }
    }

    /// As the zone is at a second since 1970.
    pub fn at(rules: TimeZone, second: i64) -> Self {
        let instant = Timestamp::from_second(second.clamp(KNOWN_SECONDS.0, KNOWN_SECONDS.1))
            .unwrap_or_default();
        let info = rules.to_offset_info(instant);
        let in_whole_minutes = (info.offset().seconds() + 30).div_euclid(60) * 60;
        let offset = Offset::from_seconds(in_whole_minutes).unwrap_or(info.offset());
        if rules.iana_name().is_none() {
            return Self {
                rules,
                ..Self::fixed(offset)
            };
        }
        Self {
            offset,
            abbreviation: info.abbreviation().to_owned(),
            is_dst: info.dst().is_dst(),
            rules: rules.clone(),
        }
    }

    /// As the zone is when its clocks show `civil`. `is_dst` chooses where they show it twice, or never.
    pub fn showing(rules: &TimeZone, civil: DateTime, is_dst: Option<bool>) -> Outcome<Self> {
        let second = micros(civil).div_euclid(1_000_000) as i64;
        let before = Self::at(rules.clone(), second - DAY_SECONDS);
        let after = Self::at(rules.clone(), second + DAY_SECONDS);
        let fits = |zone: &Self| {
            Self::at(rules.clone(), second - i64::from(zone.offset.seconds())).offset == zone.offset
        };

        if before.offset == after.offset || fits(&before) != fits(&after) {
            return Ok(if fits(&before) { before } else { after });
        }
        let is_dst = is_dst
            .ok_or_else(|| fail(format!("the clocks of this zone skip or repeat {civil}")))?;
        Ok(if before.is_dst == is_dst {
            before
        } else {
            after
        })
    }

    pub fn given(value: Option<Value>) -> Outcome<Option<Self>> {
        let Some(value) = value else { return Ok(None) };
        value
            .downcast_object_ref::<Self>()
            .cloned()
            .map(Some)
            .ok_or_else(|| fail("expected a time zone"))
    }

    fn name(&self) -> &str {
        self.rules.iana_name().unwrap_or(&self.abbreviation)
    }
}

impl Object for Zone {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        (key.as_str()? == "zone").then(|| self.name().into())
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        if !matches!(method, "localize" | "normalize") {
            return Err(ErrorKind::UnknownMethod.into());
        }
        let args = Args::new(args);
        let given = Context::watch(state, Use::Inspect, &args.need(0, "dt")?);
        let moment = given
            .downcast_object_ref::<Moment>()
            .ok_or_else(|| fail("expected a datetime"))?;
        let placed = if method == "localize" {
            let is_dst = match args.get(1, "is_dst") {
                Some(choice) if choice.is_none() => None,
                choice => Some(choice.is_some_and(|choice| choice.is_true())),
            };
            moment.localized(&self.rules, is_dst)?
        } else {
            moment.normalized(&self.rules)?
        };
        Ok(Value::from_object(placed))
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
