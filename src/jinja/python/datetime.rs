//! `modules.datetime` and `modules.pytz`.

use std::cmp::Ordering;
use std::fmt::Display;
use std::sync::Arc;

use jiff::civil::{self, DateTime};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use minijinja::value::{DynObject, Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::timedelta::{DAY, Delta, timedelta};
use super::tuple;
use crate::jinja::context::{Context, inspecting};
use crate::jinja::{Args, Outcome, Use, fail, none, record};

const FIELDS: [&str; 7] = ["year", "month", "day", "hour", "minute", "second", "microsecond"];

fn checked<T>(result: Result<T, impl Display>) -> Outcome<T> {
    result.map_err(|error| fail(error.to_string()))
}

pub(super) fn module() -> Value {
    let timezone = record([("utc", Value::from_object(Zone(TimeZone::UTC)))]);
    let class = |kind| Value::from_object(Class(kind));
    let (date, datetime, time) = (class(Kind::Date), class(Kind::DateTime), class(Kind::Time));
    record([
        ("date", date),
        ("datetime", datetime),
        ("time", time),
        ("timedelta", inspecting(timedelta)),
        ("timezone", timezone),
    ])
}

pub(super) fn pytz() -> Value {
    let named = inspecting(|_, args| Ok(Value::from_object(Zone(checked(TimeZone::get(&args.text(0, "zone")?))?))));
    let utc = Value::from_object(Zone(TimeZone::UTC));
    record([("timezone", named), ("utc", utc.clone()), ("UTC", utc)])
}

/// An instant in UTC, as `run_started_at` is.
pub fn instant(at: Timestamp) -> Value {
    Value::from_object(Moment::in_zone(at, TimeZone::UTC))
}

/// A date or a timestamp from its ISO text.
pub fn parsed(text: &str) -> Option<Value> {
    Some(Value::from_object(Moment::parse(if text.len() <= 10 { Kind::Date } else { Kind::DateTime }, text).ok()?))
}

pub(super) fn formatted(value: &Value, format: &str) -> Option<Outcome<String>> {
    Some(value.downcast_object_ref::<Moment>()?.strftime(format))
}

pub(super) fn add(left: &Value, right: &Value) -> Option<Outcome> {
    let (other, delta) = match (left.downcast_object_ref::<Delta>(), right.downcast_object_ref::<Delta>()) {
        (_, Some(delta)) => (left, delta),
        (delta, None) => (right, delta?),
    };
    shifted(other, delta.0, 1)
}

pub(super) fn subtract(left: &Value, right: &Value) -> Option<Outcome> {
    match right.downcast_object_ref::<Delta>() {
        Some(delta) => shifted(left, delta.0, -1),
        None => Some(Ok(Value::from_object(Delta(
            left.downcast_object_ref::<Moment>()?.micros() - right.downcast_object_ref::<Moment>()?.micros(),
        )))),
    }
}

fn shifted(value: &Value, micros: i128, sign: i128) -> Option<Outcome> {
    if let Some(delta) = value.downcast_object_ref::<Delta>() {
        return Some(Ok(Value::from_object(Delta(delta.0.saturating_add(sign * micros)))));
    }
    let moment = value.downcast_object_ref::<Moment>()?;
    let micros = sign * if moment.kind == Kind::Date { micros - micros.rem_euclid(DAY) } else { micros };
    let civil = checked(i64::try_from(micros))
        .and_then(|micros| checked(moment.civil.checked_add(SignedDuration::from_micros(micros))));
    Some(civil.map(|civil| Value::from_object(Moment { civil, ..moment.clone() })))
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Date,
    DateTime,
    Time,
}

#[derive(Debug)]
struct Class(Kind);

impl Object for Class {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        Moment { kind: self.0, civil: civil::date(1900, 1, 1).into(), zone: None }.replaced(state, args)
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        args.iter().for_each(|value| drop(Context::watch(state, Use::Inspect, value)));
        let (args, kind) = (Args::new(args), self.0);
        let placed = |at: Timestamp, zone: Option<TimeZone>| match zone {
            Some(zone) => Moment::in_zone(at, zone),
            None => Moment::naive(
                kind,
                at.to_zoned_datetime(if method.starts_with("utc") { TimeZone::UTC } else { TimeZone::system() })
                    .datetime(),
            ),
        };
        let part = |at: usize, name: &str| {
            args.need(at, name)?.downcast_object::<Moment>().ok_or_else(|| fail(format!("expected a {name}")))
        };
        Ok(Value::from_object(match method {
            "now" | "utcnow" | "today" => placed(Context::of(state)?.host.clock()?, Zone::given(args.given(0, "tz"))?),
            "fromtimestamp" | "utcfromtimestamp" => {
                let micros = (f64::try_from(args.need(0, "timestamp")?)? * 1e6).round() as i64;
                placed(checked(Timestamp::from_microsecond(micros))?, Zone::given(args.given(1, "tz"))?)
            }
            "fromisoformat" => Moment::parse(kind, &args.text(0, "date_string")?)?,
            "strptime" => {
                let mut parts = checked(BrokenDownTime::parse(args.text(1, "format")?, args.text(0, "date_string")?))?;
                if parts.to_date().is_err() && parts.day_of_year().is_none() {
                    checked(
                        parts
                            .set_year(parts.year().or(Some(1900)))
                            .and(parts.set_month(parts.month().or(Some(1))))
                            .and(parts.set_day(parts.day().or(Some(1)))),
                    )?;
                }
                Moment { kind, civil: checked(parts.to_datetime())?, zone: parts.offset().map(TimeZone::fixed) }
            }
            "combine" => Moment::naive(kind, part(0, "date")?.civil.date().to_datetime(part(1, "time")?.civil.time())),
            _ => return Err(ErrorKind::UnknownMethod.into()),
        }))
    }
}

#[derive(Debug, Clone)]
struct Moment {
    kind: Kind,
    civil: DateTime,
    zone: Option<TimeZone>,
}

impl Moment {
    fn naive(kind: Kind, civil: DateTime) -> Self {
        Self { kind, civil: if kind == Kind::Date { civil.start_of_day() } else { civil }, zone: None }
    }

    fn in_zone(at: Timestamp, zone: TimeZone) -> Self {
        Self { kind: Kind::DateTime, civil: zone.to_datetime(at), zone: Some(zone) }
    }

    fn parse(kind: Kind, text: &str) -> Outcome<Self> {
        let pieces = checked(jiff::fmt::temporal::Pieces::parse(text))?;
        let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        Ok(Self {
            zone: pieces.offset().map(|offset| offset.to_numeric_offset()).map(TimeZone::fixed),
            ..Self::naive(kind, civil)
        })
    }

    fn offset(&self) -> Option<Offset> {
        // The last day of 9999, a common "never", is past the last timestamp that jiff has.
        let civil = self.civil.min(civil::date(9999, 12, 1).into());
        Some(self.zone.as_ref()?.to_zoned_datetime(civil).ok()?.offset())
    }

    /// Since 1970, taking a naive value as UTC.
    fn micros(&self) -> i128 {
        self.civil.duration_since(civil::date(1970, 1, 1).into()).as_micros()
            - i128::from(self.offset().map_or(0, Offset::seconds)) * 1_000_000
    }

    fn fields(&self) -> [i64; 7] {
        let at = self.civil;
        [
            at.year().into(),
            at.month().into(),
            at.day().into(),
            at.hour().into(),
            at.minute().into(),
            at.second().into(),
            i64::from(at.subsec_nanosecond()) / 1000,
        ]
    }

    fn replaced(&self, state: &State, args: &[Value]) -> Outcome {
        args.iter().for_each(|value| drop(Context::watch(state, Use::Inspect, value)));
        let (args, mut fields, skipped) = (Args::new(args), self.fields(), if self.kind == Kind::Time { 3 } else { 0 });
        for (position, (field, name)) in fields.iter_mut().zip(FIELDS).skip(skipped).enumerate() {
            *field = args.integer(position, name, *field)?;
        }
        let small = |at: usize| checked(i8::try_from(fields[at]));
        let nanos = checked(i32::try_from(fields[6].saturating_mul(1000)))?;
        let civil = checked(DateTime::new(
            checked(fields[0].try_into())?,
            small(1)?,
            small(2)?,
            small(3)?,
            small(4)?,
            small(5)?,
            nanos,
        ))?;
        let zone = args
            .get(7, "tzinfo")
            .map_or(Ok(self.zone.clone()), |zone| Zone::given(Some(zone).filter(|zone| !zone.is_none())))?;
        Ok(Value::from_object(Self { kind: self.kind, civil, zone }))
    }

    fn strftime(&self, format: &str) -> Outcome<String> {
        let format = format.split("%%").map(|piece| piece.replace("%f", "%6f")).collect::<Vec<_>>().join("%%");
        let mut parts = BrokenDownTime::from(self.civil);
        parts.set_offset(self.offset());
        checked(match self.zone.as_ref().map(|zone| zone.to_zoned_datetime(self.civil)) {
            Some(Ok(zoned)) => jiff::fmt::strtime::format(format, &zoned),
            Some(Err(_)) => parts.to_string(format),
            None => parts.to_string(format.replace("%z", "").replace("%Z", "")),
        })
    }

    fn iso(&self, separator: &str, precision: &str) -> Outcome<String> {
        let time = match precision {
            "minutes" => "%H:%M",
            "milliseconds" => "%H:%M:%S.%3f",
            "auto" if self.fields()[6] != 0 => "%H:%M:%S.%f",
            "microseconds" => "%H:%M:%S.%f",
            _ => "%H:%M:%S",
        };
        self.strftime(&match self.kind {
            Kind::Date => "%Y-%m-%d".to_owned(),
            Kind::Time => time.to_owned(),
            Kind::DateTime => format!("%Y-%m-%d{separator}{time}{}", if self.zone.is_some() { "%:z" } else { "" }),
        })
    }
}

impl Object for Moment {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str()? {
            "tzinfo" => Some(self.zone.clone().map_or_else(none, |zone| Value::from_object(Zone(zone)))),
            name => Some(self.fields()[FIELDS.iter().position(|field| *field == name)?].into()),
        }
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, all: &[Value]) -> Outcome {
        let (args, weekday) = (Args::new(all), self.civil.weekday().to_monday_zero_offset());
        Ok(match method {
            "strftime" => self.strftime(&args.text(0, "format")?)?.into(),
            "isoformat" => self
                .iso(
                    &args.optional_text(0, "sep")?.unwrap_or("T".into()),
                    &args.optional_text(1, "timespec")?.unwrap_or("auto".into()),
                )?
                .into(),
            "replace" => self.replaced(state, all)?,
            "date" => Value::from_object(Self::naive(Kind::Date, self.civil)),
            "time" => Value::from_object(Self::naive(Kind::Time, self.civil)),
            "weekday" => weekday.into(),
            "isoweekday" => (weekday + 1).into(),
            "isocalendar" => {
                let week = self.civil.iso_week_date();
                tuple([week.year().into(), week.week().into(), (weekday + 1).into()])
            }
            "toordinal" => ((Self::naive(Kind::Date, self.civil).micros() / DAY) as i64 + 719_163).into(),
            "timestamp" => {
                let zone = Some(self.zone.clone().unwrap_or_else(TimeZone::system));
                (Self { zone, ..(**self).clone() }.micros() as f64 / 1e6).into()
            }
            "astimezone" => {
                let at = checked(self.zone.clone().unwrap_or_else(TimeZone::system).to_timestamp(self.civil))?;
                Value::from_object(Self::in_zone(
                    at,
                    Zone::given(args.given(0, "tz"))?.unwrap_or_else(TimeZone::system),
                ))
            }
            _ => return Err(ErrorKind::UnknownMethod.into()),
        })
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        Some(self.micros().cmp(&other.downcast_ref::<Self>()?.micros()))
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.iso(" ", "auto").unwrap_or_else(|_| self.civil.to_string()))
    }
}

#[derive(Debug)]
struct Zone(TimeZone);

impl Zone {
    fn given(value: Option<Value>) -> Outcome<Option<TimeZone>> {
        value
            .map(|value| {
                value
                    .downcast_object_ref::<Self>()
                    .map(|zone| zone.0.clone())
                    .ok_or_else(|| fail("expected a time zone"))
            })
            .transpose()
    }
}

impl Object for Zone {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, args: &[Value]) -> Outcome {
        match (method, args.first().and_then(Value::downcast_object_ref::<Moment>)) {
            ("localize", Some(moment)) => {
                Ok(Value::from_object(Moment { zone: Some(self.0.clone()), ..moment.clone() }))
            }
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.0.iana_name().unwrap_or("UTC"))
    }
}
