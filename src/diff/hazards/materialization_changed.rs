//! The relation changes its kind or its strategy.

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
    let follows_key = case.keeps_rows() && case.old.key.is_empty() != case.new.key.is_empty();
    if was == now || follows_key {
        return None;
    }

    let mut message = format!("It was {was} and is now {now}.");
    if case.old.strategy.is_some() && case.new.strategy.is_none() {
        message += " Rows that its inputs no longer have will be lost.";
    }
    Some(message)
}

fn describe_materialization(header: &Header) -> String {
    let name = header.materialization.as_deref().unwrap_or_default();
    match &header.strategy {
        Some(strategy) => format!("{name} ({strategy})"),
        None => name.to_owned(),
    }
}
