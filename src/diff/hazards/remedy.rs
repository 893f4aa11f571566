//! What has to be done about one node's hazards before ordinary runs go on.

use super::stored::{has_history, is_dbt_snapshot, is_protected, is_view};
use super::types::retyped;
use super::{
    Case, HISTORY_NOT_RECOMPUTED, key_changed, key_removed, materialization_changed,
    needs_full_refresh, not_applied, relation_orphaned,
};
use crate::dialect::Feature;
use crate::diff::change::Change;
use crate::diff::snapshot::Header;
use crate::ir::SchemaChange;

#[derive(Debug, Default)]
pub struct Remedy {
    /// `delsert migrate` has something to do for it.
    pub migrates: bool,
    /// Only a table that is built from nothing is as the project says.
    pub rebuilds: bool,
    /// Its stored relation stops a run.
    pub drops_first: bool,
    /// A run would write to a table that holds something else.
    pub overwrites: bool,
}

impl Remedy {
    /// That of a node which has no earlier version.
    pub(super) fn of_hazards(change: &Change) -> Self {
        let mut hazards = change.hazards.iter();
        Self {
            rebuilds: change.has_hazard(HISTORY_NOT_RECOMPUTED),
            drops_first: hazards.any(|it| it.advice == relation_orphaned::DROP_FIRST),
            ..Self::default()
        }
    }

    /// `change` has the hazards that were found for the case.
    pub(super) fn of(case: &Case, change: &Change) -> Self {
        let mut remedy = Self::of_hazards(change);
        let is_renamed = case.old.relation != case.new.relation;
        let changes_kind = change.has_hazard(materialization_changed::RULE.name);
        remedy.drops_first = case.is_in_the_way() || changes_kind && case.refuses_to_replace();

        // After the migration, a renamed table is loaded like any other that is stored.
        if is_renamed && has_history(case.new) && !is_view(case.old) {
            let moved = Header {
                relation: case.new.relation.clone(),
                ..case.old.clone()
            };
            let case = Case {
                old: &moved,
                ..*case
            };
            return Self {
                migrates: true,
                ..Self::of(&case, change)
            };
        }
        remedy.migrates = is_renamed;
        remedy.rebuilds |= not_applied::OF_VIEW_INDEXES.applies_to(case);
        if !case.keeps_table() {
            return remedy;
        }

        let renames_columns = !case.change.columns_renamed.is_empty();
        remedy.migrates = renames_columns || not_applied::OF_ADDITIONS.applies_to(case);

        let has_new_key = key_changed::RULE.applies_to(case) && !key_removed::RULE.applies_to(case);
        let is_other_kind = is_dbt_snapshot(case.old) != is_dbt_snapshot(case.new);
        remedy.rebuilds |= has_new_key || is_other_kind || keeps_other_columns(case);
        remedy.rebuilds |= not_applied::has_constraint_beyond_migration(case);
        remedy.drops_first |=
            is_other_kind && (is_dbt_snapshot(case.new) || is_protected(case.new));
        remedy
    }
}

/// Whether the table differs from a new one after a migration and a load.
fn keeps_other_columns(case: &Case) -> bool {
    let renamed = case.change.columns_renamed.len();
    let gains = case.change.columns_added.len() > renamed;
    let loses = case.change.columns_removed.len() > renamed;
    let is_retyped = !retyped(case.old, case.new).is_empty();

    if case.new.strategy.is_some() {
        let is_synced =
            case.policy() == SchemaChange::SyncAllColumns && case.has(Feature::AlteringColumns);
        let is_refused = needs_full_refresh::RULE.applies_to(case);
        if loses && !is_synced || is_refused && (gains || is_retyped) {
            return true;
        }
    }

    // A migration that renames the column leaves nothing of it behind.
    let is_only_renamed =
        renamed > 0 && !loses && !is_retyped && not_applied::left_behind(case).is_empty();
    !is_only_renamed && not_applied::OF_THE_REST.applies_to(case)
}
