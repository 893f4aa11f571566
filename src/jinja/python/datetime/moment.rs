//! A `date`, a `time` or a `datetime`, with its attributes and methods.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::{self, Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use minijinja::value::{DynObject, Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::zone::{Ambiguity, Zone, micros_since_epoch};
use super::{DAY, SECOND, Timedelta, checked};
use crate::jinja::python::containers::named_tuple;
use crate::jinja::python::inspect_all;
use crate::jinja::python::types::Type;
use crate::jinja::{Args, Outcome, fail, none};

/// The date that Python assumes where none is given.
pub const DEFAULT_DATE: Date = civil::date(1900, 1, 1);

/// The ordinal of 1970-01-01, when 0001-01-01 is day 1.
pub const EPOCH_ORDINAL: i64 = 719_163;

const FIELD_NAMES: [&str; 7] = [
    "year",
    "month",
    "day",
    "hour",
    "minute",
    "second",
    "microsecond",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Date,
    DateTime,
    Time,
}

impl Kind {
    /// Which of [`FIELD_NAMES`] it has.
    pub fn fields(self) -> Range<usize> {
        match self {
            Self::Date => 0..3,
            Self::DateTime => 0..7,
            Self::Time => 3..7,
        }
    }

    /// Whether this is a method of a `datetime` that this kind does not have.
    fn lacks(self, method: &str) -> bool {
        match method {
            "weekday" | "isoweekday" | "isocalendar" | "toordinal" | "ctime" => self == Self::Time,
            "utcoffset" | "tzname" => self == Self::Date,
            "date" | "time" | "timestamp" | "astimezone" => self != Self::DateTime,
            _ => false,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Moment {
    pub(super) kind: Kind,
    /// The reading of the calendar and the clock. A date is at midnight, and a time is on
    /// [`DEFAULT_DATE`].
    pub(super) civil: DateTime,
    /// A moment without one is what Python calls naive.
    pub(super) zone: Option<Zone>,
}

impl From<Moment> for Value {
    fn from(moment: Moment) -> Self {
        Value::from_object(moment)
    }
}

impl Moment {
    pub(super) fn naive(kind: Kind, civil: DateTime) -> Self {
        let civil = match kind {
            Kind::Date => civil.start_of_day(),
            Kind::DateTime => civil,
            Kind::Time => DEFAULT_DATE.to_datetime(civil.time()),
        };
        Self {
            kind,
            civil,
            zone: None,
        }
    }

    pub(super) fn in_zone(instant: Timestamp, rules: TimeZone) -> Self {
        let zone = Zone::at(rules, instant.as_second());
        Self {
            kind: Kind::DateTime,
            civil: zone.offset.to_datetime(instant),
            zone: Some(zone),
        }
    }

    pub fn python_type(&self) -> Type {
        match self.kind {
            Kind::Date => Type::Date,
            Kind::DateTime => Type::DateTime,
            Kind::Time => Type::Time,
        }
    }

    /// The same reading of the clock, in a zone.
    pub(super) fn localized(&self, rules: &TimeZone, ambiguity: Ambiguity) -> Outcome<Self> {
        if self.kind != Kind::DateTime || self.zone.is_some() {
            return Err(fail("`localize` takes a datetime that has no zone yet"));
        }
        let zone = Zone::showing(rules, self.civil, ambiguity)?;
        Ok(Self {
            zone: Some(zone),
            ..self.clone()
        })
    }

    /// The same instant, as the clocks of a zone show it.
    pub(super) fn normalized(&self, rules: &TimeZone) -> Outcome<Self> {
        if self.zone.is_none() {
            return Err(fail("`normalize` takes a datetime that has a zone"));
        }
        let instant = checked(Timestamp::from_microsecond(self.micros() as i64))?;
        Ok(Self::in_zone(instant, rules.clone()))
    }

    /// Python takes a naive time for the machine's own.
    fn aware(&self) -> Outcome<Self> {
        if self.zone.is_some() {
            return Ok(self.clone());
        }
        self.localized(&TimeZone::system(), Ambiguity::Daylight)
    }

    pub(super) fn offset(&self) -> Option<Offset> {
        self.zone.as_ref().map(|zone| zone.offset)
    }

    fn offset_micros(&self) -> Option<i128> {
        Some(i128::from(self.offset()?.seconds()) * SECOND)
    }

    /// The microseconds since 1970, taking a naive moment as UTC.
    pub(super) fn micros(&self) -> i128 {
        micros_since_epoch(self.civil) - self.offset_micros().unwrap_or(0)
    }

    pub(super) fn microsecond(&self) -> i64 {
        i64::from(self.civil.subsec_nanosecond()) / 1000
    }

    /// The value of each of [`FIELD_NAMES`].
    pub(super) fn fields(&self) -> [i64; 7] {
        [
            self.civil.year().into(),
            self.civil.month().into(),
            self.civil.day().into(),
            self.civil.hour().into(),
            self.civil.minute().into(),
            self.civil.second().into(),
            self.microsecond(),
        ]
    }

    /// <https://docs.python.org/3/library/datetime.html#datetime.datetime.replace>
    pub(super) fn replace(&self, state: &State, args: &[Value]) -> Outcome<Self> {
        inspect_all(state, args);
        let args = Args::new(args);
        let mut parameters = FIELD_NAMES[self.kind.fields()].to_vec();
        if self.kind != Kind::Date {
            parameters.push("tzinfo");
        }
        args.only(self.python_type().name(), &parameters)?;

        let mut fields = self.fields();
        for (position, index) in self.kind.fields().enumerate() {
            fields[index] = args.whole_or(position, FIELD_NAMES[index], fields[index])?;
        }
        let civil = from_fields(fields)?;

        let zone = match args.get(self.kind.fields().len(), "tzinfo") {
            None => self.zone.clone(),
            given => Zone::given(given)?,
        };
        Ok(Self {
            kind: self.kind,
            civil,
            zone,
        })
    }

    /// Monday is 1.
    fn iso_weekday(&self) -> i8 {
        self.civil.weekday().to_monday_one_offset()
    }

    fn iso_calendar(&self) -> Value {
        let date = self.civil.iso_week_date();
        let items = vec![
            date.year().into(),
            date.week().into(),
            self.iso_weekday().into(),
        ];
        named_tuple(&["year", "week", "weekday"], items)
    }

    fn iso_format_with(&self, args: Args) -> Outcome<String> {
        let parameters: &[&str] = match self.kind {
            Kind::Date => &[],
            Kind::Time => &["timespec"],
            Kind::DateTime => &["sep", "timespec"],
        };
        args.only("isoformat", parameters)?;

        let separator = args.optional_text(0, "sep")?;
        let timespec = args.optional_text(parameters.len().saturating_sub(1), "timespec")?;
        self.iso_format(
            separator.as_deref().unwrap_or("T"),
            timespec.as_deref().unwrap_or("auto"),
        )
    }

    fn ordinal(&self) -> i64 {
        let days_since_epoch = micros_since_epoch(self.civil).div_euclid(DAY);
        EPOCH_ORDINAL + days_since_epoch as i64
    }

    fn as_time_zone(&self, args: Args) -> Outcome<Self> {
        let rules = match Zone::given(args.get(0, "tz"))? {
            Some(zone) => zone.rules,
            None => TimeZone::system(),
        };
        self.aware()?.normalized(&rules)
    }
}

fn from_fields(fields: [i64; 7]) -> Outcome<DateTime> {
    let [year, month, day, hour, minute, second, microsecond] = fields;
    if year < 1 {
        return Err(fail("the first year is 1"));
    }
    checked(DateTime::new(
        checked(year.try_into())?,
        checked(month.try_into())?,
        checked(day.try_into())?,
        checked(hour.try_into())?,
        checked(minute.try_into())?,
        checked(second.try_into())?,
        checked(microsecond.saturating_mul(1000).try_into())?,
    ))
}

impl Object for Moment {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        if name == "fold" && self.kind != Kind::Date {
            return Some(0.into());
        }
        if name == "tzinfo" && self.kind != Kind::Date {
            return Some(self.zone.clone().map_or_else(none, Value::from_object));
        }
        let index = self
            .kind
            .fields()
            .find(|&index| FIELD_NAMES[index] == name)?;
        Some(self.fields()[index].into())
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, all: &[Value]) -> Outcome {
        let args = Args::new(all);
        if self.kind.lacks(method) {
            let owner = self.python_type();
            return Err(fail(format!("a {owner} has no method `{method}`")));
        }

        Ok(match method {
            "replace" => self.replace(state, all)?.into(),
            "strftime" => self.strftime(&args.text(0, "format")?)?.into(),
            "ctime" => self.strftime("%c")?.into(),
            "isoformat" => self.iso_format_with(args)?.into(),

            "weekday" => (self.iso_weekday() - 1).into(),
            "isoweekday" => self.iso_weekday().into(),
            "isocalendar" => self.iso_calendar(),
            "toordinal" => self.ordinal().into(),

            "tzname" => match &self.zone {
                Some(zone) => zone.abbreviation.as_str().into(),
                None => none(),
            },
            "utcoffset" => match self.offset_micros() {
                Some(micros) => Timedelta { micros }.into(),
                None => none(),
            },

            "date" => Self::naive(Kind::Date, self.civil).into(),
            "time" => Self::naive(Kind::Time, self.civil).into(),
            "timestamp" => (self.aware()?.micros() as f64 / 1e6).into(),
            "astimezone" => self.as_time_zone(args)?.into(),
            _ => return Err(ErrorKind::UnknownMethod.into()),
        })
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        let other = other.downcast_ref::<Self>()?;
        Some(self.micros().cmp(&other.micros()))
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        match self.iso_format(" ", "auto") {
            Ok(text) => f.write_str(&text),
            Err(_) => write!(f, "{}", self.civil),
        }
    }
}
