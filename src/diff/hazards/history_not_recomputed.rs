//! Stored rows were computed by logic that has changed.

use super::{Case, Rule};

pub(super) const RULE: Rule = Rule {
    name: "history-not-recomputed",
    test,
    advice: "If the old rows must follow, run it once with --full-refresh.",
};

fn test(case: &Case) -> Option<String> {
    if !case.keeps_rows() || !case.logic_changed() {
        return None;
    }
    Some("Its logic changed, but the rows that are already stored will not.".into())
}
