//! Hooks, and what macros left for the script to do, as steps.
//!
//! An inner hook runs in the model's transaction. An outer one runs before or after it.

use super::Planner;
use crate::compile::{Action, Hook};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::spec::Origin;
use crate::ir::{Check, Condition, Guarded, Role, Statement, Step, Timeout, Unit};
use crate::manifest::Resource;

impl Planner<'_> {
    pub(super) fn actions(&mut self, actions: &[Guarded<Action>]) -> Result<()> {
        for Guarded { when, item } in actions {
            match item {
                Action::Run(statements) => self.statements(when, statements, Origin::RUN_QUERY)?,
                Action::Fetch(fetch) => {
                    self.resume_timeout();
                    self.steps.push_when(when, Step::Fetch(fetch.clone()));
                }
                Action::Results(results) => self.steps.push(Step::Results(results.clone())),
                Action::Say { line, fails } => {
                    let say = Step::Say {
                        line: line.clone(),
                        fails: *fails,
                    };
                    self.steps.push_when(when, say);
                }
                Action::Check(check @ Check::Assumption(_))
                    if self.steps.has_checked(when, check) => {}
                Action::Check(check) => self.steps.push_when(when, Step::Check(check.clone())),
            }
        }
        Ok(())
    }

    /// The statements without those that only begin or commit a transaction, since the script has
    /// its own.
    fn runnable(&mut self, statements: &[Statement], origin: Origin) -> Result<Vec<Statement>> {
        let mut runnable = vec![];
        for statement in statements {
            match statement.role {
                Role::MarksTransaction => {}
                role if role == Role::BreaksTransaction || self.would_commit_dry_run(statement) => {
                    let node = self.node.label();
                    let message = format!("a hook of `{node}` ends the script's transaction");
                    return Err(Diagnostic::error(message).at(self.node.locate(origin)));
                }
                _ if self.leaves_out_statement(statement) => {}
                _ => runnable.push(statement.clone()),
            }
        }
        Ok(runnable)
    }

    /// Adds statements to the unit in hand.
    fn statements(
        &mut self,
        when: &[Condition],
        statements: &[Statement],
        origin: Origin,
    ) -> Result<()> {
        for mut statement in self.runnable(statements, origin)? {
            if statement.role == Role::Savepoint && !(when.is_empty() && statement.sql.is_fixed()) {
                let node = self.node.label();
                let message =
                    format!("a savepoint in a hook of `{node}` depends on what the run finds");
                return Err(Diagnostic::error(message).at(self.node.locate(origin)));
            }
            if statement.role == Role::MayCommit {
                statement.role = Role::Ordinary;
            }
            if statement.role == Role::StandsAlone {
                let verb = statement.scanned().tokens[0].text;
                let node = self.node.label();
                let message = format!("`{verb}` cannot run inside the transaction of `{node}`");
                let help = "make it a hook of its own, in `after_commit(...)` or `before_begin(...)`, \
                            with no condition";
                return Err(Diagnostic::error(message)
                    .at(self.node.locate(origin))
                    .help(help));
            }
            self.push_statement(when, statement);
        }
        Ok(())
    }

    fn push_statement(&mut self, when: &[Condition], statement: Statement) {
        if when.is_empty() {
            statement.update_timeout(&mut self.timeout);
        }
        if !statement.sets_timeout() {
            self.resume_timeout();
        }
        self.steps.push_when(when, Step::Run(statement));
    }

    /// Each unit starts clean, so a timeout that an earlier one set for the session is set again.
    pub(super) fn resume_timeout(&mut self) {
        if let Some(statement) = &self.timeout
            && !self.steps.sets_timeout()
        {
            self.steps.push(Step::Run(statement.clone()));
        }
    }

    fn hook(&mut self, hook: &Hook) -> Result<()> {
        self.actions(&hook.actions)?;
        for branch in &hook.branches {
            self.statements(&branch.when, &branch.item, hook.origin)?;
        }
        Ok(())
    }

    pub(super) fn inner_hooks(&mut self, hooks: &[Hook]) -> Result<()> {
        // What an outer pre-hook sets up for the session is meant for the model, and each unit
        // starts clean. So that is done again here.
        for hook in outer(hooks).filter(|hook| hook.origin == Origin::PRE_HOOK) {
            for statement in only_branch(hook).unwrap_or_default() {
                if statement.role == Role::PreparesSession {
                    self.steps.push(Step::Run(statement.clone()));
                }
            }
        }

        for hook in hooks.iter().filter(|hook| hook.in_transaction) {
            self.hook(hook)?;
        }
        Ok(())
    }

    /// Outer post-hooks that ask what the script found have to stay in its unit, and so do those
    /// before them. Returns the rest.
    pub(super) fn hooks_after_commit<'h>(&mut self, hooks: &'h [Hook]) -> Result<&'h [Hook]> {
        let last_kept = hooks
            .iter()
            .rposition(|hook| !hook.in_transaction && has_conditions(hook));
        let (kept, rest) = hooks.split_at(last_kept.map_or(0, |last| last + 1));

        for hook in outer(kept) {
            if self.leaves_out_hook(hook) {
                continue;
            }
            self.steps.push(Step::Commit);
            self.hook(hook)?;
        }
        Ok(rest)
    }

    /// Gives each outer hook units of its own.
    pub(super) fn outer_hooks(&mut self, hooks: &[Hook]) -> Result<()> {
        for hook in outer(hooks) {
            if !self.leaves_out_hook(hook) {
                self.outer_hook(hook)?;
            }
            self.end_unit();
        }
        Ok(())
    }

    /// Only a hook whose text the compile knows can be cut into several units, since one unit
    /// cannot pass what it has fetched to the next.
    fn outer_hook(&mut self, hook: &Hook) -> Result<()> {
        let Some(own) = only_branch(hook).filter(|it| are_fixed(it)) else {
            return self.hook(hook);
        };

        // Only a transaction can pass the run's values to a unit, and an operation is one anyway.
        let are_plain = hook.actions.iter().all(is_plain);
        let may_commit = are_plain && !matches!(self.node.resource, Resource::Operation(_));

        for action in &hook.actions {
            match &action.item {
                Action::Run(statements) if are_plain => {
                    self.in_units(statements, hook.origin, may_commit)?;
                }
                _ => self.actions(std::slice::from_ref(action))?,
            }
        }
        self.in_units(own, hook.origin, may_commit)
    }

    /// Adds statements, and ends the unit at each one that no transaction can hold.
    fn in_units(
        &mut self,
        statements: &[Statement],
        origin: Origin,
        may_commit: bool,
    ) -> Result<()> {
        for mut statement in self.runnable(statements, origin)? {
            if statement.role == Role::MayCommit && !may_commit {
                statement.role = Role::Ordinary;
            }
            if statement.role == Role::StandsAlone {
                self.stand_alone(statement);
            } else if !self.leaves_out_committing(&statement) {
                self.push_statement(&[], statement);
            }
        }
        Ok(())
    }

    fn stand_alone(&mut self, statement: Statement) {
        if let Some(mut timeout) = self.timeout.clone() {
            timeout.role = Role::SetsTimeout(Timeout::OutOfReach);
            self.steps.push(Step::Run(timeout));
        }
        self.end_unit();
        self.units.push(Unit::Bare(statement));
    }
}

/// The indexes and constraints that the hooks may make.
pub(super) fn index_names(hooks: &[Hook]) -> Vec<String> {
    let mut names = vec![];
    for branch in hooks.iter().flat_map(|hook| &hook.branches) {
        for statement in &branch.item {
            names.extend_from_slice(&statement.index_names);
        }
    }
    names
}

fn outer(hooks: &[Hook]) -> impl Iterator<Item = &Hook> {
    hooks.iter().filter(|hook| !hook.in_transaction)
}

/// A hook's statements, if they are the same on every run.
fn only_branch(hook: &Hook) -> Option<&[Statement]> {
    match &hook.branches[..] {
        [only] => Some(&only.item),
        _ => None,
    }
}

pub(super) fn has_conditions(hook: &Hook) -> bool {
    only_branch(hook).is_none() || hook.actions.iter().any(|action| !action.when.is_empty())
}

fn are_fixed(statements: &[Statement]) -> bool {
    statements.iter().all(|statement| statement.sql.is_fixed())
}

/// Whether it only runs statements or prints a line, and depends on nothing that the script finds.
fn is_plain(action: &Guarded<Action>) -> bool {
    action.when.is_empty()
        && match &action.item {
            Action::Run(statements) => are_fixed(statements),
            Action::Say { line, .. } => line.fixed().is_some(),
            _ => false,
        }
}
