//! What a change will do to stored tables and to the models downstream, and what to do about it.

mod column_removed;
mod columns_unknown;
mod history_not_recomputed;
mod key_changed;
mod materialization_changed;
mod needs_full_refresh;
mod relation_renamed;
#[cfg(test)]
mod tests;

use super::change::Change;
use super::snapshot::{Header, Snapshot};
use crate::dialect::Feature;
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
    needs_full_refresh::RULE,
    column_removed::RULE,
    key_changed::RULE,
    materialization_changed::RULE,
    relation_renamed::RULE,
    history_not_recomputed::RULE,
    history_not_recomputed::OF_PROTECTED,
    history_not_recomputed::OF_SNAPSHOT,
    columns_unknown::RULE,
];

impl Rule {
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
    /// The engine's scripts can add and drop the columns of a stored table.
    can_alter: bool,
}

impl Case<'_> {
    fn hazards(&self) -> Vec<Hazard> {
        let mut hazards = vec![];
        for rule in RULES {
            if let Some(message) = (rule.test)(self) {
                hazards.push(rule.hazard(message));
            }
        }
        hazards
    }

    /// The next run adds to the relation that is stored, and does not build it again.
    fn loads_stored_relation(&self) -> bool {
        self.new.strategy.is_some() && self.old.relation == self.new.relation
    }

    /// The node was incremental and still is, so its stored rows outlive the change.
    fn keeps_rows(&self) -> bool {
        self.old.strategy.is_some() && self.loads_stored_relation()
    }
}

/// The hazards of a changed node, or of an added one if there is no snapshot from `before`.
pub(super) fn find(change: &Change, before: Option<&Snapshot>, manifest: &Manifest) -> Vec<Hazard> {
    let new = &change.snapshot.header;
    let mut hazards = vec![];

    if let Some(before) = before.or(change.renamed_from)
        && new.relation.is_some()
    {
        let case = Case {
            change,
            old: &before.header,
            new,
            can_alter: manifest.dialect.has(Feature::AlteringColumns),
        };
        hazards = case.hazards();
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
