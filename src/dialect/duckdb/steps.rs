//! Each step for DuckDB. The longer ones are in the files beside this one.

use super::transaction::Transaction;
use super::values::test;
use super::{DuckDb, TEMPLATES, text};
use crate::diagnostic::Result;
use crate::dialect::flat::{self, Layout, Writer, all_of};
use crate::dialect::{Part, Script, standard};
use crate::ir::{
    Check, ColumnDefinition, Condition, History, LATER_RUN, Plan, Query, Step, WorkTable,
};

/// Checks that find nothing, in place of one whose conditions do not hold.
pub(super) const PASSING_CHECK: &str = "select null limit 0";
const PASSING_TEST: &str = "select 0 as failed, '' as message limit 0";

/// Raises the failure, or gives the warning, that a data test has kept.
pub(super) fn report_kept_verdict(plan: &Plan, script: &mut Script) -> Result<()> {
    let mut out = Writer::new(&DuckDb, &TEMPLATES, Layout::Trailing, plan, script);
    if plan.report.is_recorded {
        out.section("record_failure", &[]);
    }
    let kept = out.text("kept_verdict", &[]);
    out.section("report", &[("query", &kept)]);
    out.section("count_warning", &[]);
    out.finish()
}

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
        if matches!(step, Step::Stage { .. }) {
            self.name_model();
        }
        if let Some(note) = flat::note_on(step) {
            self.out.note(note);
        }

        match step {
            Step::Batches(window, steps) => self.in_batches(window, steps)?,
            Step::Run(statement) => self.run(when, statement)?,
            // Only an engine that reads `results` gets this.
            Step::Results(_) => {}
            Step::Say { line, .. } => self.say(when, line),
            Step::Fetch(fetch) => self.fetch(when, fetch),
            Step::Check(check) => self.check(when, check),
            Step::ShowFailures(test, limit) => {
                let rows = self.out.standard.failing_rows(test, *limit);
                let query = self.chosen_once(when, rows, PASSING_CHECK);
                self.out.sql(&query);
            }
            Step::Protect(message) => {
                let failure = standard::failure(&DuckDb, message);
                self.refuse(&format!("{failure}\nwhere {}", test(LATER_RUN)));
            }

            Step::MakeSchema(relation) => self.out.sql(&standard::make_schema(&DuckDb, relation)),
            Step::Build(build) => self.build(when, build)?,
            Step::Stage { table, query } => self.stage(when, *table, query),
            Step::Declare { table, columns } => self.declare(*table, columns),
            Step::Fill { table, rows } => self.insert_rows(&self.out.work(*table), rows),
            Step::InsertRow { table, cells } => {
                self.execute(&self.out.standard.insert_row(*table, cells));
            }
            Step::Drop(table) => self.drop_work_table(*table),

            Step::Reconcile(policy) => self.reconcile(when, *policy),
            Step::Replace(load) => self.replace(load),
            Step::Merge(load, updated) if load.clauses.is_empty() => self.merge(load, updated),
            Step::Merge(load, updated) => self.merge_by_clauses(load, updated),
            Step::ReplaceWindow(range) => self.replace_window(when, range),
            Step::ReplaceAll => self.replace_all(when),
            Step::Append(_) => self.insert_batch(when),
            Step::CloseVersions(history) => self.close_versions(when, history)?,

            Step::Comment(comments) => self.out.comment(comments),
            Step::Commit => self.commit_early(),
            // Carrying over waits for the comments, which come later. A flat list has no `If`.
            Step::CarryOver | Step::If { .. } => {}
            Step::Define(_) => return Err(self.out.lacks("SQL functions")),
            Step::Revoke | Step::Grant(_) => return Err(self.out.lacks("`grants`")),
        }
        Ok(())
    }

    /// A data test with nothing around it changes nothing, so it is one query and no transaction.
    /// False if the steps are anything else.
    pub fn write_lone_test(&mut self, steps: &[Step]) -> bool {
        let plan = self.out.plan;
        let [step @ Step::Check(check @ Check::Test { .. })] = steps else {
            return false;
        };
        if plan.units.len() > 1 || !plan.session.is_empty() {
            return false;
        }
        let Some(query) = self.out.standard.check(check).fixed() else {
            return false;
        };

        self.out.note(flat::note_on(step).unwrap_or_default());
        let verdict = if plan.report.keeps_verdict {
            self.out.text("keep_verdict", &[("query", &query)])
        } else {
            self.verdict(check, &query)
        };
        self.out.script.parts.push(Part::Query(verdict));
        self.out.script.push(";\n");
        true
    }

    /// A query that raises the failure of a data test, or gives its warning.
    fn verdict(&self, test: &Check, query: &str) -> String {
        if test.may_warn() {
            self.out.text("report", &[("query", query)])
        } else {
            self.out.text("raise", &[("query", query)])
        }
    }

    /// A check of the plan's, which may read what is there only when its conditions hold.
    fn check(&mut self, when: &[Condition], check: &Check) {
        let sql = self.out.standard.check(check);
        if !matches!(check, Check::Test { .. }) {
            let query = self.chosen_once(when, sql, PASSING_CHECK);
            self.refuse(&query);
            return;
        }

        let can_prepare = !text::has_open_pivot(&sql);
        let query = self.chosen_once(when, sql, PASSING_TEST);
        if self.out.plan.report.keeps_verdict {
            self.out.section("keep_verdict", &[("query", &query)]);
            return;
        }

        let verdict = self.verdict(check, &query);
        if !check.may_warn() {
            self.refuse(&verdict);
        } else if can_prepare {
            self.execute(&verdict);
        } else {
            self.out.sql(&verdict);
        }
    }

    fn stage(&mut self, when: &[Condition], table: WorkTable, query: &Query) {
        // The model's query for one kind of run may read what the other kind does not have.
        let is_ours = matches!(table, WorkTable::Matched | WorkTable::Gone);
        let query = if is_ours || self.shares_query || self.model.is_some() {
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
        self.create_from("stage", query, &[("name", &name)]);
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
        // A model's contract is checked in each branch, with the same two names.
        if matches!(table, WorkTable::Shape | WorkTable::Contract) {
            self.out.sql(&format!("drop table temp.delsert_{table}"));
        } else {
            self.drop_later(&format!("table temp.delsert_{table}"));
        }
    }

    fn close_versions(&mut self, when: &[Condition], history: &History) -> Result<()> {
        let guard = all_of(when, test);
        for change in self.out.standard.close_versions(history, guard.as_deref()) {
            self.execute(&self.out.fixed(&change.sql)?);
        }
        Ok(())
    }
}
