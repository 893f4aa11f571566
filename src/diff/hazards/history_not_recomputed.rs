//! Stored rows were computed by logic, or from inputs, that have changed.

use super::{Case, Rule};
use crate::diff::snapshot::facts::FullRefresh;

const NAME: &str = "history-not-recomputed";

pub(super) const RULE: Rule = Rule {
    name: NAME,
    test: |case| message(case).filter(|_| !is_snapshot(case) && !is_protected(case)),
    advice: "If the old rows must follow, run it once with --full-refresh. \
             That loses the rows that its inputs no longer have.",
};

pub(super) const OF_PROTECTED: Rule = Rule {
    name: NAME,
    test: |case| message(case).filter(|_| !is_snapshot(case) && is_protected(case)),
    advice: "It has full_refresh: false. If the old rows must follow, update them yourself.",
};

pub(super) const OF_SNAPSHOT: Rule = Rule {
    name: NAME,
    test: |case| message(case).filter(|_| is_snapshot(case)),
    advice: "If the old versions must follow, update them yourself: \
             dropping the table would destroy its history.",
};

fn message(case: &Case) -> Option<String> {
    case.change.reach.stale_history.clone()
}

fn is_snapshot(case: &Case) -> bool {
    case.change.snapshot.resource_type() == "snapshot"
}

fn is_protected(case: &Case) -> bool {
    let facts = case.new.facts.as_ref();
    facts.is_some_and(|it| it.full_refresh == Some(FullRefresh::Never))
}
