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
}

impl Steps {
    pub(super) fn of(diff: &Diff, invocation: &Invocation) -> Self {
        let manifest = diff.manifest;

        let mut migrates = false;
        let mut in_the_way = vec![];
        let mut refreshed = vec![];
        let mut protected = vec![];
        let mut histories = vec![];
        for change in &diff.changes {
            let remedy = &change.remedy;
            migrates |= remedy.migrates;
            if remedy.drops_first {
                in_the_way.extend(change.snapshot.header.relation.as_deref());
                continue;
            }

            let Some(id) = change.id.filter(|_| remedy.rebuilds) else {
                continue;
            };

            let spec = &manifest[id].spec;
            if spec.snapshot().is_some() {
                histories.push(change.snapshot.name());
            } else if spec.is_protected {
                protected.push(change.snapshot.name());
            } else {
                refreshed.push(id);
            }
        }

        let mut steps = Self::default();
        steps.ask("Drop these first, since they stop the run", &in_the_way);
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

        if migrates {
            steps.commands.push(invocation.migrate(manifest));
        }

        let changed = changed_nodes(&diff.changes, manifest);
        let stages = stages::of(manifest, &changed, &refreshed);
        let names = selectors::Names::of(manifest);
        for (at, stage) in stages.iter().enumerate() {
            // A test may read a relation that only a later command builds.
            let runs_tests = at + 1 == stages.len();
            let selectors = names.select(&stage.nodes);
            steps.commands.push(invocation.compile(
                manifest,
                &selectors,
                stage.is_refresh,
                runs_tests,
            ));
        }
        steps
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
        let comments = self
            .by_hand
            .iter()
            .map(|it| format!("# {}", on_one_line(it)));
        comments.chain(self.commands.iter().cloned()).collect()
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
