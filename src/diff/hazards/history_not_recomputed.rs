//! Stored rows were computed by logic, or from inputs, that have changed.

use super::stored::{is_dbt_snapshot, is_protected};
use super::{Case, Rule};

const NAME: &str = "history-not-recomputed";

pub(super) const RULE: Rule = Rule {
    name: NAME,
    test: |case| message(case).filter(|_| !is_dbt_snapshot(case.new) && !is_protected(case.new)),
    advice: "If the old rows must follow, run it once with --full-refresh. \
             That loses the rows that its inputs no longer have.",
};

pub(super) const OF_PROTECTED: Rule = Rule {
    name: NAME,
    test: |case| message(case).filter(|_| !is_dbt_snapshot(case.new) && is_protected(case.new)),
    advice: "It has full_refresh: false. If the old rows must follow, update them yourself.",
};

pub(super) const OF_SNAPSHOT: Rule = Rule {
    name: NAME,
    test: |case| message(case).filter(|_| is_dbt_snapshot(case.new)),
    advice: "If the old versions must follow, update them yourself: \
             dropping the table would destroy its history.",
};

fn message(case: &Case) -> Option<String> {
    case.change.reach.stale_history.clone()
}
