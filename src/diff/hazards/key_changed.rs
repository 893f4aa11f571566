//! A batch will replace other rows than before.

use std::collections::BTreeSet;

use super::{Case, Rule};

pub(super) const RULE: Rule = Rule {
    name: "key-changed",
    test,
    advice: "Check that the stored rows fit the new key, or run it once with --full-refresh.",
};

pub(super) const OF_PREDICATES: Rule = Rule {
    name: RULE.name,
    test: predicates,
    advice: "Check that each row which a batch may bring again meets the incremental_predicates.",
};

fn predicates(case: &Case) -> Option<String> {
    let old = &case.old.facts.as_ref()?.predicates;
    let new = &case.new.facts.as_ref()?.predicates;
    let added = new.iter().find(|it| !old.contains(it))?;
    if case.new.key.is_empty() || !case.keeps_table() {
        return None;
    }
    Some(format!(
        "A batch now replaces only the stored rows where `{added}`, so it may store another one twice."
    ))
}

fn test(case: &Case) -> Option<String> {
    let old_parts: BTreeSet<&str> = case.old.key.iter().map(|it| case.new_name(it)).collect();
    let new_parts: BTreeSet<&str> = case.new.key.iter().map(String::as_str).collect();
    if old_parts == new_parts || case.old.materialization != case.new.materialization {
        return None;
    }

    let was = describe_key(&case.old.key);
    let now = describe_key(&case.new.key);
    let replaced = if new_parts.is_empty() {
        "no row by its key"
    } else {
        "other rows"
    };
    Some(format!(
        "The key was {was} and is now {now}, so a batch replaces {replaced}."
    ))
}

pub(super) fn describe_key(key: &[String]) -> String {
    if key.is_empty() {
        return "none".into();
    }
    format!("({})", key.join(", "))
}
