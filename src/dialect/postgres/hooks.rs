//! The project's own statements, run so that the relation's record tells what they gave it from
//! what others did.
//!
//! The routine `run_and_record` finds that out by looking at the relation before and after.

use super::block::Block;
use super::routines::Name;
use super::unit::write_own;
use super::values::{Quote, array};
use super::{Postgres, hook_words, local_name, session};
use crate::dialect::{Dialect, Script};
use crate::ir::{Plan, Sql, Statement};

impl Block<'_> {
    /// Runs a single statement, or several that [are watched as one](hook_words::are_watched_as_one).
    pub fn run(&mut self, statements: &[&Statement]) {
        let mut sql = Sql::default();
        for (at, statement) in statements.iter().enumerate() {
            if at > 0 {
                sql = sql.then(";\n");
            }
            sql = sql.then(&statement.sql);
        }

        let dropped = hook_words::dropped_names(statements);
        if !dropped.is_empty() && self.declares("kept") {
            self.assign(
                "kept",
                Name::RestoreBeforeDrop,
                &["target", "kept", &array(&dropped)],
            );
        }

        let gives_nothing = statements.iter().all(|it| hook_words::gives_only_rows(it));
        if gives_nothing || !self.plan.builds() {
            self.execute_sql(&sql);
            return;
        }

        self.start_recorded(&sql);
        if statements.iter().any(|it| hook_words::may_grant(it)) {
            self.start_argument("grants => true");
        }
        if let Some(other) = self.other_receiver(statements) {
            self.start_argument(&format!("receiver => {}", Postgres.literal(&other)));
        }
        self.end_call();
    }

    /// Runs a GRANT of the `grants` config.
    pub fn run_grant(&mut self, statement: &str) {
        self.start_recorded(&statement.into());
        self.start_argument("grants => true");
        self.end_call();
    }

    fn start_recorded(&mut self, sql: &Sql) {
        self.declare_target();
        self.start_call("call", Name::RunAndRecord, &["target"]);
        self.start_argument("");
        self.text(Quote::Sql, sql);
    }

    /// The name of the relation that the statements give something, unless it is the script's own.
    fn other_receiver(&self, statements: &[&Statement]) -> Option<String> {
        let receiver = hook_words::receiver(statements.first()?)?;
        if receiver.name == self.plan.relation.identifier {
            return None;
        }

        let schema = Postgres.column(&receiver.schema);
        Some(format!("{schema}.{}", Postgres.column(&receiver.name)))
    }
}

/// Writes a statement that no transaction can hold. If it leaves PostgreSQL to name an index, the
/// indexes are listed before it, so that the new one can be recorded afterwards.
pub(super) fn bare(plan: &Plan, statement: &Statement, script: &mut Script) {
    let write = |script: &mut Script| {
        for text in session::around(&plan.session, statement.text()) {
            script.push(&text);
            script.end_statement();
        }
    };
    if !plan.builds() || !hook_words::makes_unnamed_index(statement) {
        write(script);
        return;
    }

    let name = Postgres.literal(&local_name(&plan.relation));
    let relation = format!("to_regclass({name})");

    write_own(plan, script, |block| {
        block.line(
            "perform set_config('delsert.indexes', coalesce(array_agg(indexrelid), '{}')::text, false)",
        );
        block.line(&format!("from pg_index where indrelid = {relation};"));
    });
    write(script);
    write_own(plan, script, |block| {
        block.call(Name::ClaimIndexes, &[&relation]);
    });
}
