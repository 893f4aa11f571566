//! Repeating one turn of a loop for each answer to the questions that it asks about the run.
//!
//! A loop runs as usual until such a question is asked in it. The render then starts over with that
//! loop *split*. If a split turn does what cannot be made conditional, such as `break`, the render
//! starts over with the loop kept *whole*, and its questions go to the loop around it.

use std::mem;
use std::sync::Arc;

use minijinja::State;
use rustc_hash::FxHashSet;

use super::changes::{Changes, Deferred};
use super::lists::{Entry, Position, Positions};
use super::terms::{condition, marker, term_answers};
use crate::diagnostic::Diagnostic;
use crate::ir::{Condition, Question, Term, TermType};
use crate::jinja::{Outcome, Value, fail};
use crate::limits;
use crate::live::Session;
use crate::live::branch::Branch;

/// A count of loops that takes in all that are open.
pub(in crate::live) const EVERY_LOOP: usize = usize::MAX;

/// What earlier renders have learned about the loops, each known by its place in a template.
#[derive(Debug, Default)]
pub(in crate::live) struct Sites {
    split: FxHashSet<u64>,
    whole: FxHashSet<u64>,
    /// Why the last of those had to be kept whole.
    pub obstacle: Option<String>,
    /// This render has learned something, and so is worthless.
    pub have_changed: bool,
}

/// Where one render stands.
#[derive(Debug, Default)]
pub(in crate::live) struct Progress {
    /// The open loops, innermost last.
    pub(super) loops: Vec<Loop>,
    turn_count: usize,
    pub(super) unknown_count: usize,
    pub(super) figure_count: usize,
    /// The template did something with a figure that has no outcome to go on with.
    pub refusal: Option<String>,
}

#[derive(Debug, Default)]
pub(super) struct Loop {
    /// `None` for one that cannot be split, and for the loop inside a filter.
    site: Option<u64>,
    /// `None` unless the loop is split.
    positions: Option<Arc<Positions>>,
    /// How many of its items it has begun.
    begun: usize,
    /// The answers for which the current item still needs a turn.
    pending: Vec<Branch>,
    repeats: usize,
    /// What the current item's turns have changed. Each turn must start from the same state.
    deferred: Vec<Deferred>,
    pub turn: Option<Turn>,
}

#[derive(Debug, Default)]
pub(super) struct Turn {
    guard: usize,
    /// The conditions under which its item is in the list.
    assumed: Vec<Condition>,
    branch: Branch,
    pub changes: Changes,
}

impl Turn {
    fn conditions(&self) -> Vec<Condition> {
        [&self.assumed[..], &self.branch.taken].concat()
    }
}

impl Branch {
    fn turns(&self) -> impl Iterator<Item = &Turn> {
        self.results.loops.iter().filter_map(|it| it.turn.as_ref())
    }

    /// The conditions under which what the render does now counts.
    pub(in crate::live) fn guards(&self) -> Vec<Condition> {
        let of_turns = self.turns().map(|turn| condition(turn.guard, true));
        self.taken.iter().copied().chain(of_turns).collect()
    }

    pub(super) fn result_conditions(&self) -> Vec<(usize, bool)> {
        term_answers(&self.guards())
    }
}

impl Session {
    /// Whether a term is true, if that follows from the answers so far.
    pub(super) fn known(&self, term: usize) -> Option<bool> {
        let state = self.state();
        let mut known = state.branch.taken.clone();
        for turn in state.branch.turns() {
            known.extend(turn.conditions());
        }
        self.terms().answer(term, &known)
    }

    /// Whether a term is true. The other answer gets a turn or a render of its own.
    pub(super) fn ask(&self, term: usize) -> bool {
        if let Some(answer) = self.known(term) {
            return answer;
        }

        let question = Question::Result { term };
        let state = &mut *self.state();
        for open in state.branch.results.loops.iter_mut().rev() {
            if let Some(turn) = &mut open.turn {
                return turn.branch.decide(question);
            }
            if let (Some(site), None) = (open.site, &open.positions)
                && !state.sites.whole.contains(&site)
            {
                state.sites.split.insert(site);
                state.sites.have_changed = true;
                return false;
            }
        }
        state.branch.decide(question)
    }

    /// Gives up splitting the innermost `count` loops.
    pub(in crate::live) fn keep_loops_whole(&self, count: usize, obstacle: &str) {
        let state = &mut *self.state();
        // A render that went on with made-up answers shows nothing.
        if state.sites.have_changed {
            return;
        }
        for open in state.branch.results.loops.iter().rev().take(count) {
            if let (Some(site), Some(_)) = (open.site, &open.turn) {
                state.sites.whole.insert(site);
                state.sites.obstacle = Some(obstacle.into());
                state.sites.have_changed = true;
            }
        }
    }

    /// Opens a loop, and gives what it is to run over.
    pub(super) fn enter(
        self: &Arc<Self>,
        list: &Value,
        site: Option<u64>,
        has_else: bool,
    ) -> Value {
        let entries = self.uncertain_entries(list);
        let (is_whole, is_split) = match (site, &self.state().sites) {
            (Some(site), sites) => (sites.whole.contains(&site), sites.split.contains(&site)),
            (None, _) => (true, false),
        };

        let mut open = Loop {
            site,
            ..Loop::default()
        };
        let items = match entries {
            Some(entries) if has_else && !self.has_any(&entries) => Vec::<Value>::new().into(),
            Some(mut entries) if is_whole => {
                entries.retain(|entry| self.is_present(entry));
                entries.into_iter().map(|entry| entry.item).collect()
            }
            None if is_whole || !is_split => list.clone(),
            entries => {
                let entries = entries.unwrap_or_else(|| Entry::all_of(list));
                open.positions = Some(Arc::new(Positions::new(self, entries)));
                let session = self.clone();
                Value::make_one_shot_iterator(std::iter::from_fn(move || session.next_turn()))
            }
        };
        self.state().branch.results.loops.push(open);
        items
    }

    pub(super) fn leave(&self, count: usize) {
        let loops = &mut self.state().branch.results.loops;
        loops.truncate(loops.len().saturating_sub(count));
    }

    fn next_turn(&self) -> Option<Value> {
        let mut state = self.state();
        let answers = state.branch.taken.iter().map(|it| it.holds).collect();
        let progress = &mut state.branch.results;
        let open = progress.loops.last_mut()?;

        let branch = open.pending.pop().unwrap_or_else(|| {
            open.begun += 1;
            open.repeats = 0;
            Branch::default()
        });
        open.turn = None;
        let entry = open.positions.as_ref()?.entries.get(open.begun - 1)?;
        progress.turn_count += 1;
        open.turn = Some(Turn {
            guard: self.terms().guard(answers, progress.turn_count),
            assumed: entry.when.clone(),
            branch,
            changes: Changes::default(),
        });
        Some(entry.item.clone())
    }

    /// The marker before a turn's text.
    pub(super) fn begin_turn(&self) -> String {
        let state = self.state();
        let turn = state
            .branch
            .results
            .loops
            .last()
            .and_then(|it| it.turn.as_ref());
        turn.map(|turn| marker(turn.guard)).unwrap_or_default()
    }

    /// What `loop` is in the current turn, if the loop is split.
    pub(super) fn position(self: &Arc<Self>) -> Option<Value> {
        let state = self.state();
        let open = state.branch.results.loops.last()?;
        Some(Value::from_object(Position {
            session: self.clone(),
            positions: open.positions.clone()?,
            index: open.begun - 1,
        }))
    }

    /// Ends a turn, and gives the marker after its text.
    pub(super) fn end_turn(self: &Arc<Self>, state: &mut State) -> Outcome<String> {
        let Some((guard, when, changes)) =
            self.with_turn(|turn| (turn.guard, turn.conditions(), mem::take(&mut turn.changes)))
        else {
            return Ok(String::new());
        };
        self.terms().define_guard(guard, &when);

        let mut deferred = vec![];
        if !when.is_empty() {
            deferred = self.take_back(state, changes, &when)?;
        }
        for change in self.close_turn(deferred)? {
            self.make_conditionally(state, change)?;
        }
        Ok(marker(self.terms().add(Term::EndOfText, TermType::Text)))
    }

    fn with_turn<T>(&self, look: impl FnOnce(&mut Turn) -> T) -> Option<T> {
        let mut state = self.state();
        state
            .branch
            .results
            .loops
            .last_mut()?
            .turn
            .as_mut()
            .map(look)
    }

    /// Plans the item's other turns. If there are none, gives the changes of all that it has had.
    fn close_turn(&self, deferred: Vec<Deferred>) -> Outcome<Vec<Deferred>> {
        let mut state = self.state();
        let Some(open) = state.branch.results.loops.last_mut() else {
            return Ok(vec![]);
        };
        if let Some(turn) = open.turn.take() {
            open.pending.extend(turn.branch.alternatives());
        }
        open.deferred.extend(deferred);

        open.repeats += 1;
        if open.repeats > limits::RESULT_CASES {
            return Err(too_many_cases());
        }
        if open.pending.is_empty() {
            return Ok(mem::take(&mut open.deferred));
        }
        Ok(vec![])
    }

    /// What a computation gives for each answer to its questions, for an item that is in its list
    /// if `assumed` holds.
    pub(super) fn cases(
        &self,
        assumed: &[Condition],
        mut compute: impl FnMut() -> Outcome,
    ) -> Outcome<Vec<Entry>> {
        let mut found = vec![];
        let mut pending = vec![Branch::default()];
        while let Some(branch) = pending.pop() {
            let turn = Turn {
                guard: self.terms().truth(true),
                assumed: assumed.to_vec(),
                branch,
                changes: Changes::default(),
            };
            self.state().branch.results.loops.push(Loop {
                turn: Some(turn),
                ..Loop::default()
            });
            let item = compute();

            let closed = self.state().branch.results.loops.pop();
            let turn = closed.and_then(|it| it.turn).unwrap_or_default();
            pending.extend(turn.branch.alternatives());
            found.push(Entry {
                when: turn.conditions(),
                item: item?,
            });
            if found.len() > limits::RESULT_CASES {
                return Err(too_many_cases());
            }
        }
        Ok(found)
    }
}

fn too_many_cases() -> minijinja::Error {
    fail(format!(
        "one turn of this loop over `results` has more than {} outcomes",
        limits::RESULT_CASES
    ))
}

/// `obstacle` says what a loop does that keeps it from being split.
pub(in crate::live) fn too_many_branches(obstacle: Option<&str>) -> Diagnostic {
    let mut error = Diagnostic::error(format!(
        "this hook takes more than {} paths, depending on the values in `results`",
        limits::RUN_TIME_BRANCHES
    ));
    if let Some(obstacle) = obstacle {
        error = error.note(
            format!(
                "the turns of a loop that tests them depend on each other, since it {obstacle}"
            ),
            None,
        );
    }
    error.help(
        "let each turn write SQL for its own result, or have the hook's SQL read the table `runs`",
    )
}
