//! Dividing the nodes among commands.
//!
//! `--full-refresh` holds for a whole command, so an incremental model that must keep its rows
//! cannot share one with a model that must lose them.

use rustc_hash::FxHashSet;

use super::parents_first;
use crate::manifest::{Manifest, NodeId};

pub(super) struct Stage {
    pub is_refresh: bool,
    pub nodes: Vec<NodeId>,
}

/// Builds `wanted`, `refreshed`, and what is computed anew from those.
pub(super) fn of(manifest: &Manifest, wanted: &[NodeId], refreshed: &[NodeId]) -> Vec<Stage> {
    let refreshed: FxHashSet<NodeId> = refreshed.iter().copied().collect();
    let mut is_built: FxHashSet<NodeId> = wanted.iter().chain(&refreshed).copied().collect();

    // The even rounds have the flag, and the odd ones do not.
    let mut round_of = vec![0; manifest.nodes.len()];
    let mut rounds: Vec<Vec<NodeId>> = vec![];

    for id in parents_first(manifest) {
        let node = &manifest[id];
        let mut round = node
            .parents
            .iter()
            .map(|it| round_of[it.0])
            .max()
            .unwrap_or(0);

        // A table that keeps its rows, and that no hazard names, is right as it is.
        if node.enabled
            && !node.spec.keeps_rows()
            && node.parents.iter().any(|it| is_built.contains(it))
        {
            is_built.insert(id);
        }

        if is_built.contains(&id) && node.has_script() && node.makes_object() {
            let heeds_flag = node.spec.incremental().is_some()
                && node.spec.keeps_rows()
                && !node.spec.is_protected;
            if heeds_flag && refreshed.contains(&id) != (round % 2 == 0) {
                round += 1;
            }
            rounds.resize(rounds.len().max(round + 1), vec![]);
            rounds[round].push(id);
        }
        round_of[id.0] = round;
    }

    let mut stages: Vec<Stage> = vec![];
    for nodes in rounds.into_iter().filter(|it| !it.is_empty()) {
        let is_refresh = nodes.iter().any(|id| refreshed.contains(id));
        match stages.last_mut() {
            Some(last) if last.is_refresh == is_refresh => last.nodes.extend(nodes),
            _ => stages.push(Stage { is_refresh, nodes }),
        }
    }
    stages
}
