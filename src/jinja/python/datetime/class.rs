//! The classes `date`, `time` and `datetime`: their constructors and class methods.

use std::sync::Arc;

use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use minijinja::value::{Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::checked;
use super::moment::{DEFAULT_DATE, EPOCH_ORDINAL, Kind, Moment};
use super::zone::Zone;
use crate::jinja::context::Context;
use crate::jinja::python::inspect_all;
use crate::jinja::{Args, Outcome, bound_method, fail, is_among};

const CLASS_METHODS: &str = "\
    combine fromisocalendar fromisoformat fromordinal fromtimestamp now strptime today utcfromtimestamp utcnow";

#[derive(Debug)]
pub struct Class(pub Kind);

impl Class {
    /// An instant in the given zone. Without one the result is naive, and shows UTC or the
    /// machine's own time as the method's name says.
    fn at(&self, instant: Timestamp, method: &str, zone: Option<Value>) -> Outcome<Moment> {
        if let Some(zone) = Zone::given(zone)? {
            return Ok(Moment::in_zone(instant, zone.rules));
        }
        let rules = if method.starts_with("utc") {
            TimeZone::UTC
        } else {
            TimeZone::system()
        };
        Ok(Moment::naive(
            self.0,
            instant.to_zoned_datetime(rules).datetime(),
        ))
    }

    fn combine(&self, args: Args) -> Outcome<Moment> {
        let time = moment_argument(args, 1, "time")?;
        let zone = match args.get(2, "tzinfo") {
            None => time.zone.clone(),
            given => Zone::given(given)?,
        };
        let date = moment_argument(args, 0, "date")?;
        Ok(Moment {
            kind: self.0,
            civil: date.civil.date().to_datetime(time.civil.time()),
            zone,
        })
    }
}

fn moment_argument(args: Args, position: usize, name: &str) -> Outcome<Arc<Moment>> {
    let moment = args.need(position, name)?.downcast_object();
    moment.ok_or_else(|| fail(format!("expected a {name}")))
}

impl Object for Class {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let civil = match key.as_str()? {
            "min" => civil::date(1, 1, 1).into(),
            "max" => civil::date(9999, 12, 31).at(23, 59, 59, 999_999_000),
            name if is_among(CLASS_METHODS, name) => {
                return Some(bound_method(Value::from_dyn_object(self.clone()), name));
            }
            _ => return None,
        };
        Some(Moment::naive(self.0, civil).into())
    }

    /// The constructor takes the arguments of `replace`, but the date may not be left out.
    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        if self.0 != Kind::Time {
            let args = Args::new(args);
            args.need(0, "year")?;
            args.need(1, "month")?;
            args.need(2, "day")?;
        }
        let midnight = Moment::naive(self.0, DEFAULT_DATE.into());
        Ok(midnight.replace(state, args)?.into())
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        inspect_all(state, args);
        let args = Args::new(args);

        let moment = match method {
            "now" | "utcnow" | "today" => {
                let now = Context::of(state)?.host.clock()?;
                self.at(now, method, args.get(0, "tz"))?
            }
            "fromtimestamp" | "utcfromtimestamp" => {
                let seconds = f64::try_from(args.need(0, "timestamp")?)?;
                let instant = checked(Timestamp::from_microsecond((seconds * 1e6).round() as i64))?;
                self.at(instant, method, args.get(1, "tz"))?
            }
            "fromisoformat" => Moment::from_iso(self.0, &args.string(0, "date_string")?)?,
            "strptime" => {
                let text = args.string(0, "date_string")?;
                Moment::strptime(self.0, &text, &args.string(1, "format")?)?
            }
            "fromordinal" => {
                let days = args.whole(0, "ordinal")?;
                if days < 1 {
                    return Err(fail("the first day is 1"));
                }
                let instant = checked(Timestamp::from_second(
                    (days - EPOCH_ORDINAL).saturating_mul(86_400),
                ))?;
                self.at(instant, "utc", None)?
            }
            "fromisocalendar" => {
                let year = checked(args.whole(0, "year")?.try_into())?;
                let week = checked(args.whole(1, "week")?.try_into())?;
                let day = checked(args.whole(2, "day")?.try_into())?;
                let weekday = checked(civil::Weekday::from_monday_one_offset(day))?;
                let date = checked(civil::ISOWeekDate::new(year, week, weekday))?.date();
                Moment::naive(self.0, date.into())
            }
            "combine" => self.combine(args)?,
            _ => return Err(ErrorKind::UnknownMethod.into()),
        };
        Ok(moment.into())
    }
}
