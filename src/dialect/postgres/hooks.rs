//! The project's own statements, run so that the relation's record tells what they gave it from
//! what others did.
//!
//! The routine `run_and_record` finds that out by looking at the relation before and after.

use super::block::Block;
use super::routines::Name;
use super::unit::write_own;
use super::values::{Quote, array};
use super::{Postgres, hook_words, local_name, roles, session};
use crate::dialect::{Dialect, Script};
use crate::ir::{Plan, Role, Sql, Statement, Timeout};

impl Block<'_> {
    /// Runs a single statement, or several that [are watched as one](hook_words::are_watched_as_one).
    pub fn run(&mut self, statements: &[&Statement]) {
        if let [only] = statements
            && self.run_specially(only)
        {
            return;
        }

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

    /// Writes a statement that a plain EXECUTE would not run rightly. Says whether it is one.
    fn run_specially(&mut self, statement: &Statement) -> bool {
        let scanned = statement.scanned();
        let sql = Sql::from(&statement.sql);
        self.changes_role |= roles::may_change_role(&scanned);
        let is_out_of_reach = statement.role == Role::SetsTimeout(Timeout::OutOfReach);

        if is_out_of_reach || self.may_commit && statement.sets_timeout() {
            self.run_unheeded_timeout(&sql);
        } else if self.may_commit && statement.role == Role::MayCommit {
            self.run_committing(statement);
        } else if roles::sets_temp_buffers(&scanned) {
            self.start(&format!("call {}(", self.routine(Name::SetTempBuffers)));
            self.text(Quote::Sql, &sql);
            self.end_call();
        } else if roles::into_target(&scanned).is_some() {
            // EXECUTE refuses SELECT INTO only as its last statement.
            self.execute_sql(&sql.then("; select"));
        } else {
            return roles::early_modes(&scanned).is_some_and(|it| self.early_modes.contains(&it));
        }
        true
    }

    /// Outside a transaction only the session could hold the timeout, and a pooler would pass that on.
    fn run_unheeded_timeout(&mut self, sql: &Sql) {
        self.declare_constant("armed", "current_setting('statement_timeout')");
        self.execute_sql(sql);
        self.line("if current_setting('statement_timeout') <> armed then");
        self.line("  raise warning 'a hook''s statement_timeout cannot hold for a statement outside a transaction'");
        self.line("    using hint = 'Set it for the role, or in PGOPTIONS.';");
        self.line("end if;");
    }

    fn run_committing(&mut self, statement: &Statement) {
        let scanned = statement.scanned();
        let called = roles::called(&scanned).and_then(|it| it.name(Postgres.syntax()));
        let called = Postgres.literal(&called.unwrap_or_default());
        let is_procedure = format!("{}(hook, {called})", self.routine(Name::AsProcedure));

        self.declare("hook", "text");
        self.start("hook := ");
        self.text(Quote::Sql, &(&statement.sql).into());
        self.more(";\n");

        if self.plan.builds() {
            let grants = format!("grants => {}", hook_words::may_grant(statement));
            let in_procedure = format!("in_procedure => {is_procedure}");
            self.declare_target();
            self.call(
                Name::RunAndRecord,
                &["target", "hook", &grants, &in_procedure],
            );
        } else {
            self.line(&format!("if {is_procedure} then"));
            self.line("  call pg_temp.delsert_hook();");
            self.line("else");
            self.line("  execute hook;");
            self.line("end if;");
        }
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
            script.push_commented(plan, &text);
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
