//! Each step for SQLite.

use super::hooks::{self, Hooks};
use super::transaction::Transaction;
use super::{Sqlite, TEMPLATES};
use crate::diagnostic::Result;
use crate::dialect::flat::{self, Layout, Writer, all_of};
use crate::dialect::{Dialect, Part, Script, standard};
use crate::ir::{self, Check, Condition, Guarded, Plan, SchemaChange, Step, WorkTable};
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

pub(super) fn write(plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
    let mut body = Script::default();
    if !builds && !ir::asks_stored(steps) && steps.iter().all(changes_nothing) {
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
    matches!(
        step,
        Step::Check(_) | Step::Stage { .. } | Step::InsertRow { .. } | Step::Drop(_)
    )
}

/// A test has nothing to commit, so it needs no count. Its rollback also ends whatever a failed script left open.
fn write_test(plan: &Plan, steps: &[Step], script: &mut Script) -> Result<()> {
    let mut out = Writer::new(&Sqlite, &TEMPLATES, Layout::Trailing, plan, script);
    out.sql("begin");
    for step in steps {
        match step {
            Step::Check(check) => {
                let query = out.fixed_query(&out.standard.check(check))?;
                out.section("report", &[("query", &query), ("when", "true")]);
            }
            Step::Stage { table, query } => {
                let query = out.only(query)?;
                stage(&mut out, *table, &query);
            }
            Step::InsertRow { table, cells } => out.sql(&out.standard.insert_row(*table, cells)),
            _ => {}
        }
    }
    out.sql("rollback");
    out.finish()
}

fn write_change(plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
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
    let steps = flat::flatten(steps);
    let early = flat::early_build(&steps);
    for (at, Guarded { when, item }) in steps.iter().enumerate() {
        if let Some((_, build)) = early.filter(|(first_use, _)| *first_use == at) {
            writer.make_empty(build)?;
        }
        writer.step(all_of(when, test).as_deref(), item)?;
    }

    let mut transaction = writer.transaction;
    if builds {
        for statement in transaction.out.session_cleanup(&steps, "drop", |_| None) {
            transaction.out.sql(&statement);
        }
    }
    transaction.commit()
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
            Step::Run(statement) => {
                let statement = transaction.out.conditional(statement, condition)?;
                self.hooks.run(transaction, &statement);
            }
            Step::InsertRow { table, cells } => {
                let insert = transaction.out.standard.insert_row(*table, cells);
                transaction.change_watched("insert", &transaction.out.work(*table), &insert);
            }
            Step::CloseVersions(history) => {
                for change in transaction.out.standard.close_versions(history, condition) {
                    let sql = transaction.out.fixed(&change.sql)?;
                    transaction.change_watched(change.verb, &change.table, &sql);
                }
            }
            Step::Check(check) => self.check(condition, check)?,
            // A flat list has none.
            Step::If { .. } => {}
            Step::Protect(message) => self.refuse_kind("table", message),
            Step::Build(build) => self.build(condition, build)?,
            Step::Stage { table, query } => {
                let query = limited(&transaction.out.only(query)?, condition);
                transaction.stay_open();
                stage(&mut transaction.out, *table, &query);
                // The load reads the batch, and so is its evidence.
                if *table != WorkTable::Batch {
                    transaction.require_table(&transaction.out.work(*table));
                }
            }
            Step::Declare { table, columns } => {
                let elements = standard::table_elements(&Sqlite, columns, &[]);
                transaction.stay_open();
                transaction
                    .out
                    .sql(&format!("create temp table delsert_{table} ({elements})"));
                transaction.require_table(&transaction.out.work(*table));
                self.declared = columns.iter().map(|column| column.name.clone()).collect();
            }
            Step::Fill { table, rows } => {
                transaction.fill(&transaction.out.work(*table), rows);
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
                    .sql(&format!("drop table {}", transaction.out.work(*table)));
                if *table == WorkTable::Batch {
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

    fn check(&mut self, condition: Option<&str>, check: &Check) -> Result<()> {
        let transaction = &mut self.transaction;
        let query = transaction
            .out
            .fixed_query(&transaction.out.standard.check(check))?;

        // A test's query must not see the columns of delsert_run, as it would inside a counted check.
        if check.may_warn() || !self.builds {
            let report = transaction.out.text(
                "report",
                &[("query", &query), ("when", condition.unwrap_or("true"))],
            );
            hooks::read(transaction, &report);
        } else {
            transaction.check(condition, &query);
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

pub(super) fn stage(out: &mut Writer, table: WorkTable, query: &str) {
    out.statement(
        "create temp table delsert_{{name}} as\n{{query}}",
        &[("name", &table.to_string()), ("query", query)],
    );
}

/// The query, which is not even evaluated unless the condition holds.
pub(super) fn limited(query: &str, condition: Option<&str>) -> String {
    match condition {
        Some(condition) => format!("select * from (\n{query}\n) limit iif({condition}, -1, 0)"),
        None => query.to_owned(),
    }
}
