//! A query changed, and nothing tells what became of its columns.

use super::{Case, Rule};

pub(super) const RULE: Rule = Rule {
    name: "columns-unknown",
    test,
    advice: "Check its columns yourself, or describe what it reads with --catalog.",
};

fn test(case: &Case) -> Option<String> {
    if !case.change.reach.has_unknown_columns {
        return None;
    }
    Some("Its columns are unknown, so the change may add or remove some.".into())
}
