//! A query changed, and nothing tells what became of its columns.

use super::{Case, Rule};

pub(super) const RULE: Rule = Rule {
    name: "columns-unknown",
    test,
    advice: "Check its columns yourself, or describe what it reads with --catalog.",
};

fn test(case: &Case) -> Option<String> {
    let are_known = case.old.columns.is_some() && case.new.columns.is_some();
    if are_known || !case.logic_changed() {
        return None;
    }
    Some("Its columns are unknown, so the change may add or remove some.".into())
}
