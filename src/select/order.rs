//! The order of a run, and what each of its scripts waits for.
//!
//! As in `dbt build`, a data test comes before whatever is downstream of all that it reads, and a
//! unit test comes before its model. So a failing test keeps bad rows from spreading.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::{Selection, membership};
use crate::manifest::{Graph, Kind, Manifest, NodeId, Phase};

pub(super) fn ordered(manifest: &Manifest, chosen: &[NodeId]) -> Selection {
    let mut selection = Selection {
        nodes: vec![],
        waits_for: vec![],
        request: None,
    };

    // A selection of nothing but sources, say, runs no hooks either.
    let has_scripts = chosen.iter().any(|&id| manifest[id].has_script());
    if has_scripts {
        selection.add_start_hooks(manifest);
    }
    selection.add_nodes(manifest, chosen);
    if has_scripts {
        selection.add_end_hooks(manifest);
    }
    selection
}

impl Selection {
    fn push(&mut self, id: NodeId, waits_for: Vec<usize>) {
        self.nodes.push(id);
        self.waits_for.push(waits_for);
    }

    /// The position of the last node so far, in a list that is empty if there is none.
    fn last_position(&self) -> Vec<usize> {
        Vec::from_iter(self.nodes.len().checked_sub(1))
    }

    fn add_start_hooks(&mut self, manifest: &Manifest) {
        for hook in hooks(manifest, Phase::RunStart) {
            self.push(hook, self.last_position());
        }
    }

    /// A node waits for the nearest chosen scripts upstream, through any nodes that are not chosen
    /// or have no script. If there are none, it waits for the start hooks.
    fn add_nodes(&mut self, manifest: &Manifest, chosen: &[NodeId]) {
        let last_start_hook = self.last_position();
        let is_chosen = membership(manifest, chosen);
        let before = with_tests_in_front(manifest, chosen);

        // For each node, the positions of the scripts that a node after it has to wait for.
        let mut nearest_scripts: Vec<Vec<usize>> = vec![vec![]; before.len()];
        for id in topological(manifest, &before) {
            let mut awaited: Vec<usize> = vec![];
            for earlier in &before[id.0] {
                awaited.extend(&nearest_scripts[earlier.0]);
            }
            awaited.sort_unstable();
            awaited.dedup();

            nearest_scripts[id.0] = if is_chosen[id.0] && manifest[id].has_script() {
                vec![self.nodes.len()]
            } else {
                awaited.clone()
            };
            if is_chosen[id.0] {
                if awaited.is_empty() {
                    awaited.clone_from(&last_start_hook);
                }
                self.push(id, awaited);
            }
        }
    }

    /// The first hook waits for every script, and each other for the hook before it.
    fn add_end_hooks(&mut self, manifest: &Manifest) {
        let mut first_awaited = 0;
        for hook in hooks(manifest, Phase::RunEnd) {
            let position = self.nodes.len();
            let awaited = (first_awaited..position)
                .filter(|&earlier| manifest[self.nodes[earlier]].has_script())
                .collect();
            self.push(hook, awaited);
            first_awaited = position;
        }
    }
}

fn hooks(manifest: &Manifest, phase: Phase) -> impl Iterator<Item = NodeId> {
    manifest
        .ids()
        .filter(move |&id| manifest[id].is_hook(phase) && !manifest.excluded_hooks.contains(&id))
}

/// What comes before each node, with the chosen tests put in front of the nodes that they guard.
fn with_tests_in_front(manifest: &Manifest, chosen: &[NodeId]) -> Vec<Vec<NodeId>> {
    let graph = &manifest.graph;
    let mut before: Vec<_> = manifest.ids().map(|id| graph.before(id).to_vec()).collect();

    for &test in chosen {
        match manifest[test].kind() {
            Kind::Test => {
                for guarded in guarded_by(manifest, test) {
                    // A guarded node is shallower only in a cycle, which is reported elsewhere.
                    if graph.depth(guarded) >= graph.depth(test) {
                        before[guarded.0].push(test);
                    }
                }
            }
            // A unit test does not read its model's table, but needs the columns of the inputs.
            Kind::UnitTest => {
                if let Some(&model) = manifest[test].parents.first() {
                    before[test.0] = graph.before(model).to_vec();
                    before[model.0].push(test);
                }
            }
            _ => {}
        }
    }
    before
}

/// The first nodes that are downstream of all that a data test reads.
fn guarded_by(manifest: &Manifest, test: NodeId) -> Vec<NodeId> {
    let children = |id| manifest.graph.children(id);
    let is_no_test = |id: &NodeId| !manifest[*id].kind().is_test();
    let inputs = &manifest[test].parents;

    // Most tests read one node, and then no walk is needed.
    if let [only] = inputs[..] {
        return children(only).iter().copied().filter(is_no_test).collect();
    }

    let mut inputs_above = FxHashMap::<NodeId, usize>::default();
    for &input in inputs {
        let descendants = Graph::reach([input], usize::MAX, children);
        for descendant in descendants.into_iter().filter(is_no_test) {
            *inputs_above.entry(descendant).or_default() += 1;
        }
    }

    let is_below_all = |id: &NodeId| inputs_above.get(id) == Some(&inputs.len());
    let is_first =
        |id: &NodeId| is_below_all(id) && !manifest[*id].parents.iter().any(is_below_all);
    inputs_above.keys().copied().filter(is_first).collect()
}

/// Where a node stands among those that are ready. The least goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// Tests go first, so that a run fails early. So do sources, which only hold up their tests.
    can_wait: bool,
    /// Then the order is the project's.
    id: NodeId,
}

/// Every node after all that come before it, by Kahn's algorithm.
fn topological(manifest: &Manifest, before: &[Vec<NodeId>]) -> Vec<NodeId> {
    let rank = |id: NodeId| {
        let kind = manifest[id].kind();
        let can_wait = !kind.is_test() && kind != Kind::Source;
        Reverse(Rank { can_wait, id })
    };

    let mut after = vec![vec![]; before.len()];
    let mut ready = BinaryHeap::new();
    for id in manifest.ids() {
        for earlier in &before[id.0] {
            after[earlier.0].push(id);
        }
        if before[id.0].is_empty() {
            ready.push(rank(id));
        }
    }

    let mut still_awaited: Vec<usize> = before.iter().map(Vec::len).collect();
    let mut order = vec![];
    while let Some(Reverse(Rank { id, .. })) = ready.pop() {
        order.push(id);
        for &next in &after[id.0] {
            still_awaited[next.0] -= 1;
            if still_awaited[next.0] == 0 {
                ready.push(rank(next));
            }
        }
    }
    order
}
