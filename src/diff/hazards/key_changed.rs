//! A batch will replace other rows than before.

use std::collections::BTreeSet;

use super::{Case, Rule};

pub(super) const RULE: Rule = Rule {
    name: "key-changed",
    test,
    advice: "Check that the stored rows fit the new key, or run it once with --full-refresh.",
};

fn test(case: &Case) -> Option<String> {
    let old_parts: BTreeSet<&String> = case.old.key.iter().collect();
    let new_parts: BTreeSet<&String> = case.new.key.iter().collect();
    if old_parts == new_parts || case.old.materialization != case.new.materialization {
        return None;
    }

    let was = describe_key(&case.old.key);
    let now = describe_key(&case.new.key);
    Some(format!(
        "The key was {was} and is now {now}, so a batch replaces other rows."
    ))
}

fn describe_key(key: &[String]) -> String {
    if key.is_empty() {
        return "none".into();
    }
    format!("({})", key.join(", "))
}
