//! The hazards that take more than one node to see, and then each node's remedy.

use rustc_hash::FxHashMap;

use super::remedy::Remedy;
use super::{
    Case, access_widened, load_blocked, relation_orphaned, relation_renamed, relation_taken,
    test_removed,
};
use crate::diff::change::{Change, Status};
use crate::diff::reach::Versions;
use crate::diff::snapshot::Snapshot;
use crate::manifest::{Manifest, Node};

/// `old` has the old snapshots by their nodes' ids.
pub(in crate::diff) fn conclude<'a>(
    changes: &mut [Change<'a>],
    old: &FxHashMap<&str, &'a Snapshot>,
    whole: Versions,
    manifest: &Manifest,
) {
    let mut left_by_removed = FxHashMap::default();
    let mut removes_any = false;
    for change in changes.iter().filter(|it| it.status == Status::Removed) {
        removes_any = true;
        if let Some(relation) = &change.snapshot.header.relation {
            left_by_removed.insert(relation, change.snapshot);
        }
    }

    if removes_any {
        let nodes: FxHashMap<String, &Node> = manifest
            .nodes
            .iter()
            .map(|it| (it.unique_id(), it))
            .collect();
        test_removed::find(changes, &nodes, manifest.dialect.syntax());
        relation_orphaned::find(changes, &nodes, manifest);
    }

    access_widened::find_in_project_hooks(changes, old, manifest.dialect.syntax());

    for change in changes.iter_mut() {
        let new = &change.snapshot.header;
        let before = match change.status {
            Status::Removed => None,
            Status::Added => new
                .relation
                .as_ref()
                .and_then(|it| left_by_removed.get(it))
                .copied(),
            Status::Changed => old.get(new.node.as_str()).copied(),
        };
        match before.or(change.renamed_from) {
            Some(before) if change.status == Status::Added => {
                conclude_successor(change, before, manifest);
            }
            Some(before) => {
                change.remedy = Remedy::of(&Case::new(change, before, manifest), change);
            }
            None => change.remedy = Remedy::of_hazards(change),
        }
    }

    load_blocked::find(changes, whole, manifest);
    relation_taken::find(changes, old, manifest);
    if removes_any {
        relation_renamed::find_likely(changes, old);
    }
}

/// An added node takes over the relation of a removed one, as a model does that was a snapshot.
fn conclude_successor<'a>(change: &mut Change<'a>, before: &'a Snapshot, manifest: &Manifest) {
    let mut compared = Change::between(before, change.snapshot, change.id);
    compared.columns_renamed.clone_from(&change.columns_renamed);
    let case = Case::new(&compared, before, manifest);

    let mut hazards = case.hazards();
    hazards.retain(|hazard| !change.has_hazard(hazard.name));
    change.hazards.extend(hazards);
    change.remedy = Remedy::of(&case, change);
}
