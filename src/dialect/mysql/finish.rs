//! What follows a build or a load on MySQL: post-hooks, comments, the swap and grants.

use std::ops::Range;

use indexmap::IndexSet;

use super::MySql;
use super::hooks::{self, Timing};
use super::references::table_names;
use super::schedule::{Schedule, changes_rows, finishing_steps, is_call, timing};
use super::session::{Leftover, Session, applies};
use super::text::slot;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, standard};
use crate::ir::{LATER_RUN, Step, WorkTable};
use crate::sql::RelationKind;

/// Whether the step may give the table something that a later rebuild has to know as the project's.
fn may_add_traits(step: &Step) -> bool {
    match step {
        Step::Run(hook) => {
            hooks::timing(hook) != Timing::Transactional && !hook.starts_with_any("analyze")
        }
        Step::Grant(_) => true,
        _ => false,
    }
}

fn late_change(node: &str) -> Diagnostic {
    let message =
        format!("a post-hook of `{node}` changes its rows after one that commits them on mysql");
    Diagnostic::error(message).help(
        "put the UPDATE or DELETE before the hooks that run DDL, call a routine or read information_schema",
    )
}

impl Session<'_> {
    pub(super) fn has_post_hooks(&self) -> bool {
        self.steps[finishing_steps(self.steps)]
            .iter()
            .any(|step| matches!(step.item, Step::Run(_)))
    }

    /// Whether the script builds a table, in this unit or another.
    fn builds_table(&self) -> bool {
        let mut steps = self.out.plan.leaves();
        steps.any(|step| matches!(step, Step::Build(it) if it.kind == RelationKind::Table))
    }

    fn any_of(&self, positions: &[usize], test: impl Fn(&Step) -> bool) -> bool {
        positions.iter().any(|&at| test(self.steps[at].item))
    }

    /// Splits the steps where the calls of routines at their start end.
    fn split_after_calls<'p>(&self, positions: &'p [usize]) -> (&'p [usize], &'p [usize]) {
        let calls = positions
            .iter()
            .take_while(|&&at| is_call(self.steps[at].item));
        positions.split_at(calls.count())
    }

    /// Writes the [`finishing_steps`], with the swap among them.
    pub(super) fn finish(&mut self, range: Range<usize>) -> Result<()> {
        let plan = self.out.plan;
        let Some(schedule) = Schedule::of(self.steps, range, &plan.relation) else {
            return Err(late_change(&plan.name));
        };
        let is_rebuild = self.is_rebuild();

        self.before_swap(&schedule.before_swap)?;

        let (calls, others) = self.split_after_calls(&schedule.after_swap);
        self.call_before_swap(calls, others);
        self.swap();
        if calls.is_empty() {
            self.drop_lost_columns();
        }

        // A load has no old table, and a DROP would commit it.
        let needs_name = self.any_of(&schedule.after_swap, |it| timing(it) == Timing::NeedsName);
        if needs_name && is_rebuild {
            let old = self.work(Leftover::Table, WorkTable::Old);
            self.explain("The old table still holds the names of its triggers and foreign keys.");
            self.run(&[], &format!("drop table if exists {old}"));
        }

        self.after_swap(&schedule.after_swap)
    }

    /// Writes steps that work on the waiting build, and records what they give it.
    fn before_swap(&mut self, positions: &[usize]) -> Result<()> {
        self.refuse_views_in_hooks(positions);

        let records = self.builds_table() && self.any_of(positions, may_add_traits);
        if records {
            self.note_traits("@this_name");
        }

        let mut has_committed = false;
        for &at in positions {
            let step = self.steps[at].item;
            if has_committed && changes_rows(step, &self.out.plan.relation) {
                has_committed = false;
                if self.builds_table() {
                    self.uncommit_rows();
                }
            }
            has_committed |= timing(step) != Timing::Transactional;
            self.step(at)?;
        }

        if records {
            self.record_traits(&slot("@this"));
        }

        // Only now are the columns final, since a hook may have added or dropped one.
        if self.is_rebuild() && self.builds_table() && self.has_post_hooks() {
            self.refuse_lost_columns(WorkTable::New);
        }
        Ok(())
    }

    /// The record starts afresh after a REVOKE. What the config takes back is then not there
    /// before, and so counts as the project's when it is granted again.
    fn after_swap(&mut self, positions: &[usize]) -> Result<()> {
        let revoke = positions
            .iter()
            .position(|&at| matches!(self.steps[at].item, Step::Revoke));
        let Some(revoke) = revoke else {
            return self.recorded(positions);
        };

        self.recorded(&positions[..revoke])?;
        self.step(positions[revoke])?;
        self.recorded(&positions[revoke + 1..])
    }

    /// Writes the steps from `start` on, which follow the commit.
    pub(super) fn later_steps(&mut self, start: usize) -> Result<()> {
        let positions: Vec<usize> = (start..self.steps.len()).collect();
        self.recorded(&positions)
    }

    /// Writes steps that work on the model's own relation, and records what they give it.
    fn recorded(&mut self, positions: &[usize]) -> Result<()> {
        let view = self.recordable_view();
        let can_record = view.is_some() || self.builds_table();
        let records = can_record && self.any_of(positions, may_add_traits);
        if records {
            self.note_traits(&self.identifier_text());
        }

        // A routine may mask rows, so it runs before dropping a column commits them.
        let (calls, others) = self.split_after_calls(positions);
        self.call_after_swap(calls);
        self.drop_lost_columns();
        for &at in others {
            self.step(at)?;
        }

        if records {
            match view {
                Some(query) => self.record_on_view(query),
                None => self.record_traits(&self.out.target()),
            }
        }
        Ok(())
    }

    /// Drops the columns that `sync_all_columns` found, unless that is done.
    fn drop_lost_columns(&mut self) {
        if self.drops_columns {
            self.drops_columns = false;
            self.explain(
                "Drop the columns that the model no longer selects. This commits the load.",
            );
            self.out.sql("set @changes = @dropped");
            self.alter_target(&[LATER_RUN]);
        }
    }

    /// Takes the new table's rows back into the transaction, after DDL has committed them. If the
    /// hook that masks them then fails, no work table is left with the unmasked rows.
    fn uncommit_rows(&mut self) {
        self.explain("DDL has committed the new rows. Load them again, so that a failure leaves none behind.");
        let new = self.out.work(self.new_table());
        let held = self.work(Leftover::Temporary, WorkTable::Held);
        self.list_writable_columns();

        let columns = slot("@held");
        let statements = [
            format!("create temporary table {held} as select {columns} from {new}"),
            format!("delete from {new}"),
            "commit".to_owned(),
            format!("insert into {new} ({columns}) select * from {held}"),
            format!("drop temporary table {held}"),
        ];
        for statement in statements {
            self.run(&[], &statement);
        }
    }

    /// Before the swap, a view would show a hook the old rows.
    fn refuse_views_in_hooks(&mut self, positions: &[usize]) {
        let Some((when, _)) = self.waiting else {
            return;
        };
        let relation = &self.out.plan.relation;

        let mut names = IndexSet::new();
        for &at in positions {
            match self.steps[at].item {
                Step::Run(hook) => names.extend(table_names(&hook.sql)),
                Step::Fetch(fetch) => names.extend(table_names(&fetch.sql)),
                _ => {}
            }
        }
        names.retain(|name| *name != relation.schema && *name != relation.identifier);
        if names.is_empty() {
            return;
        }

        let names: Vec<String> = names.iter().map(|name| MySql.literal(name)).collect();
        let values = [
            ("names", &*standard::filled(names, ", ")),
            ("stored_target", &self.stored_target()),
        ];
        let views = self.out.text("views_in_hooks", &values);
        let start = format!("a post-hook would read the old {relation} through the view ");
        let message = [&*start, "; put it in after_commit()"];
        self.explain("Before the swap, a view would show a post-hook the old rows.");
        self.refuse_names(&applies(when), message, &views);
    }
}
