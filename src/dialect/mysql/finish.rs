//! What follows a build or a load on MySQL: post-hooks, comments, the swap and grants, each as late as it commits.

use std::ops::Range;

use super::MySql;
use super::hooks::{self, Timing};
use super::steps::{Session, slot, with_values};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::flat::FlatStep;
use crate::dialect::{Dialect, standard};
use crate::ir::{self, Step, WorkTable};
use crate::sql::RelationKind;

/// The steps from the end of the build or load to the last one that belongs with it.
pub(super) fn finishing_steps(steps: &[FlatStep]) -> Range<usize> {
    let Some(carry_over) = steps
        .iter()
        .position(|step| matches!(step.item, Step::CarryOver))
    else {
        let loads = steps
            .iter()
            .any(|step| matches!(step.item, Step::Build(_) | Step::Stage { .. }));
        return if loads {
            steps.len()..steps.len()
        } else {
            0..0
        };
    };
    let last_load = steps[..carry_over]
        .iter()
        .rposition(|step| matches!(step.item, Step::Build(_) | Step::Drop(_)));
    let is_config = |step: &&FlatStep| matches!(step.item, Step::Grant(_) | Step::Comment(_));
    let config = steps[carry_over + 1..].iter().take_while(is_config).count();
    last_load.map_or(carry_over, |at| at + 1)..carry_over + 1 + config
}

fn timing(step: &Step) -> Timing {
    match step {
        Step::Run(statement) => hooks::timing(statement),
        Step::Fetch(fetch)
            if fetch
                .sql
                .tokens()
                .iter()
                .any(|it| it.is("information_schema")) =>
        {
            Timing::NeedsName
        }
        Step::Comment(_) => Timing::Postponable,
        Step::Revoke | Step::Grant(_) => Timing::Privilege,
        _ => Timing::Transactional,
    }
}

/// Whether the step may give the table something that a later rebuild has to know as the project's.
fn may_add_traits(step: &FlatStep) -> bool {
    let Step::Run(statement) = step.item else {
        return matches!(step.item, Step::Grant(_));
    };
    hooks::timing(statement) != Timing::Transactional && !statement.starts_with_any("analyze")
}

impl Session<'_> {
    pub(super) fn has_post_hooks(&self) -> bool {
        self.steps[finishing_steps(self.steps)]
            .iter()
            .any(|step| matches!(step.item, Step::Run(_)))
    }

    /// Whether the script builds a table, in this unit or another.
    fn builds_table(&self) -> bool {
        self.out
            .plan
            .leaves()
            .any(|step| matches!(step, Step::Build(it) if it.kind == RelationKind::Table))
    }

    /// Puts the steps in the order in which they run: those before the swap, and those after it.
    fn schedule(&self, range: Range<usize>) -> Result<(Vec<usize>, Vec<usize>)> {
        let mut before = vec![];
        let mut postponed = vec![];
        let mut after = vec![];
        let mut privileges = vec![];
        let mut has_committed = false;
        let loads = self
            .steps
            .iter()
            .any(|step| matches!(step.item, Step::Reconcile(_)));

        for at in range {
            let step = self.steps[at].item;
            if has_committed && self.changes_rows(at) {
                return Err(self.late_change());
            }

            let is_swapped = !after.is_empty();
            let placed = if is_swapped { &mut after } else { &mut before };
            match timing(step) {
                Timing::Transactional => placed.push(at),
                Timing::Postponable => postponed.push(at),
                Timing::Privilege => privileges.push(at),
                Timing::Commits => {
                    placed.append(&mut postponed);
                    placed.push(at);
                    has_committed |= loads;
                }
                Timing::NeedsName => {
                    // A routine may mask rows, so nothing may commit a load ahead of it.
                    if self.call_at(at).is_none() {
                        placed.append(&mut postponed);
                    }
                    after.push(at);
                    has_committed = true;
                }
            }
        }

        if after.is_empty() {
            &mut before
        } else {
            &mut after
        }
        .append(&mut postponed);
        after.append(&mut privileges);
        Ok((before, after))
    }

    fn changes_rows(&self, at: usize) -> bool {
        matches!(&self.steps[at].item, Step::Run(statement) if hooks::changes_rows_of(statement, &self.out.plan.relation))
    }

    /// If such a hook failed, the rows that it was to mask or remove would stay readable.
    fn late_change(&self) -> Diagnostic {
        let name = &self.out.plan.name;
        Diagnostic::error(format!("a post-hook of `{name}` changes its rows after one that commits them on mysql"))
            .help("put the UPDATE or DELETE before the hooks that run DDL, call a routine or read information_schema")
    }

    /// Sets `@held` to the columns of the new table that take a value.
    pub(super) fn list_stored_columns(&mut self) {
        let columns = self.columns_of(&self.out.work_table(WorkTable::New));
        let is_generated = self.out.text("is_generated", &[]);
        self.out.section(
            "stored_columns",
            &[("columns", &columns), ("is_generated", &is_generated)],
        );
    }

    /// Takes the new table's rows back into the transaction, after DDL has committed them.
    fn uncommit_rows(&mut self) {
        let fresh = self.out.work(WorkTable::New);
        let held = self.work("temporary table", WorkTable::Held);
        self.list_stored_columns();

        let names = slot("@held");
        let statements = [
            format!("create temporary table {held} as select {names} from {fresh}"),
            format!("delete from {fresh}"),
            "commit".to_owned(),
            format!("insert into {fresh} ({names}) select * from {held}"),
            format!("drop temporary table {held}"),
        ];
        for statement in statements {
            self.execute(&[], "", &with_values(&statement, &["@held"]));
        }
    }

    pub(super) fn finish(&mut self, range: Range<usize>) -> Result<()> {
        let (before, after) = self.schedule(range)?;
        let steps = self.steps;
        let waiting = self.waiting;

        self.refuse_views_in_hooks(&before);
        let records = self.builds_table() && before.iter().any(|&at| may_add_traits(&steps[at]));
        if records {
            self.note_traits("@this_name");
        }
        let mut has_committed = false;
        for &at in &before {
            if self.changes_rows(at) && std::mem::take(&mut has_committed) && self.builds_table() {
                self.uncommit_rows();
            }
            has_committed |= timing(steps[at].item) != Timing::Transactional;
            self.step(at)?;
        }
        if records {
            self.record_traits("@this");
        }

        let is_rebuild = waiting.is_some_and(|(when, _)| when.is_empty());
        if is_rebuild && self.builds_table() && self.has_post_hooks() {
            self.find_lost_columns(&self.out.work_table(WorkTable::New));
            self.refuse_broken_views(&[]);
        }

        let calls = after
            .iter()
            .take_while(|&&at| self.call_at(at).is_some())
            .count();
        self.call_before_swap(&after[..calls], &after[calls..]);
        self.swap();
        if self.drops_columns && calls == 0 {
            self.drop_columns();
        }

        let needs_name = after
            .iter()
            .any(|&at| timing(steps[at].item) == Timing::NeedsName);
        if needs_name && is_rebuild {
            // The old table still holds the names of its triggers and foreign keys. A load has no old table,
            // and a DROP would commit it.
            let old = self.work("table", WorkTable::Old);
            self.run(&[], &format!("drop table if exists {old}"));
        }

        // What the config takes back is not there before, so it counts as the project's when it is granted again.
        let revoke = after
            .iter()
            .position(|&at| matches!(steps[at].item, Step::Revoke));
        let Some(revoke) = revoke else {
            return self.recorded(&after);
        };
        self.recorded(&after[..revoke])?;
        self.step(after[revoke])?;
        self.recorded(&after[revoke + 1..])
    }

    fn drop_columns(&mut self) {
        self.drops_columns = false;
        self.out.sql("set @changes = @dropped");
        self.alter_target(&[ir::LATER_RUN]);
    }

    /// The steps from `start` on, which follow the commit.
    pub(super) fn later_steps(&mut self, start: usize) -> Result<()> {
        self.recorded(&Vec::from_iter(start..self.steps.len()))
    }

    /// Writes steps that work on the model's own table, and records what they give it.
    fn recorded(&mut self, positions: &[usize]) -> Result<()> {
        let view = self.recordable_view();
        let adds_traits = positions.iter().any(|&at| may_add_traits(&self.steps[at]));
        let records = adds_traits && (view.is_some() || self.builds_table());
        if records {
            self.note_traits(&MySql.literal(&self.out.plan.relation.identifier));
        }

        // A routine may mask rows, so it runs before dropping a column commits them.
        let calls = positions
            .iter()
            .take_while(|&&at| self.call_at(at).is_some())
            .count();
        self.call_after_swap(&positions[..calls]);
        if self.drops_columns {
            self.drop_columns();
        }
        for &at in &positions[calls..] {
            self.step(at)?;
        }

        match view {
            _ if !records => {}
            Some(query) => self.record_on_view(query),
            None => self.record_traits(&self.target_text()),
        }
        Ok(())
    }

    /// Before the swap, a view would show a hook the old rows.
    fn refuse_views_in_hooks(&mut self, positions: &[usize]) {
        let Some((when, _)) = self.waiting else {
            return;
        };
        let relation = &self.out.plan.relation;

        let mut names = indexmap::IndexSet::new();
        for &at in positions {
            match &self.steps[at].item {
                Step::Run(statement) => names.extend(hooks::table_names(&statement.sql)),
                Step::Fetch(fetch) => names.extend(hooks::table_names(&fetch.sql)),
                _ => {}
            }
        }
        names.retain(|name| ![&relation.schema, &relation.identifier].contains(&name));
        if names.is_empty() {
            return;
        }

        let names: Vec<String> = names.iter().map(|name| MySql.literal(name)).collect();
        let values = [
            ("names", &*names.join(", ")),
            ("target_text", &self.target_text()),
        ];
        let query = self.out.text("views_in_hooks", &values);
        let start = format!("a post-hook would read the old {relation} through the view ");
        self.check(
            when,
            "",
            &standard::names_found(&MySql, [&start, "; put it in after_commit()"], &query),
        );
    }
}
