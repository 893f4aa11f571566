//! The SQL of a microbatch window.

use jiff::civil::DateTime;

use crate::ir::{Enclosure, Period, PeriodOfRun, Piece, Placeholder, Sql, Window};

/// The start and the end of the window. `stored` is an expression for "the table is stored", and
/// `now` is one for the run's start.
pub fn window_bounds(window: &Window, stored: &str, now: &str) -> [String; 2] {
    if let Some((start, end)) = window.fixed {
        return [timestamp(start), timestamp(end)];
    }

    let resumed = format!("{now} - interval '{} {}'", window.lookback, window.period);
    let begin = timestamp(window.begin);
    let start = format!("case when {stored}\n  then {resumed}\n  else {begin} end");
    [start, now.to_owned()]
}

/// The start of a period. `now` is an expression for the run's start.
pub fn period_start(PeriodOfRun { period, offset }: PeriodOfRun, now: &str) -> String {
    format!("date_trunc('{period}', {now}) + interval '{offset} {period}'")
}

/// The `strftime` format of a batch's start, by which the output names the batch.
pub fn batch_name(period: Period) -> &'static str {
    match period {
        Period::Hour => "%Y-%m-%dT%H",
        Period::Day => "%Y-%m-%d",
        Period::Month => "%Y-%m",
        Period::Year => "%Y",
    }
}

fn timestamp(time: DateTime) -> String {
    format!("timestamp '{}'", time.strftime("%Y-%m-%d %H:%M:%S%.f"))
}

/// A time in UTC, to the microsecond, which is as fine as every engine reads.
pub fn utc_text(time: jiff::Timestamp) -> String {
    let text = time.strftime("%Y-%m-%d %H:%M:%S%.6f").to_string();
    text.trim_end_matches(".000000").to_owned()
}

/// A condition: the row falls in the current microbatch.
pub fn is_in_batch(event_time: &str) -> Sql {
    const FORMAT: &str = "%Y-%m-%d %H:%M:%S+00:00";
    let start = Piece::Value(Placeholder::BatchStart(FORMAT.into()), Enclosure::STRING);
    let end = Piece::Value(Placeholder::BatchEnd(FORMAT.into()), Enclosure::STRING);

    Sql::from(format!("{event_time} >= '"))
        .then(start)
        .then(format!("' and {event_time} < '"))
        .then(end)
        .then("'")
}

/// The rows of an input that fall in the current microbatch, as text to join a rendered query.
pub fn rows_in_batch(input: &str, event_time: &str) -> String {
    format!("select * from {input} where {}", is_in_batch(event_time))
}
