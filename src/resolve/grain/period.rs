//! The periods that a time can be truncated to.

use jiff::civil::{DateTime, Weekday};

/// From the finest to the coarsest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Period {
    /// A second, or anything less.
    Instant,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

use Period::{Day, Hour, Instant, Minute, Month, Quarter, Week, Year};

impl Period {
    const ALL: [Self; 8] = [Instant, Minute, Hour, Day, Week, Month, Quarter, Year];

    pub fn name(self) -> &'static str {
        match self {
            Instant => "second",
            Minute => "minute",
            Hour => "hour",
            Day => "day",
            Week => "week",
            Month => "month",
            Quarter => "quarter",
            Year => "year",
        }
    }

    /// Reads a unit such as `DAY` or `days`.
    pub(super) fn named(word: &str) -> Option<Self> {
        let singular = word.trim_end_matches(['s', 'S']);
        Self::ALL
            .into_iter()
            .find(|period| period.name().eq_ignore_ascii_case(singular))
    }

    /// Whether each start of this period is also the start of an `other`.
    pub(super) fn starts_with(self, other: Self) -> bool {
        self == other || self > other && other != Week
    }

    /// Whether `count` times `unit` leads from each start of this period to another.
    pub(super) fn divides(self, count: i64, unit: Self) -> bool {
        let (own_length, own_base) = self.length();
        let (unit_length, unit_base) = unit.length();
        if own_base != unit_base {
            return count == 0 || self <= Day;
        }
        count.saturating_mul(unit_length) % own_length == 0
    }

    /// In seconds, or in months where the number of seconds varies.
    pub(super) fn length(self) -> (i64, Self) {
        match self {
            Instant => (1, Instant),
            Minute => (60, Instant),
            Hour => (3_600, Instant),
            Day => (86_400, Instant),
            Week => (604_800, Instant),
            Month => (1, Month),
            Quarter => (3, Month),
            Year => (12, Month),
        }
    }

    /// Whether such a period may start at this time.
    pub(super) fn may_start_at(self, time: DateTime) -> bool {
        match self {
            Instant => true,
            Minute => time.second() == 0 && time.subsec_nanosecond() == 0,
            Hour => Minute.may_start_at(time) && time.minute() == 0,
            Day => Hour.may_start_at(time) && time.hour() == 0,
            Week => {
                Day.may_start_at(time)
                    && matches!(time.weekday(), Weekday::Sunday | Weekday::Monday)
            }
            Month => Day.may_start_at(time) && time.day() == 1,
            Quarter => Month.may_start_at(time) && time.month() % 3 == 1,
            Year => Month.may_start_at(time) && time.month() == 1,
        }
    }

    /// The period that a format such as `%Y-%m-01` or `YYYY-MM-DD` tells apart.
    pub(super) fn of_format(format: &str) -> Option<Self> {
        const FIELDS: [(Period, &[&str]); 5] = [
            (Year, &["%Y", "YYYY", "yyyy"]),
            (Month, &["%m", "MM", "mm"]),
            (Day, &["%d", "DD", "dd"]),
            (Hour, &["%H", "HH24", "hh24", "HH"]),
            (Minute, &["%M", "%i", "MI", "mi", "mm"]),
        ];
        const SEPARATORS: [char; 6] = ['-', '/', ' ', ':', '.', 'T'];

        let mut rest = format;
        let mut finest = None;
        for (period, spellings) in FIELDS {
            let Some(after) = spellings.iter().find_map(|field| rest.strip_prefix(field)) else {
                break;
            };
            rest = after.trim_start_matches(SEPARATORS);
            finest = Some(period);
        }

        // What follows the fields has to spell the start of the period.
        let start = match finest? {
            Year => "0101000000",
            Month => "01000000",
            _ => "000000",
        };
        finest.filter(|_| start.starts_with(&rest.replace(SEPARATORS, "")))
    }
}
