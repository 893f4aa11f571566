//! The order of a run, and what each of its scripts waits for.
//!
//! As in `dbt build`, a data test comes before whatever is downstream of all that it reads, and a
//! unit test comes before its model. So a failing test keeps bad rows from spreading.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::guards::guards;
use super::{Selection, Step, membership};
use crate::manifest::{Kind, Manifest, Node, NodeId, Phase};

/// A barrier has to make the lists of waits this many times shorter.
const LEAST_SAVING: usize = 16;
/// A list may grow with each link of a chain of nodes that do not run. A barrier ends that here.
const LONGEST_PASSED_ON: usize = 128;

pub(super) fn ordered(manifest: &Manifest, chosen: &[NodeId]) -> Selection {
    let mut selection = Selection::unordered(manifest, vec![]);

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
    /// Returns its position.
    fn add_step(&mut self, node: Option<NodeId>, waits_for: Vec<usize>) -> usize {
        self.steps.push(Step { node, waits_for });
        self.steps.len() - 1
    }

    /// The position of the last step so far, in a list that is empty if there is none.
    fn last_position(&self) -> Vec<usize> {
        Vec::from_iter(self.steps.len().checked_sub(1))
    }

    fn add_start_hooks(&mut self, manifest: &Manifest) {
        for hook in hooks(manifest, Phase::RunStart) {
            self.nodes.push(hook);
            if manifest[hook].has_script() {
                self.add_step(Some(hook), self.last_position());
            }
        }
    }

    /// A node waits for the nearest chosen scripts upstream, through any nodes that are not chosen
    /// or have no script. If there are none, it waits for the start hooks.
    fn add_nodes(&mut self, manifest: &Manifest, chosen: &[NodeId]) {
        let last_start_hook = self.last_position();
        let is_chosen = membership(manifest, chosen);
        let node_at = |point: usize| (is_chosen.get(point) == Some(&true)).then_some(NodeId(point));
        let script_at = |point: usize| node_at(point).filter(|&id| manifest[id].has_script());

        let before = with_tests_in_front(manifest, chosen);
        let order = topological(manifest, &before);
        self.nodes.extend(order.iter().copied().filter_map(node_at));

        // For each point, how many that are scripts or lead to one come right after it.
        let mut waiting = vec![0; before.len()];
        for &point in order.iter().rev() {
            if script_at(point).is_some() || waiting[point] > 0 {
                for &earlier in &before[point] {
                    waiting[earlier] += 1;
                }
            }
        }

        // For each point, the positions of the steps that one after it has to wait for.
        let mut nearest_steps: Vec<Vec<usize>> = vec![vec![]; before.len()];
        for point in order {
            let script = script_at(point);
            if script.is_none() && waiting[point] == 0 {
                continue;
            }

            let mut awaited: Vec<usize> = vec![];
            for &earlier in &before[point] {
                awaited.extend(&nearest_steps[earlier]);
            }
            awaited.sort_unstable();
            awaited.dedup();
            if script.is_some() && awaited.is_empty() {
                awaited.clone_from(&last_start_hook);
            }

            let is_step = script.is_some() || needs_barrier(awaited.len(), waiting[point]);
            nearest_steps[point] = if is_step {
                vec![self.add_step(script, awaited)]
            } else {
                awaited
            };
        }
    }

    /// The first hook waits for every script, and each other for the hook before it.
    fn add_end_hooks(&mut self, manifest: &Manifest) {
        let mut first_awaited = 0;
        for hook in hooks(manifest, Phase::RunEnd) {
            self.nodes.push(hook);
            if manifest[hook].has_script() {
                let earlier = first_awaited..self.steps.len();
                let awaited = earlier.filter(|&at| self.steps[at].node.is_some());
                first_awaited = self.add_step(Some(hook), awaited.collect());
            }
        }
    }
}

fn needs_barrier(awaited: usize, waiting: usize) -> bool {
    awaited > LONGEST_PASSED_ON || awaited * waiting > LEAST_SAVING * (awaited + waiting)
}

fn hooks(manifest: &Manifest, phase: Phase) -> impl Iterator<Item = NodeId> {
    manifest
        .ids()
        .filter(move |&id| manifest[id].is_hook(phase) && !manifest.excluded_hooks.contains(&id))
}

/// What comes before each point, with the chosen tests put in front of the nodes that they guard.
///
/// The first points are the manifest's nodes. Each of the others stands between some tests and the
/// nodes that they guard, so that there is no edge from each of those to each of these.
fn with_tests_in_front(manifest: &Manifest, chosen: &[NodeId]) -> Vec<Vec<usize>> {
    let graph = &manifest.graph;
    let points = |ids: &[NodeId]| ids.iter().map(|id| id.0).collect::<Vec<_>>();
    let mut before: Vec<_> = manifest.ids().map(|id| points(graph.before(id))).collect();

    // A unit test does not read its model's table, but needs the columns of the inputs.
    for &test in chosen {
        if manifest[test].kind() == Kind::UnitTest
            && let Some(&model) = manifest[test].parents.first()
        {
            before[test.0] = points(graph.before(model));
            before[model.0].push(test.0);
        }
    }

    for guard in guards(manifest, chosen) {
        let between = before.len();
        before.push(points(&guard.tests));
        for guarded in guard.guarded {
            before[guarded.0].push(between);
        }
    }
    before
}

/// Where a point stands among those that are ready. The least goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// Tests go first, so that a run fails early. So do sources, which only hold up their tests.
    can_wait: bool,
    /// Then the order is the project's.
    point: usize,
}

/// Every point after all that come before it, by Kahn's algorithm.
fn topological(manifest: &Manifest, before: &[Vec<usize>]) -> Vec<usize> {
    let rank = |point: usize| {
        let kind = manifest.nodes.get(point).map(Node::kind);
        let can_wait = kind.is_some_and(|kind| !kind.is_test() && kind != Kind::Source);
        Reverse(Rank { can_wait, point })
    };

    let mut after = vec![vec![]; before.len()];
    let mut ready = BinaryHeap::new();
    for (point, earlier_points) in before.iter().enumerate() {
        for &earlier in earlier_points {
            after[earlier].push(point);
        }
        if earlier_points.is_empty() {
            ready.push(rank(point));
        }
    }

    let mut still_awaited: Vec<usize> = before.iter().map(Vec::len).collect();
    let mut order = vec![];
    while let Some(Reverse(Rank { point, .. })) = ready.pop() {
        order.push(point);
        for &next in &after[point] {
            still_awaited[next] -= 1;
            if still_awaited[next] == 0 {
                ready.push(rank(next));
            }
        }
    }
    order
}
