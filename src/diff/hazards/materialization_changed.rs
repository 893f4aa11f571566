//! The relation changes its kind or its strategy.

use super::stored::is_dbt_snapshot;
use super::{Case, Rule};
use crate::diff::snapshot::Header;

pub(super) const RULE: Rule = Rule {
    name: "materialization-changed",
    test,
    advice: "Check that the stored relation may be replaced or adopted.",
};

fn test(case: &Case) -> Option<String> {
    let was = describe_materialization(case.old);
    let now = describe_materialization(case.new);

    // A strategy that only follows from gaining or losing a key is the key's hazard.
    let stays_incremental = case.old.strategy.is_some() && case.new.strategy.is_some();
    let follows_key = stays_incremental && case.old.key.is_empty() != case.new.key.is_empty();
    if was == now || follows_key {
        return None;
    }

    let mut message = format!("It was {was} and is now {now}.");
    if case.old.relation == case.new.relation {
        message += " ";
        message += outcome(case);
    }
    Some(message)
}

fn outcome(case: &Case) -> &'static str {
    if case.is_in_the_way() {
        "The next run fails until the stored relation is dropped."
    } else if case.refuses_to_replace() {
        "The next run fails, since full_refresh=false forbids replacing the stored table."
    } else if !case.keeps_table() {
        "The next run replaces the stored relation."
    } else if is_dbt_snapshot(case.old) == is_dbt_snapshot(case.new) {
        "The next run loads the stored table, and keeps its rows."
    } else {
        "The stored table has the wrong columns for that, so the next run may fail."
    }
}

fn describe_materialization(header: &Header) -> String {
    let name = header.materialization.as_deref().unwrap_or_default();
    match &header.strategy {
        Some(strategy) => format!("{name} ({strategy})"),
        None => name.to_owned(),
    }
}
