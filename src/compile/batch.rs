//! `model.batch`: the period that a microbatch model is loading.
//!
//! Its query sees each batch in turn. As in dbt, its pre-hooks see the first and its post-hooks the
//! last.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Span, Timestamp};

use super::host::NodeHost;
use crate::dialect::Placeholders;
use crate::ir::spec::{Batches, Incremental};
use crate::ir::{Period, PeriodOfRun, Placeholder};
use crate::jinja::{Outcome, Value, fail, python, record};

impl NodeHost {
    /// `None` unless the template is the query or a hook of a microbatch model.
    pub fn batch(&self) -> Option<Value> {
        let model = self.node().spec.incremental()?;
        let batches = model.batches.as_ref()?;
        if self.state().windowed {
            let start = Placeholder::BatchStart(String::new());
            return Some(self.batch_of_run(
                batches.period,
                start,
                Placeholder::BatchEnd(String::new()),
            ));
        }

        self.state().query.as_ref()?;
        let batch = if self.state().after_build {
            self.last_batch(batches.period)
        } else {
            self.first_batch(model, batches)
        };
        Some(batch.unwrap_or_else(Value::from))
    }

    fn first_batch(&self, model: &Incremental, batches: &Batches) -> Outcome {
        if let Some((start, _)) = self.compiler.options.batch_window() {
            return batch_around(Offset::UTC.to_datetime(start), batches.period);
        }
        if model.is_refreshed || !self.is_later_run("model.batch")? {
            return batch_around(batches.begin, batches.period);
        }
        Ok(self.batch_before_run(batches.period, batches.lookback))
    }

    fn last_batch(&self, period: Period) -> Outcome {
        let Some((_, end)) = self.compiler.options.batch_window() else {
            return Ok(self.batch_before_run(period, 0));
        };
        // The window's end belongs to the next period.
        let last_moment = end
            .checked_sub(SignedDuration::from_micros(1))
            .map_err(out_of_range)?;
        batch_around(Offset::UTC.to_datetime(last_moment), period)
    }

    /// The batch that lies this many periods before the one in which the run starts.
    fn batch_before_run(&self, period: Period, periods: u32) -> Value {
        if self.dialect().facts().placeholders != Placeholders::Everywhere {
            let unknown = Value::from(fail(
                "on this engine a hook knows `model.batch` only with --event-time-start and --event-time-end",
            ));
            return describe(unknown.clone(), unknown.clone(), unknown);
        }

        let bound =
            |offset| Placeholder::PeriodStart(PeriodOfRun { period, offset }, String::new());
        let offset = -i64::from(periods);
        self.batch_of_run(period, bound(offset), bound(offset + 1))
    }

    /// A batch whose bounds only the run knows.
    fn batch_of_run(&self, period: Period, start: Placeholder, end: Placeholder) -> Value {
        let id = start.in_format(id_format(period)).marker();
        describe(
            id.into(),
            self.session.batch_bound(start),
            self.session.batch_bound(end),
        )
    }
}

/// The start and the end of the period that holds a time.
pub(super) fn bounds_around(time: DateTime, period: Period) -> Outcome<[DateTime; 2]> {
    let day = time.date();
    let (start, length) = match period {
        Period::Hour => (day.at(time.hour(), 0, 0, 0), Span::new().hours(1)),
        Period::Day => (day.into(), Span::new().days(1)),
        Period::Month => (day.first_of_month().into(), Span::new().months(1)),
        Period::Year => (day.first_of_year().into(), Span::new().years(1)),
    };
    Ok([start, start.checked_add(length).map_err(out_of_range)?])
}

/// The batch that holds a time which the compile knows.
fn batch_around(time: DateTime, period: Period) -> Outcome {
    let [start, end] = bounds_around(time, period)?;
    let id = start.strftime(id_format(period)).to_string();
    let instant =
        |time| -> Outcome<Timestamp> { Offset::UTC.to_timestamp(time).map_err(out_of_range) };
    let start = python::datetime::instant(instant(start)?);
    let end = python::datetime::instant(instant(end)?);
    Ok(describe(id.into(), start, end))
}

fn out_of_range(_: jiff::Error) -> minijinja::Error {
    fail("the batch lies outside the calendar")
}

fn describe(id: Value, start: Value, end: Value) -> Value {
    record([
        ("id", id),
        ("event_time_start", start),
        ("event_time_end", end),
    ])
}

fn id_format(period: Period) -> &'static str {
    match period {
        Period::Hour => "%Y%m%dT%H",
        Period::Day => "%Y%m%d",
        Period::Month => "%Y%m",
        Period::Year => "%Y",
    }
}
