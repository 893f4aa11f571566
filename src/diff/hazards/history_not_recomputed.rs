//! Stored rows were computed by logic, or from inputs, that have changed.

use super::stored::{is_dbt_snapshot, is_protected};
use super::{Case, Rule, message_of};
use crate::diff::snapshot::facts::Compared;

pub(in crate::diff) const NAME: &str = "history-not-recomputed";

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
    let mut sentences: Vec<String> = case.change.reach.stale_history.iter().cloned().collect();
    sentences.extend(of_versioning(case).unwrap_or_default());
    message_of(&sentences)
}

/// The settings of a dbt snapshot under which its stored versions mean something else.
fn of_versioning(case: &Case) -> Option<Vec<String>> {
    let old = case.old.facts.as_ref()?.history.as_ref()?;
    let new = case.new.facts.as_ref()?.history.as_ref()?;

    let mut sentences = vec![];
    if old.valid_to_current != new.valid_to_current {
        let was = old.valid_to_current.as_deref().unwrap_or("NULL");
        let now = new.valid_to_current.as_deref().unwrap_or("NULL");
        sentences.push(format!(
            "The stored current versions end in {was}, and no run changes that to {now}."
        ));
    }

    let had_time = old.updated_at.as_deref().map(|it| case.new_name(it));
    let has_other_time = old.compares != new.compares || had_time != new.updated_at.as_deref();
    if new.compares == Compared::UpdatedAt && has_other_time {
        sentences.push(
            "Its stored versions are dated by another clock, so a run may miss a change or record a false one.".into(),
        );
    }
    Some(sentences)
}
