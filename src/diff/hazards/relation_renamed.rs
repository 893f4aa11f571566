//! A new relation is built from nothing, and the old one stays behind.

use rustc_hash::FxHashMap;

use super::{Rule, logic};
use crate::diff::change::{Change, Status};
use crate::diff::snapshot::Header;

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

/// A model whose file was renamed looks like one that is removed and one that is added. This gives
/// the added one the hazard of the rename.
pub(in crate::diff) fn find_renames(changes: &mut [Change]) {
    let mut removed = FxHashMap::default();
    for change in changes.iter().filter(|it| it.status == Status::Removed) {
        let old = &change.snapshot.header;
        if let Some(fingerprint) = fingerprint(old) {
            removed.insert(fingerprint, old);
        }
    }

    for change in changes.iter_mut().filter(|it| it.status == Status::Added) {
        let new = &change.snapshot.header;
        if let Some(fingerprint) = fingerprint(new)
            && let Some(old) = removed.remove(&fingerprint)
            && let Some(message) = relation_renamed(old, new)
        {
            change.hazards.push(RULE.hazard(message));
        }
    }
}

/// What a relation keeps through a rename: its kind, parents and columns, or else its logic.
fn fingerprint(header: &Header) -> Option<String> {
    if let Some(columns) = &header.columns {
        let names: Vec<&String> = columns.keys().collect();
        return Some(format!(
            "{:?} {:?} {names:?}",
            header.materialization, header.parents
        ));
    }
    if header.relation.is_some() {
        return logic(header).cloned();
    }
    None
}
