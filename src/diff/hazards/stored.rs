//! What the next run does with the table that a node has stored.

use super::Case;
use crate::dialect::Feature;
use crate::diff::snapshot::Header;
use crate::diff::snapshot::facts::FullRefresh;
use crate::ir::SchemaChange;

pub(super) fn full_refresh(header: &Header) -> Option<FullRefresh> {
    header.facts.as_ref()?.full_refresh
}

pub(super) fn is_protected(header: &Header) -> bool {
    full_refresh(header) == Some(FullRefresh::Never)
}

pub(in crate::diff) fn is_dbt_snapshot(header: &Header) -> bool {
    header.node.starts_with("snapshot.")
}

pub(super) fn is_view(header: &Header) -> bool {
    let name = header.materialization.as_deref();
    matches!(name, Some("view" | "materialized_view" | "external"))
}

/// Its table may hold rows that no run can compute again.
pub(in crate::diff) fn has_history(header: &Header) -> bool {
    let is_always_refreshed = full_refresh(header) == Some(FullRefresh::Always);
    is_dbt_snapshot(header) || header.strategy.is_some() && !is_always_refreshed
}

impl Case<'_> {
    pub(super) fn has(&self, feature: Feature) -> bool {
        self.dialect.has(feature)
    }

    /// The next run loads the table that is stored, with the columns and indexes that it has.
    pub(super) fn keeps_table(&self) -> bool {
        let is_protected_seed = self.new.node.starts_with("seed.") && is_protected(self.new);
        let loads = has_history(self.new) || is_protected_seed;
        loads && self.old.relation == self.new.relation && !is_view(self.old)
    }

    /// The script stops at the stored relation, since it cannot swap a table and a view.
    pub(super) fn is_in_the_way(&self) -> bool {
        let changes_kind = is_view(self.old) != is_view(self.new);
        changes_kind && self.old.relation == self.new.relation && !self.has(Feature::ChangingKinds)
    }

    /// The script stops at the stored table, since `full_refresh: false` forbids replacing it.
    pub(super) fn refuses_to_replace(&self) -> bool {
        let replaces = self.old.relation == self.new.relation && !self.keeps_table();
        replaces && is_protected(self.new) && !is_view(self.old)
    }

    /// What a load does with a batch that has other columns than the table.
    pub(super) fn policy(&self) -> SchemaChange {
        if !self.has(Feature::DifferingBatches) {
            return SchemaChange::Fail;
        }
        if self.new.strategy.is_none() {
            return SchemaChange::AppendNewColumns;
        }

        // A header names its `on_schema_change` only if the model sets one.
        for (name, policy) in SchemaChange::NAMES {
            if self.new.on_schema_change.as_deref() == Some(name) {
                return policy;
            }
        }
        SchemaChange::Ignore
    }

    /// The old snapshot does not record the config, and more than the queries may have changed.
    pub(super) fn has_unknown_config(&self) -> bool {
        let has_same_frame = match (&self.old.digests, &self.new.digests) {
            (Some(was), Some(now)) => was.frame == now.frame,
            _ => false,
        };
        self.old.facts.is_none() && !has_same_frame && !self.change.is_only_reached
    }

    /// The name that an old column has now.
    pub(super) fn new_name<'n>(&'n self, column: &'n str) -> &'n str {
        self.change.new_name(column)
    }
}
