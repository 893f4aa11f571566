//! A node moves to a relation that holds something else.

use rustc_hash::{FxHashMap, FxHashSet};

use super::stored::{has_history, is_view};
use super::{data_loss, relation_renamed};
use crate::diff::change::{Change, Status};
use crate::diff::snapshot::Snapshot;
use crate::manifest::{Kind, Manifest};

/// `old` has the old snapshots by their nodes' ids.
pub(super) fn find(changes: &mut [Change], old: &FxHashMap<&str, &Snapshot>, manifest: &Manifest) {
    let mut builders = FxHashMap::default();
    for &snapshot in old.values() {
        if let Some(relation) = &snapshot.header.relation {
            builders.insert(relation, snapshot);
        }
    }

    let formers = changes.iter().filter_map(|it| it.renamed_from);
    let moved: FxHashSet<&String> = formers.map(|it| &it.header.node).collect();

    let syntax = manifest.dialect.syntax();
    let mut sources = FxHashMap::default();
    for node in &manifest.nodes {
        if node.enabled && node.kind() == Kind::Source {
            sources.insert((&node.relation.database, node.relation.key(syntax)), node);
        }
    }

    for change in changes.iter_mut().filter(|it| it.status != Status::Removed) {
        let new = &change.snapshot.header;
        let (Some(id), Some(relation)) = (change.id, &new.relation) else {
            continue;
        };
        let node = &manifest[id];

        if let Some(other) = builders.get(relation) {
            let mut hazards = change.hazards.iter_mut();
            let renamed = hazards.find(|it| it.name == relation_renamed::RULE.name);
            if let Some(hazard) = renamed.filter(|_| has_history(new) && !is_view(&other.header)) {
                hazard.message = format!(
                    "{relation} holds the rows of {}. The next run loads into those, and not into its own.",
                    other.name()
                );
                hazard.advice = "Before the next run, rename or drop that table, and give its own the new name.";
                // A migration makes room only if the other node moves too.
                change.remedy.overwrites = !moved.contains(&other.header.node);
            }
            continue;
        }

        // A seed often stands in for a source on purpose.
        let source = sources.get(&(&node.relation.database, node.relation.key(syntax)));
        if let Some(source) = source.filter(|_| node.kind() != Kind::Seed) {
            change.remedy.overwrites = true;
            change.hazards.push(data_loss::OF_ROWS.hazard(format!(
                "{relation} is the table of the source {}, which the next run overwrites.",
                source.label()
            )));
        }
    }
}
