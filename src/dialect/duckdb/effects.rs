//! What a transaction may do to its relation, which decides the checks that its script needs.

use crate::dialect::flat::{FlatStep, flatten};
use crate::ir::{FIRST_BUILD, SchemaChange, Step};
use crate::sql::RelationKind;

/// Extras are what a relation has besides its columns and rows, such as indexes and comments.
#[derive(Default, Clone, Copy)]
pub(super) struct Effects {
    pub rebuilds: bool,
    pub builds_view: bool,
    /// It builds the table again if the columns change.
    pub evolves: bool,
    pub drops_columns: bool,
    /// It has hooks, a contract or comments.
    pub makes_extras: bool,
    /// It makes some extras only on a first build, so a change of columns would lose them.
    pub makes_extras_once: bool,
}

impl Effects {
    pub fn of(steps: &[Step]) -> Self {
        let mut effects = Self::default();
        for step in flatten(steps) {
            let Step::Batches(window, steps) = step.item else {
                effects.add(&step);
                continue;
            };

            // A window that starts afresh always builds, and has no stored columns to change.
            for step in flatten(steps) {
                match step.item {
                    Step::Reconcile(_) if window.afresh => continue,
                    Step::Build(_) if window.afresh => effects.rebuilds = true,
                    _ => {}
                }
                effects.add(&step);
            }
        }
        effects
    }

    fn add(&mut self, step: &FlatStep) {
        match step.item {
            Step::Build(build) => {
                let has_contract = build.definition.is_some();
                self.rebuilds |= step.when.is_empty();
                self.builds_view |= build.kind == RelationKind::View;
                self.makes_extras |= has_contract;
                self.makes_extras_once |= has_contract;
            }
            Step::Reconcile(SchemaChange::AppendNewColumns) => self.evolves = true,
            Step::Reconcile(SchemaChange::SyncAllColumns) => {
                self.evolves = true;
                self.drops_columns = true;
            }
            Step::Run(_) | Step::CloseVersions(_) | Step::Comment(_) => {
                self.makes_extras = true;
                self.makes_extras_once |= step.when.contains(&FIRST_BUILD);
            }
            _ => {}
        }
    }

    /// Whether the relation may gain or lose extras.
    pub fn changes_extras(self) -> bool {
        self.rebuilds || self.evolves || self.makes_extras
    }

    /// Whether a view on the relation may find other columns than before.
    pub fn reshapes(self) -> bool {
        self.rebuilds || self.drops_columns
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reconciling(policy: SchemaChange) -> Effects {
        Effects::of(&[Step::Reconcile(policy)])
    }

    #[test]
    fn a_change_of_columns_may_lose_extras() {
        assert!(reconciling(SchemaChange::AppendNewColumns).changes_extras());
        assert!(!reconciling(SchemaChange::Ignore).changes_extras());
    }

    #[test]
    fn only_a_dropped_column_may_break_a_view() {
        assert!(reconciling(SchemaChange::SyncAllColumns).reshapes());
        assert!(!reconciling(SchemaChange::AppendNewColumns).reshapes());
    }
}
