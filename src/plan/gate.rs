//! `test_before_commit`: a node's own data tests, as steps of the unit that builds it.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Planner;
use super::testing::failures_of;
use crate::compile::{Action, Body, Compiled};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::spec::{Materialization, Origin};
use crate::ir::{self, Check, Guarded, Step, TestCheck, Verdict};
use crate::manifest::{Manifest, NodeId};
use crate::options::Options;

/// SQLite takes 500 terms in a union. <https://www.sqlite.org/limits.html#max_compound_select>
const TESTS_IN_ONE_QUERY: usize = 200;

const UNDONE: &str = "The failing rows are undone too.";
const UNDONE_UNSEEN: &str =
    "The failing rows are undone too. To print some, add --show-failures 10.";

/// The steps that come between a node's build and its commit.
#[derive(Default)]
pub struct Gate {
    steps: Vec<Step>,
    /// Some test holds something computed from the compile's clock.
    pub reads_clock: bool,
    /// A test whose macros fetch values, which then take the place of the model's.
    fetching_test: Option<String>,
}

/// What a run has to know of a test that is part of a [`Gate`].
#[derive(Debug, Clone, Copy)]
pub struct Gated {
    pub model: NodeId,
    /// Once the model's script has succeeded, the test's own could only pass again.
    pub is_settled: bool,
}

/// A node's part in a gate, if it has one.
pub struct Gating {
    pub gate: Option<Result<Gate>>,
    pub gated: Option<Gated>,
}

/// One for each of the nodes, in their order. A review has no gates, so that a change to a test
/// does not show as a change to its model.
pub fn gating(nodes: &[Compiled], manifest: &Manifest, options: &Options) -> Vec<Gating> {
    let mut tests_of: FxHashMap<NodeId, Vec<&Compiled>> = FxHashMap::default();
    for test in nodes {
        if !options.for_review
            && let Some(model) = manifest.gated_by(test.id, options)
        {
            tests_of.entry(model).or_default().push(test);
        }
    }

    let mut gated = FxHashMap::default();
    for model in nodes {
        for &test in tests_of.get(&model.id).into_iter().flatten() {
            let part = Gated {
                model: model.id,
                is_settled: is_settled(test, model, manifest, options),
            };
            gated.insert(test.id, part);
        }
    }

    let gating_of = |node: &Compiled| Gating {
        gate: tests_of
            .get(&node.id)
            .map(|tests| gate(tests, manifest, options)),
        gated: gated.get(&node.id).copied(),
    };
    nodes.par_iter().map(gating_of).collect()
}

/// Whether the test's own script has nothing left to do once the gate has passed. A gate gives no
/// warning, logs nothing, stores no rows, and cannot see what a hook does after the commit.
fn is_settled(test: &Compiled, model: &Compiled, manifest: &Manifest, options: &Options) -> bool {
    let Materialization::DataTest(spec) = &manifest[test.id].spec.materialization else {
        return false;
    };
    let fails_where_it_warns = manifest.flags.fails_warning_tests(options)
        || spec
            .error_if
            .as_ref()
            .is_some_and(|it| it.value == spec.warn_if.value);

    fails_where_it_warns
        && !test.actions.iter().any(|action| action.item.is_line())
        && spec.storage.kind(options.store_failures).is_none()
        && model.post_hooks.iter().all(|hook| hook.in_transaction)
}

/// The tests that are one fixed query each are judged together. One whose macros ask the database
/// has to follow their steps, and so is judged by itself.
fn gate(tests: &[&Compiled], manifest: &Manifest, options: &Options) -> Result<Gate> {
    let mut gate = Gate::default();
    let mut together = vec![];
    let mut apart = vec![];

    for test in tests {
        let node = &manifest[test.id];
        let mut planner = Planner::new(test, manifest, options);
        let steps = planner.part_of_gate(&mut together);
        let steps = steps.map_err(|error| manifest.stopping(node, error))?;

        if is_judged_apart(test) {
            apart.extend(steps);
            gate.fetching_test = Some(node.label());
        } else {
            gate.steps.extend(steps);
        }
        gate.reads_clock |= test.reads_clock;
    }

    for tests in together.chunks(TESTS_IN_ONE_QUERY) {
        gate.steps.push(judging(tests.to_vec(), options));
    }
    gate.steps.extend(apart);
    Ok(gate)
}

fn is_judged_apart(test: &Compiled) -> bool {
    let is_fixed_check = |action: &Guarded<Action>| {
        action.item.is_line() || (action.when.is_empty() && matches!(action.item, Action::Check(_)))
    };
    let is_one_query = matches!(&test.body, Body::Query(branches) if branches.len() == 1);
    !is_one_query || !test.pre_hooks.is_empty() || !test.actions.iter().all(is_fixed_check)
}

fn judging(tests: Vec<TestCheck>, options: &Options) -> Step {
    let advice = match options.show_failures {
        Some(_) => UNDONE,
        None => UNDONE_UNSEEN,
    };
    Step::Check(Check::Gate { tests, advice })
}

/// The same verdict with no warning, which is left to the test's own script.
fn without_warning(verdict: Verdict) -> Option<Verdict> {
    Some(Verdict {
        warn_if: verdict.error_if.clone()?,
        ..verdict
    })
}

impl Planner<'_> {
    /// The steps of a test. Its checks go to `together`, unless it is judged apart.
    fn part_of_gate(&mut self, together: &mut Vec<TestCheck>) -> Result<Vec<Step>> {
        let compiled = self.compiled;
        let (Body::Query(branches), Materialization::DataTest(test)) =
            (&compiled.body, &self.node.spec.materialization)
        else {
            return Ok(vec![]);
        };
        for action in compiled.actions.iter().filter(|it| !it.item.is_line()) {
            self.actions(std::slice::from_ref(action))?;
        }
        self.inner_hooks(&compiled.pre_hooks)?;

        let verdicts = self.verdicts(test)?.into_iter();
        let verdicts: Vec<Verdict> = verdicts.filter_map(without_warning).collect();
        let notes = self.notes_in_gate(test.storage.kind(self.options.store_failures).is_some());

        for Guarded { when, item } in failures_of(test, branches) {
            let checks = self.checks_of_test(&item, &verdicts, &notes);
            self.show_failures(&when, &checks);
            if is_judged_apart(compiled) {
                self.steps.push_when(&when, judging(checks, self.options));
            } else {
                together.extend(checks);
            }
        }

        // In the model's script, that question would be about the model's table.
        let steps = self.steps.take();
        if ir::asks_stored(&steps) {
            return Err(self.refuse_gate("it asks whether its own table exists"));
        }
        Ok(steps)
    }

    /// Adds the node's gate, if it has one, to the unit in hand.
    pub(super) fn pass_gate(&mut self) -> Result<()> {
        let Some(gate) = self.gate.take() else {
            return Ok(());
        };
        if self.node.spec.external().is_some() {
            return Err(self.refuse_gate("no rollback undoes the file that it writes"));
        }
        if let Some(test) = gate.fetching_test
            && self.reads_fetched_after_commit()
        {
            let why = format!("both `{test}` and a hook after the commit depend on fetched values");
            return Err(self.refuse_gate(&why));
        }

        self.steps.extend(gate.steps);
        Ok(())
    }

    fn reads_fetched_after_commit(&self) -> bool {
        let mut hooks = self.compiled.post_hooks.iter();
        hooks.any(|hook| !hook.in_transaction && super::hooks::has_conditions(hook))
    }

    fn refuse_gate(&self, why: &str) -> Diagnostic {
        let place = match self.node.spec.tests_before_commit {
            Some(true) => self.node.locate(Origin::TEST_BEFORE_COMMIT),
            _ => self.node.locate(Origin::MATERIALIZED),
        };
        let node = self.node.label();
        Diagnostic::error(format!(
            "`test_before_commit` cannot hold for `{node}`: {why}"
        ))
        .at(place)
        .help("set `meta: {delsert: {test_before_commit: false}}` on it")
    }
}
