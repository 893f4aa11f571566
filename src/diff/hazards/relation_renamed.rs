//! A new relation is built from nothing, and the old one stays behind.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Hazard, Rule, has_history, relation_orphaned};
use crate::diff::change::{Change, Status};
use crate::diff::likely_renames;
use crate::diff::snapshot::{Header, Snapshot};

pub(super) const RULE: Rule = Rule {
    name: "relation-renamed",
    test: |case| relation_renamed(case.old, case.new),
    advice: "Rename the old relation before the next run, or drop it afterwards.",
};

fn relation_renamed(old: &Header, new: &Header) -> Option<String> {
    let was = old.relation.as_ref()?;
    let now = new.relation.as_ref()?;
    if was == now {
        return None;
    }
    Some(format!(
        "{now} is built from nothing, and {was} stays behind with its rows, no longer updated."
    ))
}

/// Gives the hazard to each added node that may be an orphan's, with a change in its logic.
pub(super) fn find_likely(changes: &mut [Change], old: &FxHashMap<&str, &Snapshot>) {
    let stored: FxHashSet<_> = old.values().map(|it| &it.header.relation).collect();
    let mut orphans = vec![];
    let mut added = vec![];
    let mut positions = FxHashMap::default();
    for (at, change) in changes.iter().enumerate() {
        let snapshot = change.snapshot;
        positions.insert(&snapshot.header.node, at);

        let is_new = change.status == Status::Added && change.renamed_from.is_none();
        if is_new && !stored.contains(&snapshot.header.relation) {
            added.push(snapshot);
        } else if change.has_hazard(relation_orphaned::NAME) {
            orphans.push(snapshot);
        }
    }

    for (was, now) in likely_renames::find(&orphans, &added) {
        let outcome = relation_renamed(&was.header, &now.header).unwrap_or_default();
        changes[positions[&now.header.node]].hazards.push(Hazard {
            name: RULE.name,
            message: format!("It may be {}, renamed and changed. {outcome}", was.name()),
            advice: "If its rows must stay, rename the old relation by hand before the next run.",
        });

        if has_history(&was.header) {
            for hazard in &mut changes[positions[&was.header.node]].hazards {
                hazard.advice = "It may be an added node's history. Rename or drop it by hand.";
            }
        }
    }
}
