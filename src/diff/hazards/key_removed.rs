//! An incremental model has lost its key, so its runs only append.

use super::key_changed::describe_key;
use super::stored::has_history;
use super::{Case, Rule};

pub(super) const RULE: Rule = Rule {
    name: "key-removed",
    test,
    advice: "Keep the key, or make sure that no run selects a row that is already stored.",
};

fn test(case: &Case) -> Option<String> {
    // A microbatch with no key replaces its period.
    let appends = case.new.key.is_empty() && case.new.strategy.as_deref() != Some("microbatch");
    if case.old.key.is_empty() || !appends || !has_history(case.new) {
        return None;
    }

    let key = describe_key(&case.old.key);
    Some(format!(
        "Each run now appends its batch, so a row whose {key} is already stored is stored again."
    ))
}
