//! Writes each step of a plan for SQLite.

use std::ptr;

use super::hooks::{self, Hooks};
use super::transaction::{Transaction, only_if, stage};
use super::{Sqlite, TEMPLATES, client, first_build};
use crate::diagnostic::Result;
use crate::dialect::flat::{self, Layout, SHOWING_FAILURES, Writer, purpose_of};
use crate::dialect::{Dialect, Part, Script, standard};
use crate::ir::{
    self, Check, ColumnDefinition, Condition, History, Plan, Query, SchemaChange, Step, WorkTable,
};
use crate::sql::RelationKind;

/// Writes the steps of one transaction, and holds what one step has to know of those before it.
pub(super) struct Steps<'a> {
    pub transaction: Transaction<'a>,
    hooks: Hooks,
    builds: bool,
    /// The table has been made, empty, if it was missing.
    pub made_early: bool,
    /// What was built in place of the stored relation.
    pub replaced: Option<RelationKind>,
    /// A first build only makes the table, and the load that follows gives it its rows.
    pub builds_by_load: bool,
    /// A table that was missing when the script began is sure to have the batch's columns.
    pub starts_like_batch: bool,
    pub policy: SchemaChange,
    /// The columns of the last work table that was declared.
    pub declared: Vec<String>,
    /// The batch is a seed's rows, in the declared columns.
    pub loads_seed: bool,
}

/// Writes one atomic unit.
pub(super) fn write(plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
    hooks::set_temp_store_first(steps, script);

    let mut body = Script::default();
    if !builds && is_plain_test(plan, steps) {
        write_test(plan, steps, &mut body)?;
    } else {
        write_change(plan, builds, steps, &mut body)?;
    }

    for part in &mut body.parts {
        if let Part::Text(text) | Part::Query(text) = part {
            client::defuse_terminators(text);
        }
    }
    script.append(body);
    Ok(())
}

/// Whether the steps change nothing, and a rollback can drop any work tables that they make. It
/// cannot where it would take a kept verdict along.
fn is_plain_test(plan: &Plan, steps: &[Step]) -> bool {
    let only_reads = |step: &Step| matches!(step, Step::Check(_) | Step::ShowFailures(..));
    let can_clean_up = steps.iter().all(only_reads) || !plan.report.keeps_verdict;
    can_clean_up && !ir::asks_stored(steps) && steps.iter().all(Step::changes_nothing)
}

/// A test has nothing to commit, so it needs no count. Its rollback drops its work tables, and also
/// ends whatever a failed script left open.
fn write_test(plan: &Plan, steps: &[Step], script: &mut Script) -> Result<()> {
    let mut out = Writer::new(&Sqlite, &TEMPLATES, Layout::Trailing, plan, script);
    let [begin, roll_back] = if plan.is_dry_run {
        ["savepoint delsert_test", "rollback to delsert_test"]
    } else {
        ["begin", "rollback"]
    };

    // A rollback would take a kept verdict along.
    let rolls_back = !plan.report.keeps_verdict;
    if rolls_back {
        out.sql(begin);
    }

    for step in steps {
        match step {
            Step::Check(check) => {
                let query = out.fixed_query(&out.standard.check(check))?;
                out.note(purpose_of(check));
                let values = [("query", query.as_str()), ("narrowed", "")];
                if is_kept(plan, check) {
                    out.section("keep_verdict", &values);
                } else {
                    out.section("report", &values);
                }
            }
            Step::ShowFailures(test, limit) => {
                let rows = out.fixed_query(&out.standard.failing_rows(test, *limit))?;
                out.note(SHOWING_FAILURES);
                out.sql(&rows);
            }
            Step::Stage { table, query } => {
                let query = out.only(query)?;
                out.note(content_of(*table));
                stage(&mut out, *table, &query);
            }
            Step::InsertRow { table, cells } => out.sql(&out.standard.insert_row(*table, cells)),
            _ => {}
        }
    }

    if rolls_back {
        out.sql(roll_back);
    }
    out.finish()
}

/// The comment on the step that makes a work table.
fn content_of(table: WorkTable) -> &'static str {
    flat::content_of(table).unwrap_or("Stage rows for the steps that follow.")
}

/// Whether the check's verdict is left for the runner to report.
fn is_kept(plan: &Plan, check: &Check) -> bool {
    plan.report.keeps_verdict && matches!(check, Check::Test(_))
}

/// Raises the failure, or gives the warning, that a data test has kept.
pub(super) fn report_kept_verdict(plan: &Plan, script: &mut Script) -> Result<()> {
    let mut out = Writer::new(&Sqlite, &TEMPLATES, Layout::Trailing, plan, script);
    if plan.report.is_recorded {
        out.section("record_failure", &[]);
    }
    let kept = "select * from delsert_verdict";
    out.section("report", &[("query", kept), ("narrowed", "")]);
    out.finish()
}

fn write_change(plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
    let as_load = first_build::as_load(steps);
    let builds_by_load = as_load.is_some();
    let flat_steps = as_load.unwrap_or_else(|| flat::flatten(steps));
    let early_build = flat::early_build(&flat_steps);
    let mut writer = Steps {
        transaction: Transaction::begin(plan, script),
        hooks: Hooks::of(steps),
        builds,
        made_early: false,
        replaced: None,
        builds_by_load,
        starts_like_batch: builds_by_load && !first_build::follows_a_hook(&flat_steps),
        policy: SchemaChange::Ignore,
        declared: vec![],
        loads_seed: false,
    };

    for (at, step) in flat_steps.iter().enumerate() {
        if let Some((first_use, build)) = early_build
            && first_use == at
        {
            writer.make_empty(build)?;
        }
        let condition = flat::all_of(&step.when, test);
        writer.step(condition.as_deref(), step.item)?;
    }

    let mut transaction = writer.transaction;
    if builds {
        for statement in transaction
            .out
            .session_cleanup(&flat_steps, "drop", |_| vec![])
        {
            transaction.out.sql(&statement);
        }
    }
    let is_last = plan
        .units
        .last()
        .is_some_and(|unit| ptr::eq(unit.steps(), steps));
    if plan.report.is_recorded && is_last && !plan.report.keeps_verdict {
        transaction.record_success();
    }
    transaction.commit()
}

/// The condition as SQL. A script fetches no values, so all it can ask is whether the table was
/// there.
fn test(condition: Condition) -> String {
    let operator = if condition.holds { "is" } else { "is not" };
    format!("(select kind {operator} 'table' from delsert_run)")
}

impl Steps<'_> {
    /// Writes a step so that it does nothing unless the condition holds.
    fn step(&mut self, condition: Option<&str>, step: &Step) -> Result<()> {
        let transaction = &mut self.transaction;
        match step {
            Step::Run(statement) => {
                let statement = transaction.out.conditional(statement, condition)?;
                transaction.explain("Run a statement of a hook or a macro.");
                self.hooks.run(transaction, &statement)?;
            }
            Step::Check(check) => self.check(condition, check)?,
            Step::ShowFailures(test, limit) => {
                let out = &transaction.out;
                let rows = out.fixed_query(&out.standard.failing_rows(test, *limit))?;
                transaction.explain(SHOWING_FAILURES);
                transaction.show(&limited(&rows, condition));
            }
            Step::Say { line, .. } => {
                let line = Sqlite.literal(&transaction.out.fixed_query(line)?);
                transaction.explain(flat::SAYING);
                transaction.show(&format!("select {line} as message{}", only_if(condition)));
            }
            Step::Protect(message) => {
                transaction.explain("Stop if it is a table that may not be replaced.");
                let failure = standard::failure(&Sqlite, message);
                transaction.check(Some("kind = 'table'"), &failure);
            }
            Step::Build(build) => self.build(condition, build)?,
            Step::CarryOver => self.carry_over(),
            Step::Commit => transaction.commit_and_begin(),

            Step::Stage { table, query } => self.stage(condition, *table, query)?,
            Step::Declare { table, columns } => self.declare(*table, columns),
            Step::Fill { table, rows } => {
                transaction.fill(&transaction.out.work(*table), rows);
                self.loads_seed = true;
            }
            Step::InsertRow { table, cells } => {
                let insert = transaction.out.standard.insert_row(*table, cells);
                transaction.change_watched("insert", &transaction.out.work(*table), &insert);
            }
            Step::Drop(table) => self.drop_work_table(*table),

            Step::Reconcile(policy) => self.reconcile(condition, *policy),
            Step::Replace(load) => self.replace(condition, load, None),
            Step::Merge(load, updated) => self.merge(condition, load, updated)?,
            Step::ReplaceAll => self.replace_all(condition),
            Step::Append(columns) => self.append(columns.as_ref()),
            Step::CloseVersions(history) => self.close_versions(condition, history)?,

            // A flat list has none.
            Step::If { .. } => {}
            // The compile refuses the features that need these before it makes a plan.
            Step::Revoke
            | Step::Grant(_)
            | Step::Comment(_)
            | Step::MakeSchema(_)
            | Step::Define(_)
            | Step::Fetch(_)
            | Step::Results(_)
            | Step::ReplaceWindow(_)
            | Step::Batches(..) => {
                return Err(transaction.out.lacks("a step that needs dynamic SQL"));
            }
        }
        Ok(())
    }

    fn check(&mut self, condition: Option<&str>, check: &Check) -> Result<()> {
        self.transaction.explain(purpose_of(check));
        let out = &self.transaction.out;
        let query = out.fixed_query(&out.standard.check(check))?;

        if is_kept(out.plan, check) {
            let narrowed = only_if(condition);
            let keep = out.text(
                "keep_verdict",
                &[("query", &query), ("narrowed", &narrowed)],
            );
            self.transaction.run_without_evidence("", &keep);
            return Ok(());
        }

        // Inside a counted check, a test's query would see the columns of delsert_run.
        if check.may_warn() || !self.builds || matches!(check, Check::Gate { .. }) {
            let narrowed = only_if(condition);
            let report = out.text("report", &[("query", &query), ("narrowed", &narrowed)]);
            self.transaction.show(&report);
        } else {
            self.transaction.check(condition, &query);
        }
        Ok(())
    }

    fn stage(&mut self, condition: Option<&str>, table: WorkTable, query: &Query) -> Result<()> {
        let transaction = &mut self.transaction;
        transaction.explain(content_of(table));
        let query = limited(&transaction.out.only(query)?, condition);
        transaction.stage(table, &query);

        // The load reads the batch, and so is its evidence.
        if table != WorkTable::Batch {
            transaction.require_table(&transaction.out.work(table));
        }
        Ok(())
    }

    fn declare(&mut self, table: WorkTable, columns: &[ColumnDefinition]) {
        let transaction = &mut self.transaction;
        transaction.explain(content_of(table));
        let elements = standard::table_elements(&Sqlite, columns, &[]);
        transaction.run(&format!("create temp table delsert_{table} ({elements})"));
        transaction.require_table(&transaction.out.work(table));

        self.declared = columns.iter().map(|column| column.name.clone()).collect();
    }

    fn drop_work_table(&mut self, table: WorkTable) {
        let transaction = &mut self.transaction;
        transaction.drop_table(&transaction.out.work(table));
        if table == WorkTable::Batch {
            transaction.drop_table(&transaction.out.work(WorkTable::Fit));
        }
    }

    fn close_versions(&mut self, condition: Option<&str>, history: &History) -> Result<()> {
        let transaction = &mut self.transaction;
        transaction.explain(
            "Close the versions that have ended, and keep only the new ones in the batch.",
        );
        for change in transaction.out.standard.close_versions(history, condition) {
            let sql = transaction.out.fixed(&change.sql)?;
            transaction.change_watched(change.verb, &change.table, &sql);
        }
        Ok(())
    }
}

/// The query, which is not even evaluated unless the condition holds. A negative LIMIT is no limit.
/// <https://www.sqlite.org/lang_select.html#the_limit_clause>
pub(super) fn limited(query: &str, condition: Option<&str>) -> String {
    match condition {
        Some(condition) => format!("select * from (\n{query}\n) limit iif({condition}, -1, 0)"),
        None => query.to_owned(),
    }
}
