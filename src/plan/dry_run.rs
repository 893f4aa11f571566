//! What a dry run leaves out, since no rollback would undo it.

use super::Planner;
use crate::compile::{Action, Hook};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::spec::Origin;
use crate::ir::{Role, Statement, Unit};
use crate::sql::PLACEHOLDER;

/// How many characters of a statement are shown.
const SHOWN: usize = 72;

impl Planner<'_> {
    /// Whether the dry run leaves out this outer hook, which is then noted. The project's own hooks
    /// and an operation's macro do run, as far as a transaction can hold them.
    pub(super) fn leaves_out_hook(&mut self, hook: &Hook) -> bool {
        if !self.options.dry_run || hook.origin == Origin::RUN_HOOK {
            return false;
        }

        for action in &hook.actions {
            match &action.item {
                Action::Run(statements) => self.leave_out(statements),
                Action::Fetch(fetch) => self.left_out.push(shown(fetch.sql.as_str())),
                Action::Check(_) | Action::Results(_) | Action::Say { .. } => {}
            }
        }
        for branch in &hook.branches {
            self.leave_out(&branch.item);
        }
        true
    }

    /// Whether the dry run leaves out this statement because it writes a file, which is then noted.
    pub(super) fn leaves_out_statement(&mut self, statement: &Statement) -> bool {
        let is_left_out = self.options.dry_run && statement.scanned().writes_file();
        if is_left_out {
            self.left_out.push(shown(statement.text()));
        }
        is_left_out
    }

    /// A plain COMMIT is dropped, but it has longer forms, as `commit transaction name` on SQLite.
    pub(super) fn would_commit_dry_run(&self, statement: &Statement) -> bool {
        self.options.dry_run && statement.starts_with_any("commit end")
    }

    pub(super) fn refuse_lasting_build(&self) -> Result<()> {
        if self.node.spec.external().is_none() {
            return Ok(());
        }
        let node = self.node.label();
        let message = format!("--dry-run cannot undo `{node}`, which writes a file");
        Err(Diagnostic::error(message)
            .at(self.node.locate(Origin::MATERIALIZED))
            .help(format!("add `--exclude {node}`")))
    }

    /// Whether the dry run leaves out this statement because it may commit, which is then noted.
    pub(super) fn leaves_out_committing(&mut self, statement: &Statement) -> bool {
        let is_left_out = self.options.dry_run && statement.role == Role::MayCommit;
        if is_left_out {
            self.left_out.push(shown(statement.text()));
        }
        is_left_out
    }

    /// Takes out the statements that no transaction can hold.
    pub(super) fn leave_out_bare_units(&mut self) {
        for unit in std::mem::take(&mut self.units) {
            match unit {
                Unit::Bare(statement) => self.left_out.push(shown(statement.text())),
                atomic @ Unit::Atomic { .. } => self.units.push(atomic),
            }
        }
    }

    fn leave_out(&mut self, statements: &[Statement]) {
        for statement in statements {
            // A timeout is meant for the node too, whose own steps set it again.
            statement.update_timeout(&mut self.timeout);
            self.left_out.push(shown(statement.text()));
        }
    }
}

/// The start of a statement. It ends before the first string, which may be a secret.
fn shown(sql: &str) -> String {
    let line = sql.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_shown = |c: &char| !['\'', '$', PLACEHOLDER.0].contains(c);
    let start: String = line.chars().take_while(is_shown).take(SHOWN).collect();
    if start.len() < line.len() {
        start + "..."
    } else {
        start
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_is_shown_on_one_line_and_without_its_strings() {
        assert_eq!(shown("vacuum\n  orders"), "vacuum orders");
        assert_eq!(
            shown("alter role a password 'secret'"),
            "alter role a password ..."
        );
    }
}
