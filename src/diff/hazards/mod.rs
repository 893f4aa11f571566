//! What a change will do to stored tables and to the models downstream, and what to do about it.

mod access_widened;
mod across;
mod column_removed;
mod columns_unknown;
mod data_loss;
mod history_not_recomputed;
mod key_changed;
mod key_removed;
mod load_blocked;
mod materialization_changed;
mod needs_full_refresh;
mod not_applied;
mod relation_orphaned;
mod relation_renamed;
mod relation_taken;
mod remedy;
mod stored;
mod test_removed;
mod test_weakened;
#[cfg(test)]
mod tests;
mod types;

pub(super) use across::conclude;
pub(super) use history_not_recomputed::NAME as HISTORY_NOT_RECOMPUTED;
pub(super) use load_blocked::deleting_parent;
pub(super) use remedy::Remedy;
pub(super) use stored::{has_history, is_dbt_snapshot};

use super::change::Change;
use super::snapshot::{Header, Snapshot};
use crate::dialect::Dialect;
use crate::ir::spec::IndexChange;
use crate::manifest::Manifest;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Hazard {
    pub name: &'static str,
    pub message: String,
    pub advice: &'static str,
}

/// One kind of hazard that a change to a relation can have.
struct Rule {
    name: &'static str,
    /// Says what will happen, if the case has this hazard.
    test: fn(&Case) -> Option<String>,
    advice: &'static str,
}

const RULES: &[Rule] = &[
    data_loss::OF_COLUMNS,
    data_loss::OF_ROWS,
    data_loss::OF_CHANGES,
    needs_full_refresh::RULE,
    column_removed::RULE,
    key_changed::RULE,
    key_changed::OF_PREDICATES,
    key_removed::RULE,
    materialization_changed::RULE,
    relation_renamed::RULE,
    history_not_recomputed::RULE,
    history_not_recomputed::OF_PROTECTED,
    history_not_recomputed::OF_SNAPSHOT,
    columns_unknown::RULE,
    not_applied::OF_ADDITIONS,
    not_applied::OF_THE_REST,
    not_applied::OF_VIEW_INDEXES,
    access_widened::RULE,
    test_weakened::RULE,
];

impl Rule {
    fn applies_to(&self, case: &Case) -> bool {
        (self.test)(case).is_some()
    }

    fn hazard(&self, message: String) -> Hazard {
        Hazard {
            name: self.name,
            message,
            advice: self.advice,
        }
    }
}

/// A change to one node, as a rule sees it.
struct Case<'a> {
    change: &'a Change<'a>,
    old: &'a Header,
    new: &'a Header,
    before: &'a Snapshot,
    dialect: &'static dyn Dialect,
    on_index_change: IndexChange,
}

impl<'a> Case<'a> {
    fn new(change: &'a Change, before: &'a Snapshot, manifest: &Manifest) -> Self {
        let spec = change.id.map(|id| &manifest[id].spec);
        Self {
            on_index_change: spec.map(|it| it.on_index_change).unwrap_or_default(),
            change,
            old: &before.header,
            new: &change.snapshot.header,
            before,
            dialect: manifest.dialect,
        }
    }

    fn hazards(&self) -> Vec<Hazard> {
        let mut hazards = vec![];
        // Only one rule is about tests, and the others are about relations.
        let builds = self.new.relation.is_some();
        for rule in RULES {
            if !builds && rule.name != test_weakened::RULE.name {
                continue;
            }
            if let Some(message) = (rule.test)(self) {
                hazards.push(rule.hazard(message));
            }
        }
        hazards
    }
}

/// The hazards of a changed node, or of an added one if there is no snapshot from `before`.
pub(super) fn find(change: &Change, before: Option<&Snapshot>, manifest: &Manifest) -> Vec<Hazard> {
    let new = &change.snapshot.header;
    let mut hazards = vec![];

    if let Some(before) = before.or(change.renamed_from) {
        hazards = Case::new(change, before, manifest).hazards();
    }

    if new.reads_clock && !change.only_layout && !change.is_only_reached {
        hazards.push(Hazard {
            name: "compile-clock",
            message: "Its SQL holds a time computed from the compile's clock, \
                      so its script expires after an hour."
                .into(),
            advice: "Compile before each run, or compute the time in SQL.",
        });
    }
    hazards
}

/// The message of these sentences, unless there are none.
fn message_of(sentences: &[String]) -> Option<String> {
    if sentences.is_empty() {
        return None;
    }
    Some(sentences.join(" "))
}
