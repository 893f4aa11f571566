//! The nodes below a change.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Diff;
use super::change::Change;
use super::report::names;
use crate::manifest::{Kind, Node, NodeId};

/// A report shows only the nearest. To count all below each link of a long chain would take quadratic time.
const WALKED_FOR_EACH_CHANGE: usize = 500;

/// The JSON lists all below each change while that makes no more than this many nodes in all.
const LISTED_IN_ALL: usize = 1_000_000;
/// Otherwise it lists this many for each.
const LISTED_FOR_EACH_CHANGE: usize = 100;

/// The models, snapshots and exposures downstream of a change, nearest first.
pub(super) struct Downstream {
    pub labels: Vec<String>,
    pub is_complete: bool,
}

impl Diff<'_> {
    /// How many nodes the JSON follows below each change.
    pub(super) fn downstream_limit(&self) -> usize {
        let mut count = 0;
        for change in &self.changes {
            count += self.nearest(&[change], usize::MAX).len();
            if count > LISTED_IN_ALL {
                return LISTED_FOR_EACH_CHANGE;
            }
        }
        LISTED_IN_ALL
    }

    pub(super) fn downstream(&self, change: &Change, limit: usize) -> Downstream {
        let mut walked = self.nearest(&[change], limit + 1);
        let is_complete = walked.len() <= limit;
        walked.truncate(limit);
        Downstream {
            labels: self.labels(&walked),
            is_complete,
        }
    }

    /// What is downstream of any of these as a line of a report, unless nothing is.
    pub(super) fn downstream_fact(&self, changes: &[&Change]) -> Option<String> {
        let most = WALKED_FOR_EACH_CHANGE * changes.len();
        let walked = self.nearest(changes, most);
        let labels = self.labels(&walked);
        if labels.is_empty() {
            return None;
        }

        let is_cut = walked.len() >= most;
        let prefix = if is_cut {
            "downstream, at least"
        } else {
            "downstream"
        };
        Some(format!("{prefix}: {}", names(&labels)))
    }

    fn nearest(&self, changes: &[&Change], most: usize) -> Vec<NodeId> {
        // What lies below a node that is only reached is listed where the change starts.
        let starts = changes.iter().filter(|change| !change.is_only_reached);
        let mut pending: VecDeque<NodeId> = starts.filter_map(|change| change.id).collect();
        let mut seen = FxHashSet::default();
        let mut reached = vec![];

        while let Some(parent) = pending.pop_front() {
            for &child in self.manifest.graph.children(parent) {
                if reached.len() == most {
                    return reached;
                }
                // Nothing reads a test, and thousands of them must not use up the walk.
                if self.manifest[child].kind() != Kind::Test && seen.insert(child) {
                    reached.push(child);
                    pending.push_back(child);
                }
            }
        }
        reached
    }

    fn labels(&self, ids: &[NodeId]) -> Vec<String> {
        let nodes = ids.iter().map(|&id| &self.manifest[id]);
        let listed = nodes
            .filter(|node| matches!(node.kind(), Kind::Model | Kind::Snapshot | Kind::Exposure));
        listed.map(Node::label).collect()
    }
}
