//! What to do about a diff: the commands, in order, that bring the stored tables in line.

mod line;
mod selectors;
mod stages;

pub use line::Invocation;

use super::Diff;
use super::change::Change;
use super::report::names;
use crate::emit::on_one_line;
use crate::manifest::{Manifest, NodeId};

/// Both lists are empty where the next ordinary run does all that is needed.
#[derive(Debug, Default)]
pub struct Steps {
    /// Sentences on what no command does. They come first.
    pub by_hand: Vec<String>,
    /// Lines for a POSIX shell.
    pub commands: Vec<String>,
    /// Some command has `--full-refresh`.
    refreshes: bool,
}

impl Steps {
    pub(super) fn of(diff: &Diff, invocation: &Invocation) -> Self {
        let manifest = diff.manifest;

        // A shell goes on after a migration that refuses, so no command would be safe.
        let overwriting = diff.changes.iter().filter(|it| it.remedy.overwrites);
        let occupied: Vec<&str> = overwriting
            .filter_map(|it| it.snapshot.header.relation.as_deref())
            .collect();
        let mut steps = Self::default();
        if !occupied.is_empty() {
            steps.ask(
                "Run nothing yet. Move these tables away, or give their new models other names",
                &occupied,
            );
            return steps;
        }

        let mut migrates = false;
        let mut in_the_way = vec![];
        let mut refreshed = vec![];
        let mut protected = vec![];
        let mut histories = vec![];
        for change in &diff.changes {
            let remedy = &change.remedy;
            let spec = change.id.map(|id| &manifest[id].spec);
            let is_history = spec.is_some_and(|it| it.snapshot().is_some());
            let is_protected = spec.is_some_and(|it| it.is_protected);

            // A table that is built anew needs no migration, unless it would leave an old name behind.
            let is_built_anew =
                remedy.drops_first || remedy.rebuilds && !is_history && !is_protected;
            migrates |= remedy.migrates && (!is_built_anew || change.renamed_from.is_some());

            if remedy.drops_first {
                in_the_way.extend(change.snapshot.header.relation.as_deref());
                continue;
            }

            let Some(id) = change.id.filter(|_| remedy.rebuilds) else {
                continue;
            };

            if is_history {
                histories.push(change.snapshot.name());
            } else if is_protected {
                protected.push(change.snapshot.name());
            } else {
                refreshed.push(id);
            }
        }

        steps.ask(
            "These stop the run. Copy any rows that you still need, and drop them first",
            &in_the_way,
        );
        steps.ask(
            "These ignore --full-refresh, by full_refresh=false. Mend their tables by hand, or drop them first",
            &protected,
        );
        steps.ask(
            "No command rebuilds a snapshot's history. Mend these by hand, if their old versions must follow",
            &histories,
        );
        if !migrates && refreshed.is_empty() && in_the_way.is_empty() && protected.is_empty() {
            return steps;
        }

        steps.refreshes = !refreshed.is_empty();
        if migrates {
            steps.commands.push(invocation.migrate(manifest));
        }

        steps.add_builds(diff, invocation, &refreshed);
        steps
    }

    fn add_builds(&mut self, diff: &Diff, invocation: &Invocation, refreshed: &[NodeId]) {
        let manifest = diff.manifest;
        let changed = changed_nodes(&diff.changes, manifest);
        let stages = stages::of(manifest, &diff.changes, &changed, refreshed);
        let blocking: Vec<String> = stages
            .blocking
            .iter()
            .map(|&id| manifest[id].label())
            .collect();
        let blocking: Vec<&str> = blocking.iter().map(String::as_str).collect();
        self.ask(
            "These views may stop a command before the one that builds them. Drop them first",
            &blocking,
        );

        let stages = stages.list;
        let names = selectors::Names::of(manifest);
        for (at, stage) in stages.iter().enumerate() {
            // A test may read a relation that only a later command builds.
            let runs_tests = at + 1 == stages.len();
            let selectors = names.select(&stage.nodes);
            self.commands
                .push(invocation.compile(manifest, &selectors, stage, runs_tests));
        }
    }

    fn ask(&mut self, task: &str, subjects: &[&str]) {
        if !subjects.is_empty() {
            self.by_hand.push(format!("{task}: {}.", names(subjects)));
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_hand.is_empty() && self.commands.is_empty()
    }

    /// All of it as a shell script, with the sentences in comments.
    pub(super) fn lines(&self) -> Vec<String> {
        let mut lines = vec![];
        for sentence in &self.by_hand {
            lines.push(format!("# {}", on_one_line(sentence)));
        }
        if self.refreshes {
            lines.push(
                "# A full refresh loses the rows that a model's inputs no longer have.".into(),
            );
        }
        lines.extend(self.commands.iter().cloned());
        lines
    }
}

/// The nodes that make something other than they did.
fn changed_nodes(changes: &[Change], manifest: &Manifest) -> Vec<NodeId> {
    let ids = changes
        .iter()
        .filter(|it| !it.only_layout || it.remedy.rebuilds)
        .filter_map(|it| it.id);
    ids.filter(|&id| manifest[id].makes_object()).collect()
}

/// Every node, each after its parents.
fn parents_first(manifest: &Manifest) -> Vec<NodeId> {
    let mut ids: Vec<NodeId> = manifest.ids().collect();
    ids.sort_by_key(|&id| manifest.graph.depth(id));
    ids
}
