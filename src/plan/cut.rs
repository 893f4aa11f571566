//! Keeping stored rows through a run that reads only some of its inputs' rows, or none.

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::tz::Offset;

use super::Planner;
use crate::ir::spec::LoadMethod;
use crate::ir::{Check, LATER_RUN, MergeRows, Period};
use crate::manifest::Kind;
use crate::sql::{Relation, writes};

impl Planner<'_> {
    /// Stops a run that would delete rows which its inputs cannot bring back.
    pub(super) fn refuse_losing_rows(&mut self) {
        let Some(flag) = self.options.inputs.cutting_flag() else {
            return;
        };
        if !matches!(self.node.kind(), Kind::Model | Kind::Snapshot) {
            return;
        }
        let syntax = self.dialect.syntax();
        let own = self.relation.key(syntax);
        let deleted = self.stored_tables_deleted_from();

        if let Some(other) = deleted.iter().find(|it| it.key(syntax) != own) {
            let label = self.node.label();
            let message = format!(
                "{flag} would lose stored rows of {other}, since a hook or a macro deletes from it; exclude {label}"
            );
            self.check_before_hooks(&[], Check::Failure(message));
            return;
        }

        let cause = if deleted.is_empty() {
            self.deletion_by_sample()
        } else {
            Some("a hook or a macro deletes from it; exclude it, or drop the table first")
        };
        if let Some(cause) = cause
            && self.node.spec.keeps_rows()
        {
            let message = format!(
                "{flag} would lose stored rows of {}, since {cause}",
                self.relation
            );
            self.check_before_hooks(&[LATER_RUN], Check::Failure(message));
        }
    }

    /// The snapshots and incremental tables from which the node's hooks and macros delete.
    fn stored_tables_deleted_from(&self) -> Vec<Relation> {
        let syntax = self.dialect.syntax();
        let mut tables = vec![];
        for statement in self.compiled.statements() {
            if writes::deletes(statement.text(), syntax) {
                tables.extend(writes::targets(statement.text(), syntax));
            }
        }
        tables.retain(|table| {
            let builder = self.manifest.builder(table);
            builder.is_some_and(|id| self.manifest[id].spec.keeps_rows())
        });
        tables
    }

    /// Under `--empty` nothing is loaded at all.
    fn deletion_by_sample(&self) -> Option<&'static str> {
        let inputs = &self.options.inputs;
        let (start, end) = self.options.sampled().filter(|_| !inputs.empty)?;
        let model = self.node.spec.incremental()?;
        if model.clauses.iter().any(|it| it.rows == MergeRows::Absent) {
            return Some(
                "its merge acts on the rows that a batch lacks; exclude it, or pass --full-refresh",
            );
        }

        let period = model.batches.as_ref()?.period;
        let ends_whole = end >= self.options.clock.now || starts_period(end, period);
        let is_whole = starts_period(start, period) && ends_whole;
        if is_whole || !matches!(model.load, LoadMethod::ReplaceWindow(_)) {
            return None;
        }
        Some(
            "it replaces whole batches; give a start and an end between batches, or pass --full-refresh",
        )
    }
}

fn starts_period(time: Timestamp, period: Period) -> bool {
    let time = Offset::UTC.to_datetime(time);
    let is_midnight = time.time() == Time::midnight();
    match period {
        Period::Hour => time == time.date().at(time.hour(), 0, 0, 0),
        Period::Day => is_midnight,
        Period::Month => is_midnight && time.day() == 1,
        Period::Year => is_midnight && time.day_of_year() == 1,
    }
}
