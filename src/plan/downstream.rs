//! The relations downstream of a node that the same compile builds again.
//!
//! A script need not keep such a view working, since a later script replaces it.

use rustc_hash::FxHashSet;

use crate::manifest::{Graph, Kind, Manifest, Node, NodeId};
use crate::sql::{Relation, RelationKind};

/// How many views beyond its own children a script names. The limit keeps the output linear in the
/// size of the project.
const FURTHER_VIEWS: usize = 16;
/// The same below an ephemeral model, whose children read the node itself.
const FURTHER_READERS: usize = 4 * FURTHER_VIEWS;

pub(super) fn rebuilt_next(id: NodeId, manifest: &Manifest, selected: &[bool]) -> Vec<Relation> {
    dependents(id, manifest)
        .into_iter()
        .filter(|&id| selected[id.0] && manifest[id].builds().is_some())
        .map(|id| manifest[id].relation.stored(manifest.dialect.syntax()))
        .collect()
}

/// The node's children, and then the nearest of the views below those.
fn dependents(id: NodeId, manifest: &Manifest) -> Vec<NodeId> {
    let mut found = Graph::reach([id], 1, |id| manifest.graph.children(id));
    let child_count = found.len();
    let mut seen = FxHashSet::from_iter(found.iter().copied());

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
