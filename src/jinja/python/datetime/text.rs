//! Reads dates and times from text, and writes them as text.
//!
//! <https://docs.python.org/3/library/datetime.html#strftime-and-strptime-format-codes>

use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;

use super::checked;
use super::moment::{DEFAULT_DATE, Kind, Moment};
use super::zone::{Ambiguity, Zone};
use crate::jinja::{Outcome, fail};

impl Moment {
    pub(super) fn from_iso(kind: Kind, text: &str) -> Outcome<Self> {
        // jiff takes a leap second, and the name of a zone in brackets.
        if text.contains(":60") || text.contains('[') {
            return Err(fail(format!("{text:?} is not a time that Python reads")));
        }
        let dated = format!("{DEFAULT_DATE}T{text}");
        let text = if kind == Kind::Time { &dated } else { text };
        let pieces = checked(Pieces::parse(text))?;
        if kind == Kind::Date && pieces.time().is_some() {
            return Err(fail(format!("{text:?} is more than a date")));
        }
        let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        let zone = pieces
            .offset()
            .map(|offset| Zone::parsed(offset.to_numeric_offset()));
        Ok(Self {
            zone,
            ..Self::naive(kind, civil)
        })
    }

    pub(super) fn strptime(kind: Kind, text: &str, format: &str) -> Outcome<Self> {
        for directive in format.replace("%%", "").split('%').skip(1) {
            if !directive.starts_with(|c| "aAbBdfGHIjmMpSuUVwWyYz".contains(c)) {
                return Err(fail(format!("`strptime` cannot read `%{directive:.1}`")));
            }
        }
        if text.starts_with(' ') && !format.starts_with(' ') {
            return Err(fail(format!("{text:?} starts with a space")));
        }

        // jiff wants a colon in an offset to be announced.
        let with_colon = format.replace("%z", "%:z");
        let parsed = BrokenDownTime::parse(format, text)
            .or_else(|_| BrokenDownTime::parse(&with_colon, text))
            .or_else(|_| BrokenDownTime::parse(format, text.replace('Z', "+0000")));
        let mut parts = checked(parsed)?;
        if text.ends_with(":60") {
            return Err(fail("a minute has no second 60"));
        }
        // Without AM or PM, 12 is midnight.
        if format.contains("%I") && !format.contains("%p") && parts.hour() == Some(12) {
            checked(parts.set_hour(Some(0)))?;
        }

        // jiff reads `24` as the year 24, where Python raises an error.
        if let Some(year) = parts.year()
            && year < 1000
            && !text.contains(&format!("{year:04}"))
        {
            return Err(fail(format!("the year in {text:?} must have four digits")));
        }

        let lacks_date = parts.to_date().is_err() && parts.day_of_year().is_none();
        if lacks_date {
            checked(parts.set_year(parts.year().or(Some(DEFAULT_DATE.year()))))?;
            checked(parts.set_month(parts.month().or(Some(DEFAULT_DATE.month()))))?;
            checked(parts.set_day(parts.day().or(Some(DEFAULT_DATE.day()))))?;
        }
        Ok(Self {
            kind,
            civil: checked(parts.to_datetime())?,
            zone: parts.offset().map(Zone::parsed),
        })
    }

    pub fn strftime(&self, format: &str) -> Outcome<String> {
        // `%%` is a percent sign, so a letter after it is no directive.
        let pieces: Vec<String> = format
            .split("%%")
            .map(|piece| self.translate(piece))
            .collect();
        for directive in pieces.iter().flat_map(|piece| piece.split('%').skip(1)) {
            if directive.starts_with(['N', 'Q', 'q']) {
                return Err(fail(format!("`strftime` has no `%{directive:.1}`")));
            }
        }
        let format = pieces.join("%%");

        let mut parts = BrokenDownTime::from(self.civil);
        parts.set_offset(self.offset());
        // The C library counts `%s` in the machine's zone, whatever the zone of the moment.
        if format.contains("%s") {
            let local = Zone::showing(&TimeZone::system(), self.civil, Ambiguity::Daylight)?;
            parts.set_offset(Some(local.offset));
        }
        checked(parts.to_string(format))
    }

    /// Replaces the directives that mean something else to jiff than to Python.
    fn translate(&self, format: &str) -> String {
        let format = format
            .replace("%f", "%6f")
            .replace("%c", "%a %b %e %H:%M:%S %Y")
            .replace("%x", "%m/%d/%y")
            .replace("%r", "%I:%M:%S %p")
            .replace("%X", "%H:%M:%S");
        match &self.zone {
            Some(zone) => format.replace("%Z", &zone.abbreviation),
            None => format.replace("%Z", "").replace("%z", ""),
        }
    }

    /// <https://docs.python.org/3/library/datetime.html#datetime.datetime.isoformat>
    pub(super) fn iso_format(&self, separator: &str, timespec: &str) -> Outcome<String> {
        let time = match timespec {
            "hours" => "%H",
            "minutes" => "%H:%M",
            "seconds" => "%H:%M:%S",
            "milliseconds" => "%H:%M:%S.%3f",
            "auto" if self.microsecond() == 0 => "%H:%M:%S",
            "auto" | "microseconds" => "%H:%M:%S.%f",
            _ => return Err(fail(format!("`isoformat` has no timespec {timespec:?}"))),
        };
        let offset = if self.zone.is_some() { "%:z" } else { "" };

        match self.kind {
            Kind::Date => self.strftime("%Y-%m-%d"),
            Kind::Time => self.strftime(&format!("{time}{offset}")),
            Kind::DateTime => {
                let separator = separator.replace('%', "%%");
                self.strftime(&format!("%Y-%m-%d{separator}{time}{offset}"))
            }
        }
    }

    /// Python's `repr`, which leaves out the zeros that follow the minute.
    pub(super) fn as_call(&self) -> String {
        let mut numbers = self.fields()[self.kind.fields()].to_vec();
        let always_shown = if self.kind == Kind::Time { 2 } else { 5 };
        while numbers.len() > always_shown && numbers.last() == Some(&0) {
            numbers.pop();
        }

        let mut arguments: Vec<String> = numbers.iter().map(i64::to_string).collect();
        if let Some(zone) = &self.zone {
            arguments.push(format!("tzinfo={}", zone.as_call()));
        }
        format!("datetime.{}({})", self.python_type(), arguments.join(", "))
    }
}
