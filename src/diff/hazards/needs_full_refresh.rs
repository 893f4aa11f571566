//! The stored table will ignore or reject the columns of the new query.

use super::{Case, Rule};
use crate::diagnostic::listed;
use crate::diff::snapshot::{Columns, Header};
use crate::ir::SchemaChange;

pub(super) const RULE: Rule = Rule {
    name: "needs-full-refresh",
    test,
    advice: "Run it once with --full-refresh, or alter the table first.",
};

fn test(case: &Case) -> Option<String> {
    let was_table = case.old.materialization.as_deref() == Some("table");
    let adopts_table = was_table && case.loads_stored_relation();
    if !case.keeps_rows() && !adopts_table {
        return None;
    }

    let policy = schema_change(case.new);
    let on_added = match policy {
        SchemaChange::Ignore => Some("will not get"),
        SchemaChange::AppendNewColumns | SchemaChange::SyncAllColumns if case.can_alter => None,
        _ => Some("will reject the new"),
    };
    let on_removed = match policy {
        SchemaChange::AppendNewColumns => None,
        SchemaChange::SyncAllColumns if case.can_alter => None,
        _ => Some("will reject a batch without"),
    };
    let on_retyped = match policy {
        SchemaChange::Ignore | SchemaChange::AppendNewColumns => Some("will keep the old type of"),
        SchemaChange::Fail => Some("will reject the new type of"),
        SchemaChange::SyncAllColumns => None,
    };

    let retyped = retyped(case.old.columns.as_ref()?, case.new.columns.as_ref()?);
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
    let policy = policy.name();
    let outcomes = outcomes.join(", and ");
    Some(format!(
        "With on_schema_change={policy}, the stored table {outcomes}."
    ))
}

/// A header names its `on_schema_change` only if the model sets one.
fn schema_change(header: &Header) -> SchemaChange {
    for (name, policy) in SchemaChange::NAMES {
        if header.on_schema_change.as_deref() == Some(name) {
            return policy;
        }
    }
    SchemaChange::Ignore
}

/// The columns whose type is known on both sides, and differs.
fn retyped<'a>(old: &Columns, new: &'a Columns) -> Vec<&'a str> {
    let mut retyped = vec![];
    for (name, now) in new {
        if old
            .get(name)
            .is_some_and(|was| was.is_string() && now.is_string() && was != now)
        {
            retyped.push(name.as_str());
        }
    }
    retyped
}
