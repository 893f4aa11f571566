//! Each step for SQLite.

use super::hooks::{self, Hooks};
use super::transaction::Transaction;
use super::{Sqlite, TEMPLATES};
use crate::diagnostic::Result;
use crate::dialect::flat::{self, Layout, Writer, all_of};
use crate::dialect::{Dialect, Part, Script, standard};
use crate::ir::{self, BATCH, Condition, Guarded, Plan, SchemaChange, Step};
use crate::sql::RelationKind;
use crate::sql::scan::Scanner;

/// Writes the steps of one transaction.
pub(super) struct Steps<'a> {
    pub transaction: Transaction<'a>,
    hooks: Hooks,
    builds: bool,
    /// The table has been made, empty, if it was missing.
    pub made_early: bool,
    /// What was built in place of the stored relation.
    pub replaced: Option<RelationKind>,
    pub policy: SchemaChange,
    /// The columns of the last work table that was declared.
    declared: Vec<String>,
    /// The batch is a seed's rows, in the declared columns.
    pub loads_seed: bool,
}

fn test(condition: Condition) -> String {
    let operator = if condition.holds { "=" } else { "<>" };
    format!("(select kind {operator} 'table' from delsert_run)")
}

pub(super) fn write(
    plan: &Plan,
    builds: bool,
    steps: &[Guarded<Step>],
    script: &mut Script,
) -> Result<()> {
    let mut body = Script::default();
    if !builds && !ir::asks_stored(steps) && steps.iter().all(|step| changes_nothing(&step.item)) {
        write_test(plan, steps, &mut body)?;
    } else {
        write_change(plan, builds, steps, &mut body)?;
    }

    for part in &mut body.parts {
        if let Part::Text(text) | Part::Query(text) = part {
            defuse_terminators(text);
        }
    }
    script.append(body);
    Ok(())
}

fn changes_nothing(step: &Step) -> bool {
    match step {
        Step::Check { .. } | Step::Stage { .. } | Step::Drop(_) => true,
        Step::Run(sql) => hooks::fills_work_table(sql),
        _ => false,
    }
}

/// A test has nothing to commit, so it needs no count. Its rollback also ends whatever a failed script left open.
fn write_test(plan: &Plan, steps: &[Guarded<Step>], script: &mut Script) -> Result<()> {
    let mut out = Writer::new(&Sqlite, &TEMPLATES, Layout::Trailing, plan, script);
    out.sql("begin");
    for step in steps {
        match &step.item {
            Step::Check { query, .. } => {
                out.section("report", &[("query", query), ("when", "true")])
            }
            Step::Stage { table, query } => {
                let query = out.only(query)?;
                stage(&mut out, table, query);
            }
            Step::Run(sql) => out.sql(&out.conditional(sql, None)?),
            _ => {}
        }
    }
    out.sql("rollback");
    Ok(())
}

fn write_change(
    plan: &Plan,
    builds: bool,
    steps: &[Guarded<Step>],
    script: &mut Script,
) -> Result<()> {
    let mut writer = Steps {
        transaction: Transaction::begin(plan, script),
        hooks: Hooks::of(steps),
        builds,
        made_early: false,
        replaced: None,
        policy: SchemaChange::Ignore,
        declared: vec![],
        loads_seed: false,
    };
    let early = flat::early_build(steps);
    for (at, Guarded { when, item }) in steps.iter().enumerate() {
        if let Some((_, build)) = early.filter(|(first_use, _)| *first_use == at) {
            writer.make_empty(build)?;
        }
        writer.step(all_of(when, test).as_deref(), item)?;
    }

    let mut transaction = writer.transaction;
    if builds {
        for statement in transaction.out.session_cleanup(steps, "drop", |_| None) {
            transaction.out.sql(&statement);
        }
    }
    transaction.commit();
    Ok(())
}

/// The client takes a line that is only `/` or `go` for a semicolon.
fn defuse_terminators(sql: &mut String) {
    let is_suspect = |line: &str| {
        let line = line.trim_start();
        line.starts_with('/')
            || line
                .get(..2)
                .is_some_and(|word| word.eq_ignore_ascii_case("go"))
    };
    if !sql.lines().any(is_suspect) {
        return;
    }

    let mut defused = String::new();
    let mut copied = 0;
    for token in Scanner::new(sql, Sqlite.syntax()).flatten() {
        let starts_line = sql[..token.start]
            .trim_end_matches([' ', '\t'])
            .ends_with('\n');
        if starts_line && (token.text == "/" || token.is("go")) {
            defused.push_str(&sql[copied..token.start]);
            defused.push_str("/**/ ");
            copied = token.start;
        }
    }
    defused.push_str(&sql[copied..]);
    *sql = defused;
}

impl Steps<'_> {
    fn step(&mut self, condition: Option<&str>, step: &Step) -> Result<()> {
        let transaction = &mut self.transaction;
        match step {
            Step::Run(sql) => {
                let sql = transaction.out.conditional(sql, condition)?;
                self.hooks.run(transaction, &sql);
            }
            // A test's query must not see the columns of delsert_run, as it would inside a counted check.
            Step::Check { query, may_warn } if *may_warn || !self.builds => {
                let report = transaction.out.text(
                    "report",
                    &[("query", query), ("when", condition.unwrap_or("true"))],
                );
                hooks::read(transaction, &report);
            }
            Step::Check { query, .. } => transaction.check(condition, query),
            Step::Protect(message) => self.refuse_kind("table", message),
            Step::Build(build) => self.build(condition, build)?,
            Step::Stage { table, query } => {
                let query = limited(transaction.out.only(query)?, condition);
                transaction.stay_open();
                stage(&mut transaction.out, table, &query);
                // The load reads the batch, and so is its evidence.
                if table != BATCH {
                    transaction.require_table(&transaction.out.work(table));
                }
            }
            Step::Declare { table, columns } => {
                let elements = standard::table_elements(&Sqlite, columns, &[]);
                transaction.stay_open();
                transaction
                    .out
                    .sql(&format!("create temp table delsert_{table} ({elements})"));
                transaction.require_table(&transaction.out.work(table));
                self.declared = columns.iter().map(|(name, _)| name.clone()).collect();
            }
            Step::Fill { table, rows } => {
                transaction.fill(&transaction.out.work(table), rows);
                self.loads_seed = true;
            }
            Step::Reconcile(policy) => self.reconcile(condition, *policy),
            Step::Replace(load) => self.replace(condition, load, None),
            Step::Merge(load, updated) => self.merge(condition, load, updated)?,
            Step::ReplaceAll => self.replace_all(condition, &self.declared.clone()),
            Step::Append(columns) => self.append(columns.as_ref()),
            Step::Drop(table) => {
                transaction
                    .out
                    .sql(&format!("drop table {}", transaction.out.work(table)));
                if table == BATCH {
                    transaction.out.sql("drop table temp.delsert_fit");
                }
            }
            Step::CarryOver => self.carry_over(),
            Step::Commit => transaction.commit_and_begin(),
            Step::Revoke | Step::Grant(_) => return Err(transaction.out.lacks("`grants`")),
            Step::Comment(_) => return Err(transaction.out.lacks("`persist_docs`")),
            Step::Fetch(_) | Step::ReplaceWindow(_) | Step::Batches(..) => {
                return Err(transaction.out.lacks("a step that needs dynamic SQL"));
            }
        }
        Ok(())
    }

    /// Fails if the relation was of this kind when the script began.
    pub fn refuse_kind(&mut self, kind: &str, message: &str) {
        let query = format!(
            "select {} as message where kind = '{kind}'",
            Sqlite.literal(message)
        );
        self.transaction.check(None, &query);
    }
}

pub(super) fn stage(out: &mut Writer, table: &str, query: &str) {
    out.statement(
        "create temp table delsert_{{name}} as\n{{query}}",
        &[("name", table), ("query", query)],
    );
}

/// The query, which is not even evaluated unless the condition holds.
pub(super) fn limited(query: &str, condition: Option<&str>) -> String {
    match condition {
        Some(condition) => format!("select * from (\n{query}\n) limit iif({condition}, -1, 0)"),
        None => query.to_owned(),
    }
}
