//! A relation stays in the database after its node has gone.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Hazard;
use super::stored::is_view;
use crate::diagnostic::listed;
use crate::dialect::Feature;
use crate::diff::change::{Change, Status};
use crate::diff::snapshot::Snapshot;
use crate::manifest::{Manifest, Node};
use crate::sql::Syntax;

pub(super) const NAME: &str = "relation-orphaned";

/// Gives its hazard to each removed node whose relation no other node builds or follows.
pub(super) fn find(changes: &mut [Change], nodes: &FxHashMap<String, &Node>, manifest: &Manifest) {
    let mut claimed = FxHashSet::default();
    for node in &manifest.nodes {
        if node.has_script() && node.builds().is_some() {
            claimed.insert(node.relation.stored(manifest.dialect.syntax()).to_string());
        }
    }

    let mut lost_columns = FxHashMap::default();
    for change in changes.iter() {
        let snapshot = change.snapshot;
        lost_columns.insert(&snapshot.header.node, change.columns_removed.clone());
        if let Some(former) = change.renamed_from {
            claimed.extend(former.header.relation.clone());
        }
    }

    for change in changes.iter_mut().filter(|it| it.status == Status::Removed) {
        let old = change.snapshot;
        let Some(relation) = old
            .header
            .relation
            .as_ref()
            .filter(|it| !claimed.contains(*it))
        else {
            continue;
        };

        let fate = match nodes.get(&old.header.node) {
            Some(node) if !node.enabled => "disabled",
            Some(node) if node.is_ephemeral() => "now ephemeral",
            _ => "removed",
        };
        let mut message = format!("It is {fate}, but no run drops {relation}.");
        let mut blocks = false;
        if is_view(&old.header) {
            for parent in &old.header.parents {
                if let Some(node) = nodes.get(parent).filter(|it| it.has_script()) {
                    let mut lost = lost_columns.get(parent).cloned().unwrap_or_default();
                    lost.retain(|column| may_read(old, column, manifest.dialect.syntax()));
                    blocks |= !lost.is_empty() && manifest.dialect.has(Feature::GuardingViews);
                    message += &effect_on_parent(&node.label(), &lost, manifest);
                }
            }
        } else {
            message += " Its rows are no longer updated.";
        }

        change.hazards.push(Hazard {
            name: NAME,
            message,
            advice: if blocks { DROP_FIRST } else { DROP_LATER },
        });
    }
}

/// The advice for a view that stops its parent's next run.
pub(super) const DROP_FIRST: &str = "Drop it first, as `delsert migrate --allow-drops` does.";
const DROP_LATER: &str = "Once nothing reads it, drop it, as `delsert migrate --allow-drops` does.";

/// `lost` are the columns that the view reads and its parent no longer has.
fn effect_on_parent(parent: &str, lost: &[&str], manifest: &Manifest) -> String {
    let columns = listed(lost);
    match (
        manifest.dialect.has(Feature::GuardingViews),
        lost.is_empty(),
    ) {
        (true, true) => {
            format!(" It will block any run of {parent} that drops a column which it reads.")
        }
        (true, false) => {
            format!(" It reads {columns} from {parent}, so it blocks that model's change.")
        }
        (false, true) => String::new(),
        (false, false) => format!(" It reads {columns} from {parent}, so it will break."),
    }
}

/// A view that takes `*` has the column among its own.
fn may_read(view: &Snapshot, column: &str, syntax: &Syntax) -> bool {
    let own = view.header.columns.as_ref();
    own.is_none_or(|it| it.contains_key(column)) || view.mentions(column, syntax)
}
