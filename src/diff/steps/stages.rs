//! Dividing the nodes among commands.
//!
//! `--full-refresh` holds for a whole command, so an incremental model that must keep its rows
//! cannot share one with a model that must lose them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::parents_first;
use crate::dialect::Feature;
use crate::diff::change::{Change, Status};
use crate::manifest::{Manifest, NodeId};
use crate::sql::RelationKind;

pub(super) struct Stage {
    pub is_refresh: bool,
    pub nodes: Vec<NodeId>,
}

pub(super) struct Stages {
    pub list: Vec<Stage>,
    /// Views that stop one command, and that only a later one can build.
    pub blocking: Vec<NodeId>,
}

/// The rounds in which a relation, or those that a view reads, get other columns.
#[derive(Clone, Copy, Default)]
struct Reshaping {
    /// The first that may break a view.
    breaks: Option<usize>,
    last: Option<usize>,
}

impl Reshaping {
    fn of(change: &Change, round: usize) -> Self {
        let is_unknown = change.snapshot.header.columns.is_none();
        let breaks = !change.columns_removed.is_empty() || !change.types.is_empty();
        let is_new = change.status == Status::Added || change.renamed_from.is_some();
        let reshapes = breaks || is_unknown || is_new || !change.columns_added.is_empty();
        Self {
            breaks: breaks.then_some(round),
            last: reshapes.then_some(round),
        }
    }

    fn and(self, other: Self) -> Self {
        Self {
            breaks: self.breaks.into_iter().chain(other.breaks).min(),
            last: self.last.max(other.last),
        }
    }
}

/// Builds `wanted`, `refreshed`, and what is computed anew from those.
pub(super) fn of(
    manifest: &Manifest,
    changes: &[Change],
    wanted: &[NodeId],
    refreshed: &[NodeId],
) -> Stages {
    let changes: FxHashMap<NodeId, &Change> =
        changes.iter().filter_map(|it| Some((it.id?, it))).collect();
    let guards_views = manifest.dialect.has(Feature::GuardingViews);
    let mut reshaping = vec![Reshaping::default(); manifest.nodes.len()];
    let mut blocking = vec![];

    let refreshed: FxHashSet<NodeId> = refreshed.iter().copied().collect();
    let mut is_built: FxHashSet<NodeId> = wanted.iter().chain(&refreshed).copied().collect();

    // The even rounds run with `--full-refresh`, and the odd ones without.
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

        let above = node
            .parents
            .iter()
            .fold(Reshaping::default(), |all, it| all.and(reshaping[it.0]));
        let Some(change) = changes.get(&id) else {
            if node.is_ephemeral() {
                reshaping[id.0] = above;
            }
            continue;
        };

        // A stored view stops the run that takes a column from it, unless that run builds the view too.
        let mut shaped_in = round;
        let is_stored_view =
            node.builds() == Some(RelationKind::View) && change.status == Status::Changed;
        if guards_views
            && is_stored_view
            && is_built.contains(&id)
            && let Some(last) = above.last
        {
            shaped_in = last;
            if above.breaks.is_some_and(|first| first < last) {
                blocking.push(id);
            }
            if last < round {
                rounds[last].push(id);
            }
        }
        reshaping[id.0] = Reshaping::of(change, shaped_in);
    }

    let mut stages: Vec<Stage> = vec![];
    for nodes in rounds.into_iter().filter(|it| !it.is_empty()) {
        let is_refresh = nodes.iter().any(|id| refreshed.contains(id));
        match stages.last_mut() {
            Some(last) if last.is_refresh == is_refresh => {
                last.nodes.extend(nodes);
                last.nodes
                    .sort_by_key(|id| (manifest.graph.depth(*id), id.0));
                last.nodes.dedup();
            }
            _ => stages.push(Stage { is_refresh, nodes }),
        }
    }
    Stages {
        list: stages,
        blocking,
    }
}
