//! Each step for DuckDB. The longer ones are in the files beside this one.

use super::transaction::Transaction;
use super::values::test;
use super::{DuckDb, text};
use crate::diagnostic::Result;
use crate::dialect::flat::{self, all_of};
use crate::dialect::standard;
use crate::ir::{Check, ColumnDefinition, Condition, History, LATER_RUN, Query, Step, WorkTable};

/// A check that finds nothing, in place of one whose conditions do not hold.
const PASSING_CHECK: &str = "select 0 as failed, '' as message limit 0";

impl<'a> Transaction<'a> {
    pub fn steps(&mut self, steps: &'a [Step]) -> Result<()> {
        let steps = flat::flatten(steps);
        let early_build = flat::early_build(&steps);

        for (at, step) in steps.iter().enumerate() {
            if let Some((first_use, build)) = early_build
                && first_use == at
            {
                self.make_empty(build)?;
            }
            self.step(&step.when, step.item)?;
        }
        Ok(())
    }

    pub fn step(&mut self, when: &[Condition], step: &'a Step) -> Result<()> {
        if let Some(batches) = &mut self.batches {
            batches.makes_table = matches!(step, Step::Build(_));
        }

        match step {
            Step::Batches(window, steps) => self.in_batches(window, steps)?,
            Step::Run(statement) => self.run(when, statement)?,
            Step::Fetch(fetch) => self.fetch(when, fetch),
            Step::Check(check) => self.check(when, check),
            Step::Protect(message) => {
                self.refuse(&[LATER_RUN], &standard::failure(&DuckDb, message));
            }

            Step::Build(build) => self.build(when, build)?,
            Step::Stage { table, query } => self.stage(when, *table, query),
            Step::Declare { table, columns } => self.declare(*table, columns),
            Step::Fill { table, rows } => {
                let head = format!("insert into {} values", self.out.work(*table));
                self.out.rows(rows, &head, "");
            }
            Step::InsertRow { table, cells } => {
                self.execute(&self.out.standard.insert_row(*table, cells));
            }
            Step::Drop(table) => self.drop_work_table(*table),

            Step::Reconcile(policy) => self.reconcile(when, *policy),
            Step::Replace(load) => self.replace(when, load),
            Step::Merge(load, updated) => self.merge(when, load, updated),
            Step::ReplaceWindow(range) => self.replace_window(when, range),
            Step::ReplaceAll => self.replace_all(when),
            Step::Append(_) => self.append(when),
            Step::CloseVersions(history) => self.close_versions(when, history)?,

            Step::Comment(comments) => self.out.comment(comments),
            Step::Commit => self.commit_early(),
            // Carrying over waits for the comments, which come later. A flat list has no `If`.
            Step::CarryOver | Step::If { .. } => {}
            Step::Revoke | Step::Grant(_) => return Err(self.out.lacks("`grants`")),
        }
        Ok(())
    }

    /// A check of the plan's, which may read what is there only when its conditions hold.
    fn check(&mut self, when: &[Condition], check: &Check) {
        let sql = self.out.standard.check(check);
        if !check.may_warn() {
            let query = self.chosen_once(when, sql, PASSING_CHECK);
            self.refuse(&[], &query);
            return;
        }

        let can_prepare = !text::has_open_pivot(&sql);
        let query = format!("\n{}\n", self.chosen_once(when, sql, PASSING_CHECK));
        let report = self.out.text("report", &[("query", &query)]);
        if can_prepare {
            self.execute(&report);
        } else {
            self.out.sql(&report);
        }
    }

    fn stage(&mut self, when: &[Condition], table: WorkTable, query: &Query) {
        // The model's query for one kind of run may read what the other kind does not have.
        let is_ours = matches!(table, WorkTable::Matched | WorkTable::Gone);
        let query = if is_ours || self.shares_query {
            self.chosen(when, query, None)
        } else {
            self.chosen(when, query, Some(&self.no_rows()))
        };

        self.make_work_table(table, &query);
        if self.is_snapshot && table == WorkTable::Batch {
            self.conform_versions();
        }
    }

    pub fn make_work_table(&mut self, table: WorkTable, query: &str) {
        let name = table.to_string();
        self.out
            .section("stage", &[("name", &name), ("query", query)]);
    }

    fn declare(&mut self, table: WorkTable, columns: &'a [ColumnDefinition]) {
        if table == WorkTable::Contract {
            self.declared = columns;
        }

        let elements = standard::table_elements(&DuckDb, columns, &[]);
        self.out
            .sql(&format!("create temp table delsert_{table} ({elements})"));
    }

    fn drop_work_table(&mut self, table: WorkTable) {
        if table == WorkTable::Batch {
            self.out.sql("drop view if exists temp.delsert_load");
        }
        let name = self.out.work(table);
        self.out.sql(&format!("drop table {name}"));
    }

    fn close_versions(&mut self, when: &[Condition], history: &History) -> Result<()> {
        let guard = all_of(when, test);
        for change in self.out.standard.close_versions(history, guard.as_deref()) {
            self.execute(&self.out.fixed(&change.sql)?);
        }
        Ok(())
    }
}
