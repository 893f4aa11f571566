//! Hooks, and what macros left for the script to do, as steps.

use super::Planner;
use crate::compile::Hook;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::standard;
use crate::ir::Assumption;
use crate::ir::spec::Origin;
use crate::ir::{Condition, Guarded, Step, Unit, has_placeholders};
use crate::live::Effect;
use crate::sql::{self, Statement};

impl Planner<'_> {
    pub(super) fn effects(&mut self, effects: &[Guarded<Effect>]) -> Result<()> {
        let name = self.node.label();
        // The types read from one relation make one check.
        let same_check = |a: &Guarded<Effect>, b: &Guarded<Effect>| match (&a.item, &b.item) {
            (
                Effect::Assume(Assumption::ColumnType { relation: x, .. }),
                Effect::Assume(Assumption::ColumnType { relation: y, .. }),
            ) => x == y && a.when == b.when,
            _ => false,
        };
        for group in effects.chunk_by(same_check) {
            let Guarded { when, item } = &group[0];
            match item {
                Effect::Run(sql) => self.statements(when, sql, Origin::RUN_QUERY)?,
                Effect::Fetch(fetch) => self.push(when, Step::Fetch(fetch.clone())),
                Effect::Fail(message) => self.check(
                    when,
                    standard::failure(self.dialect, &format!("{name}: {message}")),
                ),
                Effect::Assume(_) => {
                    let assumed = group.iter().filter_map(|effect| {
                        if let Effect::Assume(it) = &effect.item {
                            Some(it)
                        } else {
                            None
                        }
                    });
                    let query =
                        standard::still_true(self.dialect, &name, &assumed.collect::<Vec<_>>());
                    let is_repeat = self.steps.iter().any(|step| {
                        when.starts_with(&step.when)
                            && matches!(&step.item, Step::Check { query: earlier, .. } if *earlier == query)
                    });
                    if !is_repeat {
                        self.check(when, query);
                    }
                }
            }
        }
        Ok(())
    }

    /// The statements of a hook, without those that only open or close a transaction: the script has its own.
    fn split<'s>(&self, text: &'s str, origin: Origin) -> Result<Vec<Statement<'s>>> {
        let refused = |why: &str| {
            Diagnostic::error(format!("a hook of `{}` {why}", self.node.label()))
                .at(self.node.locate(origin))
        };
        let mut statements = sql::statements(text, self.dialect.syntax())
            .map_err(|fault| refused(&fault.message))?;
        if statements
            .iter()
            .any(|statement| statement.starts_with_any("rollback abort savepoint release"))
        {
            return Err(refused("ends the script's transaction"));
        }
        statements.retain(|it| {
            !(it.starts_with_any("begin commit end") && it.tokens.len() <= 2
                || it.starts_with_any("start") && it.has("transaction"))
        });
        Ok(statements)
    }

    fn statements(&mut self, when: &[Condition], text: &str, origin: Origin) -> Result<()> {
        for statement in self.split(text, origin)? {
            if self.dialect.stands_alone(&statement) {
                let error = Diagnostic::error(format!(
                    "`{}` cannot run inside the transaction of `{}`",
                    statement.tokens[0].text,
                    self.node.label()
                ));
                return Err(error.at(self.node.locate(origin)).help(
                    "make it a hook of its own, in `after_commit(...)` or `before_begin(...)`, with no condition",
                ));
            }
            self.push(when, Step::Run(statement.text.to_owned()));
        }
        Ok(())
    }

    fn hook(&mut self, hook: &Hook) -> Result<()> {
        self.effects(&hook.rendered.effects)?;
        hook.rendered
            .results
            .iter()
            .try_for_each(|it| self.statements(&it.when, &it.item, hook.origin))
    }

    pub(super) fn inner_hooks(&mut self, hooks: &[Hook]) -> Result<()> {
        for hook in hooks {
            // What an outer pre-hook sets up for the session is meant for the model, and each unit starts clean.
            if let Some(text) =
                alike(hook).filter(|_| !hook.in_transaction && hook.origin == Origin::PRE_HOOK)
            {
                for statement in self
                    .split(text, hook.origin)?
                    .iter()
                    .filter(|it| it.setting().is_some() || it.temporary_object().is_some())
                {
                    self.push(&[], Step::Run(statement.text.to_owned()));
                }
            }
        }
        hooks
            .iter()
            .filter(|hook| hook.in_transaction)
            .try_for_each(|hook| self.hook(hook))
    }

    pub(super) fn indexes_of_hooks(&self) -> Vec<String> {
        let syntax = self.dialect.syntax();
        let texts = self
            .compiled
            .post_hooks
            .iter()
            .flat_map(|hook| &hook.rendered.results);
        let statements =
            texts.flat_map(|text| sql::statements(&text.item, syntax).unwrap_or_default());
        let names = |statement: Statement| {
            let words = statement
                .tokens
                .iter()
                .filter(|token| !token.is_any("concurrently if not exists"))
                .collect::<Vec<_>>();
            let named = words.windows(2).filter(|two| {
                two[0].is_any("index key unique constraint") && !two[1].is_any("index key on")
            });
            named
                .filter(|_| statement.starts_with_any("create") || statement.has("add"))
                .filter_map(|two| two[1].name(syntax))
                .collect::<Vec<_>>()
        };
        statements.flat_map(names).collect()
    }

    /// Outer post-hooks that ask what the script found have to stay in its unit. Returns the rest.
    pub(super) fn hooks_after_commit<'h>(&mut self, hooks: &'h [Hook]) -> Result<&'h [Hook]> {
        let asks = |hook: &Hook| {
            !hook.in_transaction
                && (alike(hook).is_none()
                    || hook
                        .rendered
                        .effects
                        .iter()
                        .any(|effect| !effect.when.is_empty()))
        };
        let (kept, rest) = hooks.split_at(hooks.iter().rposition(asks).map_or(0, |last| last + 1));
        for hook in kept.iter().filter(|hook| !hook.in_transaction) {
            self.push(&[], Step::Commit);
            self.hook(hook)?;
        }
        Ok(rest)
    }

    /// Each hook that is outside the transaction is a unit of its own.
    pub(super) fn outer_hooks(&mut self, hooks: &[Hook]) -> Result<Vec<Unit>> {
        let (mut units, waiting) = (vec![], std::mem::take(&mut self.steps));
        for hook in hooks.iter().filter(|hook| !hook.in_transaction) {
            let fixed = alike(hook).filter(|text| !has_placeholders(text));
            let Some(text) = fixed else {
                self.hook(hook)?;
                units.extend(self.atomic(false));
                continue;
            };
            let mut texts = vec![];
            for effect in &hook.rendered.effects {
                match &effect.item {
                    Effect::Run(sql)
                        if effect.when.is_empty()
                            && !has_placeholders(sql)
                            && self.steps.is_empty() =>
                    {
                        texts.push(sql.as_str())
                    }
                    _ => {
                        std::mem::take(&mut texts)
                            .into_iter()
                            .try_for_each(|sql| self.statements(&[], sql, hook.origin))?;
                        self.effects(std::slice::from_ref(effect))?;
                    }
                }
            }
            for text in texts.into_iter().chain([text]) {
                for statement in self.split(text, hook.origin)? {
                    if self.dialect.stands_alone(&statement) {
                        units.extend(self.atomic(false));
                        units.push(Unit::Bare(
                            self.dialect
                                .in_session(&self.manifest.profile.session, statement.text),
                        ));
                    } else {
                        self.push(&[], Step::Run(statement.text.to_owned()));
                    }
                }
            }
            units.extend(self.atomic(false));
        }
        self.steps = waiting;
        Ok(units)
    }
}

/// A hook's text, if that is the same on every way through it.
fn alike(hook: &Hook) -> Option<&str> {
    if let [only] = &hook.rendered.results[..] {
        Some(&only.item)
    } else {
        None
    }
}
