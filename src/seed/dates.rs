//! Finding the form in which a seed writes its dates, among those of DuckDB's reader of CSV files.
//! <https://duckdb.org/docs/stable/data/csv/auto_detection#dates-and-timestamps>

use jiff::fmt::strtime;

use super::{Csv, cell};
use crate::diagnostic::Result;

/// A `/` or a `.` may stand for each `-`.
pub const DATES: &[&str] = &[
    "%y-%m-%d", "%Y-%m-%d", "%d-%m-%y", "%d-%m-%Y", "%m-%d-%y", "%m-%d-%Y",
];
pub const TIMESTAMPS: &[&str] = &[
    "%y-%m-%d %H:%M:%S",
    "%Y-%m-%d %H:%M:%S",
    "%d-%m-%y %H:%M:%S",
    "%d-%m-%Y %H:%M:%S",
    "%m-%d-%y %H:%M:%S",
    "%m-%d-%Y %H:%M:%S",
    "%d-%m-%y %I:%M:%S %p",
    "%d-%m-%Y %I:%M:%S %p",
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
        // `%Y` takes two digits too, which would be a year of the first century.
        if date.year() < 100
            && self.0.contains("%Y")
            && !text.contains(&format!("{:04}", date.year()))
        {
            return None;
        }

        if parsed.hour().is_none() {
            return Some(date.to_string());
        }
        Some(format!("{date} {}", parsed.to_time().ok()?))
    }
}

impl Csv {
    /// The pattern that fits every cell at these positions, unless the engine reads that one by
    /// itself. It is an error if several fit and give other dates. `width` is the number of columns.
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
        let mut has_dots = false;
        self.read_rows(width, |record| {
            for text in positions.iter().filter_map(|&at| cell(&record[at])) {
                has_dots |= text.contains('.');
                fitting.retain(|form| form.to_iso(text).is_some());
            }
            Ok(())
        })?;

        if fitting.len() > 1 {
            self.refuse_cells(positions, |text| two_readings(text, &fitting))?;
        } else if fitting.is_empty() {
            self.refuse_cells(positions, unknown_order)?;
        }

        // The engine reads a date that starts with its year by itself, unless it has dots.
        let needs_converting = |form: &DateForm| has_dots || !form.0.starts_with("%Y");
        Ok(fitting.first().copied().filter(needs_converting))
    }

    /// Fails at the first cell for which `objection` gives a reason.
    fn refuse_cells(
        &self,
        positions: &[usize],
        objection: impl Fn(&str) -> Option<String>,
    ) -> Result<()> {
        let mut header = None;
        self.read(|record, offset| {
            let Some(header) = &header else {
                header = Some(record.clone());
                return Ok(());
            };

            for &at in positions {
                if let Some(text) = record.get(at).and_then(cell)
                    && let Some(reason) = objection(text)
                {
                    let cause = format!("`{text}` in the column `{}` {reason}", &header[at]);
                    return Err(self.fault(offset, cause).help(
                        "no row shows the order of day, month and year; write the dates as YYYY-MM-DD",
                    ));
                }
            }
            Ok(())
        })
    }
}

fn two_readings(text: &str, forms: &[DateForm]) -> Option<String> {
    let mut readings: Vec<String> = forms.iter().filter_map(|form| form.to_iso(text)).collect();
    readings.dedup();
    match readings.as_slice() {
        [one, other, ..] => Some(format!("may be {one} or {other}")),
        _ => None,
    }
}

/// The engine takes a date's first number for its year, so `03/04/24` would load as the year 3.
fn unknown_order(text: &str) -> Option<String> {
    let (first, _) = text.trim().split_once(['-', '/', '.'])?;
    if first.len() > 2 || first.parse::<u8>().is_err() {
        return None;
    }
    Some("does not begin with a year, and no one form fits all the dates".into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::tests::{with_place, with_seed};

    /// How the first cell is read, or the message.
    fn first_cell(rows: &str) -> String {
        let content = format!("a,b\n{rows}\n");
        let found = with_seed(content.as_bytes(), None, |csv| {
            csv.date_form(&[0, 1], 2, &[DATES, TIMESTAMPS].concat())
        });
        match found {
            Ok(Some(form)) => form.to_iso(rows.split(',').next().unwrap()).unwrap(),
            Ok(None) => "left to the engine".into(),
            Err(error) => with_place(&error),
        }
    }

    #[test]
    fn one_cell_can_settle_the_order() {
        assert_eq!(first_cell("03/04/2024,3/25/2024"), "2024-03-04");
        assert_eq!(first_cell("03/04/2024,\n25/3/2024,"), "2024-04-03");
        assert_eq!(first_cell("2024.03.04,"), "2024-03-04");
        assert_eq!(first_cell("25.03.99,"), "1999-03-25");
        assert_eq!(first_cell("01/01/2024,02/02/2024"), "2024-01-01");
        assert_eq!(first_cell("2024-03-04,0001-01-02"), "left to the engine");
    }

    #[test]
    fn an_order_that_no_cell_settles_is_refused() {
        assert_eq!(
            first_cell("01/01/2024,\n,03/04/2024"),
            "s.csv:3: `03/04/2024` in the column `b` may be 2024-04-03 or 2024-03-04"
        );
        assert!(first_cell("25/03/24,").ends_with("may be 2025-03-24 or 2024-03-25"));
        assert!(first_cell("03/04/2024 13:00:00,").contains("may be"));
        assert!(first_cell("03/04/2024 01:00:00 PM,").contains("may be"));
    }

    #[test]
    fn a_day_or_month_is_never_left_to_be_read_as_a_year() {
        assert_eq!(
            first_cell("2024-03-04,\n03/04/24,"),
            "s.csv:3: `03/04/24` in the column `a` does not begin with a year, \
             and no one form fits all the dates"
        );
        assert!(first_cell("03/04/24 10:30,").contains("does not begin with a year"));
        assert!(first_cell("25/03/2024,3/25/2024").contains("does not begin with a year"));
    }

    #[test]
    fn a_time_may_be_on_the_twelve_hour_clock() {
        let iso = DateForm(TIMESTAMPS[9]).to_iso("03/25/2024 01:00:00 PM");
        assert_eq!(iso.unwrap(), "2024-03-25 13:00:00");
    }
}
