//! `results` in an on-run-end hook, whose values the script reads from the record of the run.
//!
//! What a run implies is given as it is. Any other value is a [`figure`]: it stands for a term,
//! which the script computes. The hook is then rendered in [`Mode::Symbolic`](crate::jinja::Mode),
//! where a filter or an operator on a figure makes a new term.
//!
//! A test on a figure needs both answers. Rendering the whole hook for each would take 2^n renders
//! for n nodes. So the innermost loop repeats only its current turn, once for each answer, and what
//! that turn writes, runs and changes counts only if its answers are those of the run. [`turns`]
//! does that. A test outside all loops is an ordinary branch of the template.
//!
//! What a script cannot compute becomes an unknown term. That is an error only if SQL depends on
//! it, so that a line of the log never stops a compile.

mod changes;
mod figure;
mod filters;
mod interpreter;
mod lists;
mod node;
mod operators;
mod quoting;
mod script;
mod terms;
mod text;
mod turns;

pub(super) use interpreter::cannot_compute;
pub use node::{Response, RunNode, TestConditions};
pub(super) use terms::Terms;
pub(super) use turns::{EVERY_LOOP, Progress, Sites, too_many_branches};

use std::sync::MutexGuard;

use super::request::QueryFacts;
use super::{Effect, Session};
use crate::diagnostic::locked;

impl Session {
    /// Whether a template has looked at `results`.
    pub fn reads_results(&self) -> bool {
        self.state().reads_results
    }

    /// Whether a template has been given a value that only the record of the run has.
    pub fn has_figures(&self) -> bool {
        self.state().needs_symbols
    }

    /// Whether the render has come to this point by an answer that only the run's record has.
    fn depends_on_results(&self) -> bool {
        !self.state().branch.result_conditions().is_empty()
    }

    /// Has the script say a line, even if every branch does.
    pub fn say(&self, line: Effect) {
        self.state().record(QueryFacts::default(), |_| line);
    }

    /// Forgets the terms of the renders so far, whose values are all gone.
    pub(super) fn forget_terms(&self) {
        *self.terms() = Terms::default();
    }

    /// Never take the state's lock while holding this one.
    fn terms(&self) -> MutexGuard<'_, Terms> {
        locked(&self.terms)
    }
}
