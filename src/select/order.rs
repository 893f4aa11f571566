//! The order of a run. As in `dbt build`, a test comes before whatever is downstream of all that it reads.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::Selection;
use crate::manifest::{Graph, Kind, Manifest, NodeId, Phase, Resource};

pub(super) fn ordered(manifest: &Manifest, chosen: &[NodeId]) -> Selection {
    let runs_anything = chosen.iter().any(|&id| manifest[id].has_script());
    let hooks = |wanted: Phase| {
        manifest.ids().filter(move |&id| {
            runs_anything
                && matches!(manifest[id].resource, Resource::Hook(phase, _) if phase == wanted)
        })
    };
    let before = with_gates(manifest, chosen);
    let mut is_chosen = vec![false; before.len()];
    chosen.iter().for_each(|id| is_chosen[id.0] = true);

    let mut selection = Selection {
        nodes: hooks(Phase::RunStart).collect(),
        waits_for: vec![],
        selector: None,
        resource_types: vec![],
    };
    selection
        .waits_for
        .extend((0..selection.nodes.len()).map(|at| Vec::from_iter(at.checked_sub(1))));
    let last_start_hook = selection.nodes.len().checked_sub(1);
    // For each node, the positions of the nearest chosen scripts at or above it.
    let mut nearest: Vec<Vec<usize>> = vec![vec![]; before.len()];
    for id in topological(manifest, &before) {
        let mut awaited: Vec<usize> = before[id.0]
            .iter()
            .flat_map(|parent| &nearest[parent.0])
            .copied()
            .collect();
        awaited.sort_unstable();
        awaited.dedup();
        nearest[id.0] = if is_chosen[id.0] && manifest[id].has_script() {
            vec![selection.nodes.len()]
        } else {
            awaited.clone()
        };
        if is_chosen[id.0] {
            selection.nodes.push(id);
            selection.waits_for.push(if awaited.is_empty() {
                Vec::from_iter(last_start_hook)
            } else {
                awaited
            });
        }
    }
    for (at, hook) in hooks(Phase::RunEnd).enumerate() {
        let first = if at == 0 {
            0
        } else {
            selection.nodes.len() - 1
        };
        selection.waits_for.push(
            (first..selection.nodes.len())
                .filter(|&earlier| manifest[selection.nodes[earlier]].has_script())
                .collect(),
        );
        selection.nodes.push(hook);
    }
    selection
}

/// What each node waits for, with the chosen tests put in front of the nodes that they guard.
fn with_gates(manifest: &Manifest, chosen: &[NodeId]) -> Vec<Vec<NodeId>> {
    let graph = &manifest.graph;
    let mut before: Vec<Vec<NodeId>> = manifest.ids().map(|id| graph.before(id).to_vec()).collect();
    let is_built = |id: &NodeId| !manifest[*id].kind().is_test();
    for &test in chosen
        .iter()
        .filter(|&&id| manifest[id].kind() == Kind::Test)
    {
        let guarded = match &manifest[test].parents[..] {
            [only] => graph
                .children(*only)
                .iter()
                .copied()
                .filter(is_built)
                .collect(),
            parents => {
                let mut counts = FxHashMap::<NodeId, usize>::default();
                for below in parents
                    .iter()
                    .flat_map(|&parent| Graph::reach([parent], usize::MAX, |id| graph.children(id)))
                    .filter(is_built)
                {
                    *counts.entry(below).or_default() += 1;
                }
                let below_all = |id: &NodeId| counts.get(id) == Some(&parents.len());
                counts
                    .keys()
                    .copied()
                    .filter(|id| below_all(id) && !manifest[*id].parents.iter().any(below_all))
                    .collect::<Vec<_>>()
            }
        };
        // Depth guards against a cycle, which is reported elsewhere.
        guarded
            .into_iter()
            .filter(|&id| graph.depth(id) >= graph.depth(test))
            .for_each(|id| before[id.0].push(test));
    }
    for &test in chosen
        .iter()
        .filter(|&&id| manifest[id].kind() == Kind::UnitTest)
    {
        if let Some(&model) = manifest[test].parents.first() {
            before[test.0] = graph.before(model).to_vec();
            before[model.0].push(test);
        }
    }
    before
}

/// Every node after those it waits for. Of those that are ready, tests go first, and then the order is the project's.
fn topological(manifest: &Manifest, before: &[Vec<NodeId>]) -> Vec<NodeId> {
    let (mut waiting, mut after) = (
        before.iter().map(Vec::len).collect::<Vec<_>>(),
        vec![vec![]; before.len()],
    );
    manifest.ids().for_each(|id| {
        before[id.0]
            .iter()
            .for_each(|parent| after[parent.0].push(id))
    });
    let rank = |id: NodeId| {
        Reverse((
            !matches!(
                manifest[id].kind(),
                Kind::Source | Kind::Test | Kind::UnitTest
            ),
            id,
        ))
    };
    let mut ready: BinaryHeap<_> = manifest
        .ids()
        .filter(|id| waiting[id.0] == 0)
        .map(rank)
        .collect();
    std::iter::from_fn(|| {
        let Reverse((_, id)) = ready.pop()?;
        for &next in &after[id.0] {
            waiting[next.0] -= 1;
            ready.extend((waiting[next.0] == 0).then(|| rank(next)));
        }
        Some(id)
    })
    .collect()
}
