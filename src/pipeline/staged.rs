//! `compile --staged`, and each round that its Makefile compiles: which nodes can run now, which
//! ask the database first, and which wait for those.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Run, Scripts};
use crate::compile::{self, Compiled, Progress, Question, Stage, Wanted};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::emit::Emitted;
use crate::manifest::{NodeId, Phase};
use crate::output::{self, NodeProbe, RunState, Turn, Turns};

/// A probe's answer should lead to a further question. This many rounds may pass without one, as
/// when the rows behind an answer change meanwhile.
const SPARE_ROUNDS: usize = 3;

/// One compile of a staged run.
pub struct Round {
    /// Those of the nodes that have all their answers.
    pub scripts: Scripts,
    pub turns: Turns,
}

/// What the selected nodes give with the answers so far.
struct Attempt {
    emitted: Vec<Emitted>,
    probes: FxHashMap<NodeId, NodeProbe>,
    messages: Vec<Diagnostic>,
}

impl Run {
    /// The compile before any run, which has no answers. Every error goes to `diagnostics`.
    pub fn first_round(mut self, diagnostics: &Diagnostics, progress: Progress) -> Result<Round> {
        self.select_tests_of_gates(diagnostics)?;
        let mut attempt = self.attempt(None, progress);
        let turns = self.turns(&mut attempt, None);

        // A test may yet do without a probe, once the columns of its model's inputs are known.
        attempt.messages.retain(|it| !it.needs_probe);
        diagnostics.extend(attempt.messages);
        for turn in turns.values() {
            if let Turn::Fails(errors) = turn {
                diagnostics.extend(errors.iter().filter(|it| it.needs_probe).cloned());
            }
        }

        let runs = |id| matches!(turns.get(&id), Some(Turn::Runs));
        attempt.emitted.retain(|it| runs(it.compiled.id));
        Ok(self.into_round(attempt.emitted, turns))
    }

    /// A compile during a run. A node's error is left for its turn, so that it fails only that node.
    pub fn later_round(
        mut self,
        state: &RunState,
        resumes: bool,
        diagnostics: &Diagnostics,
    ) -> Result<Round> {
        self.select_tests_of_gates(diagnostics)?;
        let mut attempt = self.attempt(Some(state), super::NO_PROGRESS);
        if resumes && self.reopen_unfinished(&attempt.emitted, state)? {
            attempt = self.attempt(Some(state), super::NO_PROGRESS);
        }

        let turns = self.turns(&mut attempt, Some(state));
        let mut messages = attempt.messages;
        messages.retain(|it| !it.is_error() || it.nodes.is_empty());
        diagnostics.extend(messages);
        Ok(self.into_round(attempt.emitted, turns))
    }

    fn into_round(self, emitted: Vec<Emitted>, turns: Turns) -> Round {
        let scripts = Scripts {
            queries: vec![],
            run: self,
            emitted,
            diagnostics: vec![],
            wrong_names: vec![],
        };
        Round { scripts, turns }
    }

    fn attempt(&self, state: Option<&RunState>, progress: Progress) -> Attempt {
        let diagnostics = Diagnostics::default();
        let mut catalogs = FxHashMap::default();
        let mut unreadable = vec![];
        for &id in &self.selection.nodes {
            match state.and_then(|it| it.answers(id)) {
                Some(Ok(catalog)) => {
                    catalogs.insert(id, Arc::new(catalog));
                }
                Some(Err(error)) => {
                    diagnostics.push(self.manifest.stopping(&self.manifest[id], error));
                    unreadable.push(id);
                }
                None => {}
            }
        }

        let stage = Arc::new(Stage::new(catalogs));
        let mut nodes = compile::compile_stage(
            &self.manifest,
            &self.selection,
            &stage,
            &self.options,
            &diagnostics,
            progress,
        );

        let mut questions = stage.take_questions();
        questions.retain(|id, _| !unreadable.contains(id));
        let probes = self.probes(questions, state, &diagnostics);
        nodes.retain(|it| !probes.contains_key(&it.id) && !unreadable.contains(&it.id));
        self.withhold_untested(&mut nodes, &probes, &diagnostics);

        Attempt {
            emitted: self.emit(nodes, &diagnostics).flatten_iter().collect(),
            probes,
            messages: diagnostics.take(),
        }
    }

    /// The probe of each node that another round can help. Any other is stopped by its error.
    fn probes(
        &self,
        mut questions: FxHashMap<NodeId, Question>,
        state: Option<&RunState>,
        diagnostics: &Diagnostics,
    ) -> FxHashMap<NodeId, NodeProbe> {
        let mut probes = FxHashMap::default();
        for id in self.with_scripts() {
            let Some(question) = questions.remove(&id) else {
                continue;
            };
            let wanted = Wanted {
                relations: question.relations,
                queries: question.queries,
                ..Wanted::default()
            };
            let probe = NodeProbe::new(&self.manifest, wanted);

            let asked = state.map_or(vec![], |it| it.probes_run(id));
            if !asked.contains(&probe.version) && asked.len() < probe.size + SPARE_ROUNDS {
                probes.insert(id, probe);
            } else if let Some(mut error) = question.error {
                // An error that no answer could mend keeps its own help.
                if error.needs_probe || error.help.is_none() {
                    error = error.note("the last round made no progress", None).help(
                        "its probe ran after all that the node waits for. \
                         If it asks about another model, add `-- depends_on: {{ ref('NAME') }}`",
                    );
                }
                diagnostics.push(self.manifest.stopping(&self.manifest[id], error));
            }
        }
        probes
    }

    /// Takes away each model whose script would lack a test that is to come before its commit.
    fn withhold_untested(
        &self,
        nodes: &mut Vec<Compiled>,
        probes: &FxHashMap<NodeId, NodeProbe>,
        diagnostics: &Diagnostics,
    ) {
        let manifest = &self.manifest;
        let mut is_compiled = vec![false; manifest.nodes.len()];
        for node in nodes.iter() {
            is_compiled[node.id.0] = true;
        }

        for test in self.with_scripts() {
            let Some(model) = manifest.gated_by(test, &self.options) else {
                continue;
            };
            if is_compiled[test.0] || !is_compiled[model.0] {
                continue;
            }
            is_compiled[model.0] = false;

            let why = if probes.contains_key(&test) {
                "needs a probe, which cannot come between the build and its commit"
            } else {
                "does not compile"
            };
            let error = Diagnostic::error(format!(
                "`test_before_commit` cannot hold for `{}`: the test `{}` {why}",
                manifest[model].label(),
                manifest[test].label()
            ))
            .at(manifest[test].place.clone())
            .help("set `meta: {delsert: {test_before_commit: false}}` on the test");
            diagnostics.push(error.needing_probe().stops(manifest[model].label()));
        }
        nodes.retain(|it| is_compiled[it.id.0]);
    }

    /// As a run resumes, each node that has to run again loses its answers, since what they are
    /// about may have been mended. Says whether any had some.
    fn reopen_unfinished(&self, emitted: &[Emitted], state: &RunState) -> Result<bool> {
        let manifest = &self.manifest;
        let mut is_finished = vec![false; manifest.nodes.len()];
        let versions: Vec<_> = emitted.par_iter().map(output::version_of).collect();
        for (script, version) in emitted.iter().zip(versions) {
            let id = script.compiled.id;
            is_finished[id.0] = state.finished_version(id) == Some(version?);
        }

        let steps = &self.selection.steps;
        let mut had_answers = false;
        // For each step, whether it is a barrier with something before it that has to run again.
        let mut passes_on = vec![false; steps.len()];
        for (at, step) in steps.iter().enumerate() {
            let ends_run = step
                .node
                .is_some_and(|id| manifest[id].is_hook(Phase::RunEnd));
            // A test changes nothing below it. The hooks at the end also wait for the nodes that
            // the run's goals leave out.
            let reopens = |&awaited: &usize| {
                let Some(parent) = steps[awaited].node else {
                    return passes_on[awaited];
                };
                let counts = !ends_run || state.has_ever_finished(parent);
                !is_finished[parent.0] && !manifest[parent].kind().is_test() && counts
            };
            let is_reopened = step.waits_for.iter().any(reopens);
            let Some(id) = step.node else {
                passes_on[at] = is_reopened;
                continue;
            };

            if is_reopened {
                is_finished[id.0] = false;
            }
            if !is_finished[id.0] {
                had_answers |= state.reopen(id)?;
            }
        }
        Ok(had_answers)
    }

    fn turns(&self, attempt: &mut Attempt, state: Option<&RunState>) -> Turns {
        let manifest = &self.manifest;
        let mut is_emitted = vec![false; manifest.nodes.len()];
        for script in &attempt.emitted {
            is_emitted[script.compiled.id.0] = true;
        }

        let steps = &self.selection.steps;
        let mut turns = Turns::default();
        // For each step, whether it has run or does so in this round.
        let mut is_coming = vec![false; steps.len()];
        for (at, step) in steps.iter().enumerate() {
            let holds_back = |&awaited: &usize| {
                !is_coming[awaited] && output::share_a_phase(manifest, step, &steps[awaited])
            };
            let is_held = step.waits_for.iter().any(holds_back);
            let Some(id) = step.node else {
                is_coming[at] = !is_held;
                continue;
            };

            let turn = if let Some(version) = state.and_then(|it| it.finished_version(id)) {
                Turn::Done(version)
            } else if is_held || state.is_some_and(|it| it.has_failed(id)) {
                Turn::Waits
            } else if let Some(probe) = attempt.probes.remove(&id) {
                Turn::Asks(probe)
            } else if is_emitted[id.0] {
                Turn::Runs
            } else {
                Turn::Fails(errors_of(&manifest[id].label(), &attempt.messages))
            };
            is_coming[at] = matches!(turn, Turn::Runs | Turn::Done(_));
            turns.insert(id, turn);
        }
        turns
    }

    fn with_scripts(&self) -> impl Iterator<Item = NodeId> {
        let selected = self.selection.nodes.iter().copied();
        selected.filter(|&id| self.manifest[id].has_script())
    }
}

fn errors_of(label: &str, messages: &[Diagnostic]) -> Vec<Diagnostic> {
    let stops_it = |it: &&Diagnostic| it.is_error() && it.nodes.iter().any(|node| node == label);
    messages.iter().filter(stops_it).cloned().collect()
}
