//! `modules.pytz`: <https://pythonhosted.org/pytz/>.
//!
//! With pytz, a time keeps the offset that it was given, however it is shifted. Only `localize`
//! and `normalize` look at the rules of a zone.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::{self, DateTime};
use jiff::tz::{Offset, TimeZone};
use minijinja::value::{Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::{Moment, SECOND, Timedelta, checked};
use crate::jinja::context::{Context, inspecting};
use crate::jinja::{Args, Outcome, Use, fail, record};

const SECONDS_IN_DAY: i64 = 86_400;

/// pytz knows the changes of offset that fit a 32-bit count of seconds. Before and after them, it
/// keeps the first and the last offset.
const FIRST_KNOWN_SECOND: i64 = -4_000_000_000;
const LAST_KNOWN_SECOND: i64 = i32::MAX as i64;

pub fn pytz() -> Value {
    let utc = Value::from_object(Zone::fixed(Offset::UTC));
    record([("timezone", inspecting("timezone", timezone)), ("utc", utc)])
}

fn timezone(_: &mut State, args: Args) -> Outcome {
    let rules = checked(TimeZone::get(&args.text(0, "zone")?))?;
    // Until it has localized a time, a zone has its oldest offset: the city's mean solar time.
    Ok(Value::from_object(Zone::at(rules, FIRST_KNOWN_SECOND)))
}

/// Takes the time as UTC.
pub fn micros_since_epoch(civil: DateTime) -> i128 {
    let epoch = civil::date(1970, 1, 1);
    civil.duration_since(epoch.into()).as_micros()
}

/// Which offset to take for a time that the clocks skip or repeat. pytz calls it `is_dst`.
#[derive(Clone, Copy)]
pub enum Ambiguity {
    Daylight,
    Standard,
    Refuse,
}

impl Ambiguity {
    fn from_is_dst(is_dst: Option<Value>) -> Self {
        match is_dst {
            Some(choice) if choice.is_none() => Self::Refuse,
            Some(choice) if choice.is_true() => Self::Daylight,
            _ => Self::Standard,
        }
    }
}

/// A time zone, at one of its offsets.
#[derive(Debug, Clone)]
pub struct Zone {
    pub rules: TimeZone,
    pub offset: Offset,
    pub abbreviation: String,
    is_dst: bool,
    /// An offset that was read from text is not one of pytz's zones, and prints otherwise.
    is_standard_library: bool,
}

impl Zone {
    pub fn fixed(offset: Offset) -> Self {
        let mut abbreviation = "UTC".to_owned();
        if offset != Offset::UTC {
            let sign = if offset.seconds() < 0 { '-' } else { '+' };
            let minutes = offset.seconds().abs() / 60;
            abbreviation += &format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60);
        }
        Self {
            rules: TimeZone::fixed(offset),
            offset,
            abbreviation,
            is_dst: false,
            is_standard_library: false,
        }
    }

    pub fn parsed(offset: Offset) -> Self {
        Self {
            is_standard_library: true,
            ..Self::fixed(offset)
        }
    }

    /// The zone as it is at a second since 1970.
    pub fn at(rules: TimeZone, second: i64) -> Self {
        let is_too_early = second < i64::from(i32::MIN);
        let second = if is_too_early {
            FIRST_KNOWN_SECOND
        } else {
            second.min(LAST_KNOWN_SECOND)
        };
        let info = rules.to_offset_info(Timestamp::from_second(second).unwrap_or_default());

        // pytz rounds an offset to whole minutes.
        let rounded_seconds = (info.offset().seconds() + 30).div_euclid(60) * 60;
        let offset = Offset::from_seconds(rounded_seconds).unwrap_or(info.offset());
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
            is_standard_library: false,
            rules: rules.clone(),
        }
    }

    /// The zone as it is when its clocks show `civil`.
    ///
    /// The candidates are the offsets of a day before and a day after. One fits if it is in force
    /// at the instant that it would make of `civil`. Both fit if the clocks repeat that time, and
    /// neither fits if they skip it.
    pub fn showing(rules: &TimeZone, civil: DateTime, ambiguity: Ambiguity) -> Outcome<Self> {
        let second = micros_since_epoch(civil).div_euclid(SECOND) as i64;
        let before = Self::at(rules.clone(), second - SECONDS_IN_DAY);
        let after = Self::at(rules.clone(), second + SECONDS_IN_DAY);

        let is_clear = before.offset == after.offset || before.fits(second) != after.fits(second);
        let takes_before = match ambiguity {
            _ if is_clear => before.fits(second),
            Ambiguity::Daylight => before.is_dst,
            Ambiguity::Standard => !before.is_dst,
            Ambiguity::Refuse => {
                return Err(fail(format!(
                    "the clocks of this zone skip or repeat {civil}"
                )));
            }
        };
        Ok(if takes_before { before } else { after })
    }

    fn fits(&self, local_second: i64) -> bool {
        let utc_second = local_second - i64::from(self.offset.seconds());
        Self::at(self.rules.clone(), utc_second).offset == self.offset
    }

    /// Reads an optional argument that has to be a zone.
    pub fn given(argument: Option<Value>) -> Outcome<Option<Self>> {
        let Some(argument) = argument.filter(|argument| !argument.is_none()) else {
            return Ok(None);
        };
        match argument.downcast_object_ref::<Self>() {
            Some(zone) => Ok(Some(zone.clone())),
            None => Err(fail("expected a time zone")),
        }
    }

    /// Python's `repr`.
    pub(super) fn as_call(&self) -> String {
        let offset = Timedelta {
            micros: i128::from(self.offset.seconds()) * SECOND,
        };
        if self.is_standard_library {
            return match offset.micros {
                0 => "datetime.timezone.utc".into(),
                _ => format!("datetime.timezone({})", offset.as_call()),
            };
        }
        if self.name() == "UTC" {
            return "<UTC>".into();
        }
        let sign = if offset.micros < 0 { "" } else { "+" };
        let season = if self.is_dst { "DST" } else { "STD" };
        format!(
            "<DstTzInfo '{}' {}{sign}{} {season}>",
            self.name(),
            self.abbreviation,
            Value::from(offset)
        )
    }

    fn name(&self) -> &str {
        self.rules.iana_name().unwrap_or(&self.abbreviation)
    }
}

fn datetime_argument(state: &State, args: Args) -> Outcome<Arc<Moment>> {
    let given = Context::watch(state, Use::Inspect, &args.need(0, "dt")?);
    given
        .downcast_object()
        .ok_or_else(|| fail("expected a datetime"))
}

impl Object for Zone {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str()? {
            "zone" => Some(self.name().into()),
            _ => None,
        }
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        let args = Args::new(args);
        let moment = match method {
            "localize" => {
                let ambiguity = Ambiguity::from_is_dst(args.get(1, "is_dst"));
                datetime_argument(state, args)?.localized(&self.rules, ambiguity)?
            }
            "normalize" => datetime_argument(state, args)?.normalized(&self.rules)?,
            _ => return Err(ErrorKind::UnknownMethod.into()),
        };
        Ok(moment.into())
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
