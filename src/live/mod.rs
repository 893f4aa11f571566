//! What templates ask of the database and the clock, answered without a connection.
//!
//! The result of a query is dealt with at the first of three levels that fits:
//!
//! 1. The template gets a placeholder for it. A cell that is pasted into the SQL is fetched by the
//!    script, and a test on a cell becomes a branch of the script. [`explore`] explains how.
//! 2. If the template does anything else with the placeholder, which [`watch`] notices, it is
//!    rendered again with the probe's answer. The script checks that the answer still holds.
//! 3. If the probe cannot answer, it is an error. [`fallback`] chooses between these last two.
//!
//! [`results`] does the same for what an on-run-end hook asks about its run.

mod agate;
mod branch;
mod cell;
mod clock;
mod containers;
mod data_type;
mod existence;
mod explore;
mod fallback;
mod guards;
mod inquiry;
mod messages;
mod origin;
mod request;
mod result;
mod results;
mod types;
mod watch;

pub use explore::{depends_on_data, share_a_kind_of_run};
pub use messages::Message;
pub use results::{Response, RunNode, TestConditions};

use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, locked};
use crate::ir::{Assumption, Guarded, LATER_RUN, Probe, Question, Reading, RowOrder};
use crate::options::Clock;
use crate::sql::{Relation, Syntax};
use branch::Branch;
use inquiry::Inquiry;
use request::Request;
use results::EVERY_LOOP;

/// What a render leaves for the script to do.
#[derive(Debug, Clone)]
pub enum Effect {
    /// Run statements whose result the template does not use.
    Run(String),
    Fetch(Fetch),
    /// The template raised an error on this branch.
    Fail(String),
    /// Print a line that the template logs. If the flag is set, fail with that line instead.
    Say(String, bool),
    /// The render took this for granted.
    Assume(Assumption),
}

impl Effect {
    /// Whether it does nothing but print.
    pub fn is_line(&self) -> bool {
        matches!(self, Self::Say(_, false))
    }
}

/// A query whose first row the script may read. It becomes an [`ir::Fetch`](crate::ir::Fetch).
#[derive(Debug, Clone)]
pub struct Fetch {
    pub number: usize,
    pub sql: String,
    /// How many columns it has.
    pub width: usize,
    pub order: RowOrder,
    /// What is read from the first row, each with the position of its column.
    pub readings: Vec<(usize, Reading)>,
}

/// A template's result on each of its branches.
#[derive(Debug, Clone)]
pub struct Explored<T> {
    pub effects: Vec<Guarded<Effect>>,
    pub results: Vec<Guarded<T>>,
}

/// The renders of one script: those of its query, and those of its hooks.
#[derive(Debug)]
pub struct Session {
    syntax: &'static Syntax,
    catalog: Arc<Catalog>,
    clock: Clock,
    state: Mutex<State>,
    terms: Mutex<results::Terms>,
}

#[derive(Debug, Default)]
struct State {
    /// The script can put a value into the text that is being rendered.
    fills_placeholders: bool,
    /// Nobody wants the branches of a later run, in any of the script's templates.
    only_first_build: bool,
    /// The probe can ask a query whose columns only the engine knows.
    probes_any_columns: bool,
    /// The branch that is being rendered.
    branch: Branch,
    /// The render made a value whose uses have to be watched.
    needs_watching: bool,

    reads_results: bool,
    /// A render has made a value that stands for a term.
    needs_symbols: bool,
    sites: results::Sites,
    /// The changes that a turn of a loop has made are being taken back.
    is_undoing: bool,

    /// Everything that the renders so far have asked for. A query's index here is its number.
    requests: Vec<Request>,
    /// Where the current template's part of `requests` starts.
    first_request: usize,

    /// What the branches of the current template have said. `None` between templates.
    messages: Option<Vec<messages::Noted>>,
    for_compile: Vec<Diagnostic>,

    /// The queries that only the probe can answer, whether or not it has.
    probes: Vec<Probe>,
    /// The queries for which templates get the probe's answer instead of a placeholder.
    answered: FxHashSet<String>,
    /// The file and line at which each of those is asked.
    origins: FxHashMap<String, String>,
    inquiry: Inquiry,
    /// The relations with whose types a template does more than paste them.
    inspected_types: Vec<Relation>,
    /// The catalog lacks the node's table, so the current template is rendered only for a first build.
    is_first_build: bool,
    /// A query that is to fail when it is next asked, with its error.
    refused: Option<(String, Diagnostic)>,

    /// The run's start and id come from the compile.
    clock_frozen: bool,
    reads_clock: bool,
    /// The run's id, if it had to be settled by the compile.
    frozen_id: Option<String>,
}

impl State {
    fn takes_table_to_be_absent(&self) -> bool {
        self.is_first_build || self.only_first_build
    }
}

impl Session {
    pub fn new(syntax: &'static Syntax, catalog: Arc<Catalog>, clock: Clock) -> Arc<Self> {
        Arc::new(Self {
            syntax,
            catalog,
            clock,
            state: Mutex::default(),
            terms: Mutex::default(),
        })
    }

    /// Says whether the script can fill placeholders in the templates that are rendered next.
    pub fn allow_placeholders(&self, allowed: bool) {
        let mut state = self.state();
        state.fills_placeholders = allowed;
        if !allowed {
            state.clock_frozen = true;
        }
    }

    /// Leaves the branches of a later run unrendered.
    pub fn leave_out_later_runs(&self) {
        self.state().only_first_build = true;
    }

    /// Says whether the probe can ask a query whose columns only the engine knows.
    pub fn allow_any_columns(&self, allowed: bool) {
        self.state().probes_any_columns = allowed;
    }

    /// Whether this render has inspected a placeholder, so that its result will be thrown away.
    pub fn is_void(&self) -> bool {
        let state = self.state();
        !state.branch.inspected.is_empty() || state.sites.have_changed
    }

    /// The queries that only the probe can answer, whether or not it has.
    pub fn probes(&self) -> Vec<Probe> {
        self.state().probes.clone()
    }

    /// Notes that the current branch needs something that a probe could tell.
    pub fn miss_answer(&self) {
        self.state().branch.lacks_answer = true;
    }

    /// Whether that is why an exploration failed, on a branch that no first build takes.
    pub fn later_run_lacks_answer(&self) -> bool {
        let branch = &self.state().branch;
        branch.lacks_answer && branch.taken.contains(&LATER_RUN)
    }

    /// Keeps the queries that lack an answer from the probe.
    pub fn withdraw_unanswered(&self) {
        let is_answered = |probe: &Probe| matches!(self.catalog.answer(&probe.sql), Some(Ok(_)));
        self.state().probes.retain(is_answered);
    }

    /// Has the probe ask the queries that lack an answer only if this relation exists.
    pub fn ask_only_with(&self, relation: &Relation) {
        for probe in &mut self.state().probes {
            if !matches!(self.catalog.answer(&probe.sql), Some(Ok(_))) {
                probe.only_with = Some(relation.clone());
            }
        }
    }

    /// Says whether the templates that are rendered next take the node's table to be absent.
    pub fn keep_to_first_build(&self, is_first_build: bool) {
        self.state().is_first_build = is_first_build;
    }

    /// The answer on the current branch. The other answer gets a render of its own.
    pub fn decide(&self, question: Question) -> bool {
        if question == Question::Stored && self.state().takes_table_to_be_absent() {
            return false;
        }

        let was_asked = self.state().branch.answer(question).is_some();
        if !was_asked {
            self.keep_loops_whole(EVERY_LOOP, "tests what a query gives");
        }
        self.state().branch.decide(question)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }
}

#[cfg(test)]
impl Session {
    /// A session with an empty catalog, whose script can fill placeholders.
    fn for_test() -> Arc<Self> {
        let syntax = crate::dialect::DEFAULT.syntax();
        let session = Self::new(syntax, Arc::default(), Clock::default());
        session.allow_placeholders(true);
        session
    }
}
