//! `modules.datetime`.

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
use super::zone::{self, Zone};
use super::{named_tuple, type_name};
use crate::jinja::context::{Context, inspecting};
use crate::jinja::{Args, Outcome, Use, fail, none, record};

const FIELDS: [&str; 7] = [
    "year",
    "month",
    "day",
    "hour",
    "minute",
    "second",
    "microsecond",
];

pub(super) fn checked<T>(result: Result<T, impl Display>) -> Outcome<T> {
    result.map_err(|error| fail(error.to_string()))
}

pub(super) fn module() -> Value {
    let class = |kind| Value::from_object(Class(kind));
    let (date, datetime, time) = (class(Kind::Date), class(Kind::DateTime), class(Kind::Time));
    record([
        ("date", date),
        ("datetime", datetime),
        ("time", time),
        ("timedelta", inspecting(timedelta)),
    ])
}

/// An instant in UTC, as `run_started_at` is.
pub fn instant(at: Timestamp) -> Value {
    Value::from_object(Moment::in_zone(at, TimeZone::UTC))
}

/// A date or a timestamp from its ISO text.
pub fn parsed(text: &str) -> Option<Value> {
    Some(Value::from_object(
        Moment::parse(
            if text.len() <= 10 {
                Kind::Date
            } else {
                Kind::DateTime
            },
            text,
        )
        .ok()?,
    ))
}

pub(super) fn formatted(value: &Value, format: &str) -> Option<Outcome<String>> {
    Some(value.downcast_object_ref::<Moment>()?.strftime(format))
}

/// `None` unless both are dates, times or datetimes, and both or neither have a zone.
fn comparable<'a>(left: &'a Value, right: &'a Value) -> Option<(&'a Moment, &'a Moment)> {
    let left = left.downcast_object_ref::<Moment>()?;
    let right = right.downcast_object_ref::<Moment>()?;
    (left.kind == right.kind && left.zone.is_some() == right.zone.is_some())
        .then_some((left, right))
}

pub(super) fn order(left: &Value, right: &Value) -> Option<Ordering> {
    comparable(left, right).map(|(left, right)| left.micros().cmp(&right.micros()))
}

/// How a date, a time or a duration prints inside a list.
pub(super) fn repr(value: &Value) -> String {
    let mut fields = vec![];
    if let Some(moment) = value.downcast_object_ref::<Moment>() {
        let mut numbers = moment.fields()[moment.kind.fields()].to_vec();
        let always_shown = if moment.kind == Kind::Time { 2 } else { 5 };
        while numbers.len() > always_shown && numbers.last() == Some(&0) {
            numbers.pop();
        }
        fields.extend(numbers.iter().map(i64::to_string));
        fields.extend(
            moment
                .zone
                .iter()
                .map(|zone| format!("tzinfo=<{}>", zone.abbreviation)),
        );
    } else {
        for name in ["days", "seconds", "microseconds"] {
            fields.extend(
                value
                    .get_attr(name)
                    .ok()
                    .filter(Value::is_true)
                    .map(|count| format!("{name}={count}")),
            );
        }
    }
    format!(
        "datetime.{}({})",
        type_name(value),
        if fields.is_empty() {
            "0".into()
        } else {
            fields.join(", ")
        }
    )
}

pub(super) fn add(left: &Value, right: &Value) -> Option<Outcome> {
    let (other, delta) = match (
        left.downcast_object_ref::<Delta>(),
        right.downcast_object_ref::<Delta>(),
    ) {
        (_, Some(delta)) => (left, delta),
        (delta, None) => (right, delta?),
    };
    shifted(other, delta.0, 1)
}

pub(super) fn subtract(left: &Value, right: &Value) -> Option<Outcome> {
    match right.downcast_object_ref::<Delta>() {
        Some(delta) => shifted(left, delta.0, -1),
        None => {
            let (left, right) =
                comparable(left, right).filter(|(left, _)| left.kind != Kind::Time)?;
            Some(Ok(Value::from_object(Delta(
                left.micros() - right.micros(),
            ))))
        }
    }
}

fn shifted(value: &Value, micros: i128, sign: i128) -> Option<Outcome> {
    if let Some(delta) = value.downcast_object_ref::<Delta>() {
        return Some(Ok(Value::from_object(Delta(
            delta.0.saturating_add(sign * micros),
        ))));
    }
    let moment = value
        .downcast_object_ref::<Moment>()
        .filter(|moment| moment.kind != Kind::Time)?;
    let micros = sign
        * if moment.kind == Kind::Date {
            micros - micros.rem_euclid(DAY)
        } else {
            micros
        };
    let civil = checked(i64::try_from(micros)).and_then(|micros| {
        checked(
            moment
                .civil
                .checked_add(SignedDuration::from_micros(micros)),
        )
    });
    Some(civil.map(|civil| {
        Value::from_object(Moment {
            civil,
            ..moment.clone()
        })
    }))
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Date,
    DateTime,
    Time,
}

impl Kind {
    /// Which of `FIELDS` it has.
    fn fields(self) -> std::ops::Range<usize> {
        match self {
            Self::Date => 0..3,
            Self::DateTime => 0..7,
            Self::Time => 3..7,
        }
    }
}

#[derive(Debug)]
struct Class(Kind);

impl Object for Class {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let civil = match key.as_str()? {
            "min" => civil::date(1, 1, 1).into(),
            "max" => civil::date(9999, 12, 31).at(23, 59, 59, 999_999_000),
            _ => return None,
        };
        Some(Value::from_object(Moment::naive(self.0, civil)))
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        if self.0 != Kind::Time {
            for (position, name) in FIELDS[..3].iter().enumerate() {
                Args::new(args).need(position, name)?;
            }
        }
        Moment {
            kind: self.0,
            civil: civil::date(1900, 1, 1).into(),
            zone: None,
        }
        .replaced(state, args)
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        args.iter()
            .for_each(|value| drop(Context::watch(state, Use::Inspect, value)));
        let (args, kind) = (Args::new(args), self.0);
        let placed = |at: Timestamp, zone: Option<Zone>| match zone {
            Some(zone) => Moment::in_zone(at, zone.rules),
            None => Moment::naive(
                kind,
                at.to_zoned_datetime(if method.starts_with("utc") {
                    TimeZone::UTC
                } else {
                    TimeZone::system()
                })
                .datetime(),
            ),
        };
        let part = |at: usize, name: &str| {
            args.need(at, name)?
                .downcast_object::<Moment>()
                .ok_or_else(|| fail(format!("expected a {name}")))
        };
        Ok(Value::from_object(match method {
            "now" | "utcnow" | "today" => placed(
                Context::of(state)?.host.clock()?,
                Zone::given(args.given(0, "tz"))?,
            ),
            "fromtimestamp" | "utcfromtimestamp" => {
                let micros = (f64::try_from(args.need(0, "timestamp")?)? * 1e6).round() as i64;
                placed(
                    checked(Timestamp::from_microsecond(micros))?,
                    Zone::given(args.given(1, "tz"))?,
                )
            }
            "fromisoformat" => Moment::parse(kind, &args.string(0, "date_string")?)?,
            "strptime" => {
                let text = args.string(0, "date_string")?;
                let mut parts = checked(BrokenDownTime::parse(args.string(1, "format")?, &text))?;
                if parts
                    .year()
                    .is_some_and(|year| year < 1000 && !text.contains(&format!("{year:04}")))
                {
                    return Err(fail(format!("the year in {text:?} must have four digits")));
                }
                if parts.to_date().is_err() && parts.day_of_year().is_none() {
                    checked(
                        parts
                            .set_year(parts.year().or(Some(1900)))
                            .and(parts.set_month(parts.month().or(Some(1))))
                            .and(parts.set_day(parts.day().or(Some(1)))),
                    )?;
                }
                Moment {
                    kind,
                    civil: checked(parts.to_datetime())?,
                    zone: parts.offset().map(Zone::fixed),
                }
            }
            "combine" => {
                let time = part(1, "time")?;
                let zone = Zone::given(args.given(2, "tzinfo"))?.or(time.zone.clone());
                Moment {
                    kind,
                    civil: part(0, "date")?.civil.date().to_datetime(time.civil.time()),
                    zone,
                }
            }
            _ => return Err(ErrorKind::UnknownMethod.into()),
        }))
    }
}

#[derive(Debug, Clone)]
pub(super) struct Moment {
    kind: Kind,
    civil: DateTime,
    zone: Option<Zone>,
}

impl Moment {
    fn naive(kind: Kind, civil: DateTime) -> Self {
        let civil = match kind {
            Kind::Date => civil.start_of_day(),
            Kind::DateTime => civil,
            Kind::Time => civil::date(1900, 1, 1).to_datetime(civil.time()),
        };
        Self {
            kind,
            civil,
            zone: None,
        }
    }

    fn in_zone(at: Timestamp, rules: TimeZone) -> Self {
        let zone = Zone::at(rules, at.as_second());
        Self {
            kind: Kind::DateTime,
            civil: zone.offset.to_datetime(at),
            zone: Some(zone),
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self.kind {
            Kind::Date => "date",
            Kind::DateTime => "datetime",
            Kind::Time => "time",
        }
    }

    /// The same reading of the clock, in a zone.
    pub fn localized(&self, rules: &TimeZone, is_dst: Option<bool>) -> Outcome<Self> {
        if self.kind != Kind::DateTime || self.zone.is_some() {
            return Err(fail("`localize` takes a datetime that has no zone yet"));
        }
        Ok(Self {
            zone: Some(Zone::showing(rules, self.civil, is_dst)?),
            ..self.clone()
        })
    }

    /// The same instant, as the clocks of a zone show it.
    pub fn normalized(&self, rules: &TimeZone) -> Outcome<Self> {
        if self.zone.is_none() {
            return Err(fail("`normalize` takes a datetime that has a zone"));
        }
        Ok(Self::in_zone(
            checked(Timestamp::from_microsecond(self.micros() as i64))?,
            rules.clone(),
        ))
    }

    /// Python takes a time without a zone for the machine's own.
    fn with_zone(&self) -> Outcome<Self> {
        if self.zone.is_some() {
            Ok(self.clone())
        } else {
            self.localized(&TimeZone::system(), Some(true))
        }
    }

    fn parse(kind: Kind, text: &str) -> Outcome<Self> {
        let pieces = checked(jiff::fmt::temporal::Pieces::parse(text))?;
        if kind == Kind::Date && pieces.time().is_some() {
            return Err(fail(format!("{text:?} is more than a date")));
        }
        let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        Ok(Self {
            zone: pieces
                .offset()
                .map(|offset| offset.to_numeric_offset())
                .map(Zone::fixed),
            ..Self::naive(kind, civil)
        })
    }

    fn offset(&self) -> Option<Offset> {
        self.zone.as_ref().map(|zone| zone.offset)
    }

    /// Since 1970, taking a naive value as UTC.
    fn micros(&self) -> i128 {
        zone::micros(self.civil) - i128::from(self.offset().map_or(0, Offset::seconds)) * 1_000_000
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
        args.iter()
            .for_each(|value| drop(Context::watch(state, Use::Inspect, value)));
        let args = Args::new(args);
        let mut parameters = FIELDS[self.kind.fields()].to_vec();
        if self.kind != Kind::Date {
            parameters.push("tzinfo");
        }
        args.only(self.type_name(), &parameters)?;

        let mut fields = self.fields();
        for (position, (field, name)) in fields[self.kind.fields()]
            .iter_mut()
            .zip(&parameters)
            .enumerate()
        {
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
            .get(self.kind.fields().len(), "tzinfo")
            .map_or(Ok(self.zone.clone()), |zone| {
                Zone::given(Some(zone).filter(|zone| !zone.is_none()))
            })?;
        Ok(Value::from_object(Self {
            kind: self.kind,
            civil,
            zone,
        }))
    }

    fn strftime(&self, format: &str) -> Outcome<String> {
        let own = [
            ("%f", "%6f"),
            ("%c", "%a %b %e %H:%M:%S %Y"),
            ("%x", "%m/%d/%y"),
            ("%X", "%H:%M:%S"),
            (
                "%Z",
                self.zone.as_ref().map_or("", |zone| &zone.abbreviation),
            ),
            ("%z", if self.zone.is_some() { "%z" } else { "" }),
        ];
        let translated = |piece: &str| {
            own.iter().fold(piece.to_owned(), |piece, (from, to)| {
                piece.replace(from, to)
            })
        };
        let format = format
            .split("%%")
            .map(translated)
            .collect::<Vec<_>>()
            .join("%%");

        let mut parts = BrokenDownTime::from(self.civil);
        parts.set_offset(self.offset());
        if format.contains("%s") {
            parts.set_offset(Some(
                Zone::showing(&TimeZone::system(), self.civil, Some(true))?.offset,
            ));
        }
        checked(parts.to_string(format))
    }

    fn iso(&self, separator: &str, precision: &str) -> Outcome<String> {
        let time = match precision {
            "hours" => "%H",
            "minutes" => "%H:%M",
            "milliseconds" => "%H:%M:%S.%3f",
            "auto" if self.fields()[6] != 0 => "%H:%M:%S.%f",
            "microseconds" => "%H:%M:%S.%f",
            "auto" | "seconds" => "%H:%M:%S",
            _ => return Err(fail(format!("`isoformat` has no timespec {precision:?}"))),
        };
        self.strftime(&match self.kind {
            Kind::Date => "%Y-%m-%d".to_owned(),
            Kind::Time => time.to_owned(),
            Kind::DateTime => format!(
                "%Y-%m-%d{separator}{time}{}",
                if self.zone.is_some() { "%:z" } else { "" }
            ),
        })
    }
}

impl Object for Moment {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str()? {
            "tzinfo" if self.kind != Kind::Date => {
                Some(self.zone.clone().map_or_else(none, Value::from_object))
            }
            name => Some(self.fields()[self.kind.fields().find(|&at| FIELDS[at] == name)?].into()),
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
            "date" | "time" | "timestamp" | "astimezone" if self.kind != Kind::DateTime => {
                return Err(fail(format!(
                    "a {} has no method `{method}`",
                    self.type_name()
                )));
            }
            "utcoffset" => self.offset().map_or_else(none, |it| {
                Value::from_object(Delta(i128::from(it.seconds()) * 1_000_000))
            }),
            "date" => Value::from_object(Self::naive(Kind::Date, self.civil)),
            "time" => Value::from_object(Self::naive(Kind::Time, self.civil)),
            "weekday" => weekday.into(),
            "isoweekday" => (weekday + 1).into(),
            "isocalendar" => {
                let week = self.civil.iso_week_date();
                named_tuple(
                    &["year", "week", "weekday"],
                    vec![week.year().into(), week.week().into(), (weekday + 1).into()],
                )
            }
            "toordinal" => {
                ((Self::naive(Kind::Date, self.civil).micros() / DAY) as i64 + 719_163).into()
            }
            "timestamp" => (self.with_zone()?.micros() as f64 / 1e6).into(),
            "astimezone" => {
                let rules = Zone::given(args.given(0, "tz"))?
                    .map_or_else(TimeZone::system, |zone| zone.rules);
                Value::from_object(self.with_zone()?.normalized(&rules)?)
            }
            _ => return Err(ErrorKind::UnknownMethod.into()),
        })
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        Some(self.micros().cmp(&other.downcast_ref::<Self>()?.micros()))
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(
            &self
                .iso(" ", "auto")
                .unwrap_or_else(|_| self.civil.to_string()),
        )
    }
}
