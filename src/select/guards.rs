//! Which nodes the data tests of a run hold back.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::manifest::{Kind, Manifest, NodeId};

/// One bit for each of the sets of inputs that one pass over the graph looks at.
type Sets = u128;

type TestsBy = IndexMap<Vec<NodeId>, Vec<NodeId>, FxBuildHasher>;

/// Data tests that all come before the same nodes.
pub(super) struct Guard {
    pub tests: Vec<NodeId>,
    /// The first nodes that are downstream of all that each test reads.
    pub guarded: Vec<NodeId>,
}

pub(super) fn guards(manifest: &Manifest, chosen: &[NodeId]) -> Vec<Guard> {
    let mut by_inputs = TestsBy::default();
    for &test in chosen {
        if manifest[test].kind() == Kind::Test && !manifest[test].parents.is_empty() {
            let mut inputs = manifest[test].parents.clone();
            inputs.sort_unstable();
            by_inputs.entry(inputs).or_default().push(test);
        }
    }

    let graph = &manifest.graph;
    let mut by_guarded = TestsBy::default();
    let mut add = |tests: &[NodeId], mut guarded: Vec<NodeId>| {
        // A guarded node is shallower only in a cycle, which is reported elsewhere.
        let depth = tests.iter().map(|&test| graph.depth(test)).max();
        guarded.retain(|&id| !manifest[id].kind().is_test() && Some(graph.depth(id)) >= depth);
        if !guarded.is_empty() {
            by_guarded.entry(guarded).or_default().extend(tests);
        }
    };

    // Most tests read one node, and then no walk is needed.
    let mut of_several = vec![];
    for (inputs, tests) in &by_inputs {
        match inputs[..] {
            [only] => add(tests, graph.children(only).to_vec()),
            _ => of_several.push(&inputs[..]),
        }
    }

    if !of_several.is_empty() {
        let mut top_down: Vec<NodeId> = manifest.ids().collect();
        top_down.retain(|&id| !manifest[id].kind().is_test());
        top_down.sort_by_key(|&id| graph.depth(id));

        // The longest set of a pass decides its cost.
        of_several.sort_by_key(|inputs| inputs.len());
        for sets in of_several.chunks(Sets::BITS as usize) {
            for (&inputs, guarded) in sets.iter().zip(first_below(manifest, &top_down, sets)) {
                add(&by_inputs[inputs], guarded);
            }
        }
    }

    let guard = |(guarded, tests)| Guard { tests, guarded };
    by_guarded.into_iter().map(guard).collect()
}

/// For each set of inputs, the first nodes that are downstream of all its members. The sets share
/// their walks, since thousands of them may have a node in common that most of the project is below.
fn first_below(manifest: &Manifest, top_down: &[NodeId], sets: &[&[NodeId]]) -> Vec<Vec<NodeId>> {
    let of_parents = |sets_by_node: &[Sets], id: NodeId| {
        let parents = manifest[id].parents.iter();
        parents.fold(0, |all, parent| all | sets_by_node[parent.0])
    };

    // Each round takes one member of every set, and a shorter set repeats its own. A node keeps a
    // set's bit only if it is below the member of each round.
    let mut below_all = vec![Sets::MAX; manifest.nodes.len()];
    let longest = sets.iter().map(|inputs| inputs.len()).max();
    for member in 0..longest.unwrap_or(0) {
        let mut at_or_below: Vec<Sets> = vec![0; manifest.nodes.len()];
        for (bit, inputs) in sets.iter().enumerate() {
            at_or_below[inputs[member % inputs.len()].0] |= 1 << bit;
        }
        for &id in top_down {
            let below = of_parents(&at_or_below, id);
            at_or_below[id.0] |= below;
            below_all[id.0] &= below;
        }
    }

    // A node is among the first of a set if it is below all the members, and none of its parents is.
    let mut first = vec![vec![]; sets.len()];
    for &id in top_down {
        let mut is_first_of = below_all[id.0] & !of_parents(&below_all, id);
        while is_first_of != 0 {
            first[is_first_of.trailing_zeros() as usize].push(id);
            is_first_of &= is_first_of - 1;
        }
    }
    first
}
