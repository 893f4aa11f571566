//! Finding the form in which a seed writes its dates, as DuckDB's reader of CSV files does.
//! <https://duckdb.org/docs/stable/data/csv/auto_detection#dates-and-timestamps>

use jiff::fmt::strtime;

use super::{Csv, cell};
use crate::diagnostic::Result;

/// The patterns in the order of preference. A `/` or a `.` may stand for each `-`.
pub const DATES: &[&str] = &[
    "%y-%m-%d", "%Y-%m-%d", "%d-%m-%y", "%d-%m-%Y", "%m-%d-%y", "%m-%d-%Y",
];
pub const TIMESTAMPS: &[&str] = &[
    "%y-%m-%d %H:%M:%S",
    "%Y-%m-%d %H:%M:%S",
    "%d-%m-%y %H:%M:%S",
    "%d-%m-%Y %H:%M:%S",
    "%m-%d-%y %I:%M:%S %p",
    "%m-%d-%Y %I:%M:%S %p",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DateForm(&'static str);

impl DateForm {
    /// The cell in ISO form, if it is in this one.
    pub fn to_iso(self, text: &str) -> Option<String> {
        let parsed = strtime::parse(self.0, text.trim().replace(['/', '.'], "-")).ok()?;
        let date = parsed.to_date().ok()?;
        if parsed.hour().is_none() {
            return Some(date.to_string());
        }
        Some(format!("{date} {}", parsed.to_time().ok()?))
    }
}

impl Csv {
    /// The first of the patterns that fits every cell at these positions, unless the engine reads
    /// that one by itself. `width` is the number of columns.
    pub fn date_form(
        &self,
        positions: &[usize],
        width: usize,
        patterns: &[&'static str],
    ) -> Result<Option<DateForm>> {
        if positions.is_empty() {
            return Ok(None);
        }

        let mut fitting: Vec<DateForm> = patterns.iter().copied().map(DateForm).collect();
        self.read_rows(width, |record| {
            for text in positions.iter().filter_map(|&at| cell(&record[at])) {
                fitting.retain(|form| form.to_iso(text).is_some());
            }
            Ok(())
        })?;
        Ok(fitting
            .first()
            .copied()
            .filter(|form| !form.0.starts_with("%Y")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::tests::with_seed;

    #[test]
    fn the_day_comes_first_unless_some_cell_forbids_that() {
        let april_or_march = |content: &[u8]| {
            let form = with_seed(content, None, |csv| csv.date_form(&[0, 1], 2, DATES));
            form.unwrap()?.to_iso("03/04/2024")
        };
        assert_eq!(april_or_march(b"a,b\n03/04/2024,\n").unwrap(), "2024-04-03");
        assert_eq!(
            april_or_march(b"a,b\n03/04/2024,3/25/2024\n").unwrap(),
            "2024-03-04"
        );
        assert_eq!(april_or_march(b"a,b\n25/03/2024,3/25/2024\n"), None);
        assert_eq!(april_or_march(b"a,b\n2024-03-04,\n"), None);
    }

    #[test]
    fn a_time_may_be_on_the_twelve_hour_clock() {
        let iso = DateForm(TIMESTAMPS[5]).to_iso("03/25/2024 01:00:00 PM");
        assert_eq!(iso.unwrap(), "2024-03-25 13:00:00");
    }
}
