//! What the same compile does downstream of a node.

use rustc_hash::FxHashSet;

use crate::manifest::{Graph, Kind, Manifest, Node, NodeId};
use crate::sql::{Relation, RelationKind};

/// How many views beyond its own children a script names. The limit keeps the output linear in the
/// size of the project.
const FURTHER_VIEWS: usize = 16;
/// The same below an ephemeral model, whose children read the node itself.
const FURTHER_READERS: usize = 4 * FURTHER_VIEWS;

/// The relations below the node that the compile builds again. A script need not keep such a view working, since a
/// later script replaces it.
pub(super) fn rebuilt_next(id: NodeId, manifest: &Manifest, selected: &[bool]) -> Vec<Relation> {
    dependents(id, manifest)
        .into_iter()
        .filter(|&id| selected[id.0] && manifest[id].builds().is_some())
        .map(|id| manifest[id].relation.stored(manifest.dialect.syntax()))
        .collect()
}

/// Whether the compile has a query that reads the node's table and another, through any views.
/// Only for such a query do statistics pay: a test or an aggregate has much the same plan without.
pub(super) fn is_joined_next(id: NodeId, manifest: &Manifest, selected: &[bool]) -> bool {
    if !holds_rows(&manifest[id]) {
        return false;
    }

    // Each is the node or a view above it, and says whether its query has joined by then.
    let mut read = vec![(id, false)];
    let mut next = 0;
    while let Some(&(parent, has_joined)) = read.get(next) {
        let limit = if next == 0 {
            usize::MAX
        } else {
            FURTHER_READERS
        };
        for &child in manifest.graph.children(parent).iter().take(limit) {
            let node = &manifest[child];
            let is_test = node.kind().is_test();
            let joins = has_joined || !is_test && node.parents.len() > 1;

            if is_test || holds_rows(node) {
                if joins && selected[child.0] {
                    return true;
                }
            } else if node.kind() == Kind::Model && read.len() < FURTHER_READERS {
                read.push((child, joins));
            }
        }
        next += 1;
    }
    false
}

fn holds_rows(node: &Node) -> bool {
    node.builds().is_some_and(|kind| kind != RelationKind::View)
}

/// The node's children, and then the nearest of the views below those.
fn dependents(id: NodeId, manifest: &Manifest) -> Vec<NodeId> {
    let mut found = Graph::reach([id], 1, |id| manifest.graph.children(id));
    let child_count = found.len();
    let mut seen: FxHashSet<_> = found.iter().copied().collect();

    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        let is_ephemeral = manifest[parent].is_ephemeral();
        let limit = if is_ephemeral {
            FURTHER_READERS
        } else {
            FURTHER_VIEWS
        };
        let room = (child_count + limit).saturating_sub(found.len());

        let children = manifest.graph.children(parent).iter();
        let wanted =
            children.filter(|&&child| is_ephemeral || is_tableless_model(&manifest[child]));
        for child in wanted.take(room) {
            if seen.insert(*child) {
                found.push(*child);
            }
        }
        next += 1;
    }
    found
}

fn is_tableless_model(node: &Node) -> bool {
    node.kind() == Kind::Model && node.builds() != Some(RelationKind::Table)
}
