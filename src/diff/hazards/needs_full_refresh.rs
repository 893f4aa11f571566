//! The stored table will ignore or reject the columns of the new query.

use super::types::retyped;
use super::{Case, Rule};
use crate::diagnostic::listed;
use crate::dialect::Feature;
use crate::ir::SchemaChange;

pub(super) const RULE: Rule = Rule {
    name: "needs-full-refresh",
    test,
    advice: "Run it once with --full-refresh, or alter the table first.",
};

fn test(case: &Case) -> Option<String> {
    if case.new.strategy.is_none() || !case.keeps_table() {
        return None;
    }

    let policy = case.policy();
    let can_alter = case.has(Feature::AlteringColumns);
    let on_added = match policy {
        SchemaChange::Ignore => Some("will not get"),
        SchemaChange::AppendNewColumns | SchemaChange::SyncAllColumns if can_alter => None,
        _ => Some("will reject the new"),
    };
    let on_removed = match policy {
        SchemaChange::AppendNewColumns => None,
        SchemaChange::SyncAllColumns if can_alter => None,
        _ => Some("will reject a batch without"),
    };
    let on_retyped = match policy {
        SchemaChange::SyncAllColumns => None,
        SchemaChange::Fail if case.has(Feature::StrictTypes) => Some("will reject the new type of"),
        _ => Some("will keep the old type of"),
    };

    let mut retyped = retyped(case.old, case.new);
    retyped.retain(|column| !(can_alter && column.is_longer_text()));
    let retyped: Vec<&str> = retyped.iter().map(|column| column.name).collect();

    let mut outcomes = vec![];
    for (outcome, columns) in [
        (on_added, &case.change.columns_added),
        (on_removed, &case.change.columns_removed),
        (on_retyped, &retyped),
    ] {
        if let Some(outcome) = outcome
            && !columns.is_empty()
        {
            outcomes.push(format!("{outcome} {}", listed(columns)));
        }
    }

    if outcomes.is_empty() {
        return None;
    }
    let outcomes = outcomes.join(", and ");
    if !case.has(Feature::DifferingBatches) {
        return Some(format!(
            "Whatever on_schema_change says, the stored table {outcomes}."
        ));
    }
    let policy = policy.name();
    Some(format!(
        "With on_schema_change={policy}, the stored table {outcomes}."
    ))
}
