//! A test or a contract lets rows pass that it stopped before.

use super::not_applied::describe_constraint;
use super::{Case, Rule, message_of};
use crate::diff::snapshot::Snapshot;
use crate::diff::snapshot::facts::Test;
use crate::ir::spec::DataTest;
use crate::sql::Syntax;
use crate::sql::scan::Scanner;

pub(super) const RULE: Rule = Rule {
    name: "test-weakened",
    test: |case| {
        of_test(case.before, case.change.snapshot, case.dialect.syntax())
            .or_else(|| of_contract(case))
    },
    advice: "Check that such rows may now pass.",
};

fn of_contract(case: &Case) -> Option<String> {
    let old = case.old.facts.as_ref()?.contract.as_ref()?;
    let Some(new) = &case.new.facts.as_ref()?.contract else {
        return Some(
            "Its contract is no longer enforced, so no run checks its columns and types.".into(),
        );
    };

    let kept: Vec<String> = new
        .constraints
        .iter()
        .map(|it| describe_constraint(case, it))
        .collect();
    let mut dropped = vec![];
    for constraint in &old.constraints {
        let has_columns = constraint
            .columns
            .iter()
            .all(|it| new.types.contains_key(case.new_name(it)));
        let described = describe_constraint(case, constraint);
        if has_columns && !kept.contains(&described) {
            dropped.push(described);
        }
    }

    if dropped.is_empty() {
        return None;
    }
    Some(format!(
        "Its contract no longer has {}.",
        dropped.join(", ")
    ))
}

pub(super) fn test_of(snapshot: &Snapshot) -> Option<&Test> {
    snapshot.header.facts.as_ref()?.test.as_ref()
}

pub(super) fn of_test(before: &Snapshot, after: &Snapshot, syntax: &Syntax) -> Option<String> {
    let new = test_of(after)?;
    let Some(old) = test_of(before) else {
        if before.body == after.body {
            return None;
        }
        return Some("It changed, and the old snapshot does not record what it let pass.".into());
    };

    let mut sentences = vec![];
    match (&old.error_if, &new.error_if) {
        (Some(_), None) => sentences.push("It now only warns, so it no longer stops a run.".into()),
        (Some(was), Some(now)) if is_raised(was, now) => {
            sentences.push(format!(
                "It now fails only if its result is `{now}`, where it was `{was}`."
            ));
        }
        _ => {}
    }

    let fails_as_early = new
        .error_if
        .as_ref()
        .is_some_and(|it| !is_raised(&old.warn_if, it));
    if is_raised(&old.warn_if, &new.warn_if) && !fails_as_early {
        let was = &old.warn_if;
        sentences.push(format!(
            "It now warns only if its result is `{}`, where it was `{was}`.",
            new.warn_if
        ));
    }
    if old.fail_calc != new.fail_calc && new.fail_calc != DataTest::DEFAULT_FAIL_CALC {
        sentences.push(format!("Its result is now `{}`.", new.fail_calc));
    }
    if let Some(filter) = &new.filter
        && old.filter != new.filter
    {
        sentences.push(format!("It now reads only the rows where `{filter}`."));
    }
    if is_cut_short(new) && !is_cut_short(old) {
        sentences.push("Its limit is below the number of rows at which it would fail.".into());
    }

    if new.generic.as_deref() == Some("accepted_values") {
        let known = accepted(before, syntax);
        let mut values = accepted(after, syntax);
        values.retain(|value| !known.contains(value));
        if !values.is_empty() {
            sentences.push(format!("It now also accepts {}.", values.join(", ")));
        }
    }

    message_of(&sentences)
}

/// A threshold that we cannot read counts as raised if it differs at all.
fn is_raised(was: &str, now: &str) -> bool {
    match (least_failures(was), least_failures(now)) {
        (Some(was), Some(now)) => now > was,
        (_, Some(0 | 1)) => false,
        _ => was != now,
    }
}

/// The smallest count that meets a threshold such as `> 5`.
fn least_failures(threshold: &str) -> Option<u64> {
    let threshold = threshold.replace(' ', "");
    if threshold == "!=0" || threshold == "<>0" {
        return Some(1);
    }
    match threshold.strip_prefix(">=") {
        Some(count) => count.parse().ok(),
        None => threshold
            .strip_prefix('>')?
            .parse::<u64>()
            .ok()?
            .checked_add(1),
    }
}

fn is_cut_short(test: &Test) -> bool {
    let threshold = test.error_if.as_ref().unwrap_or(&test.warn_if);
    match (test.limit, least_failures(threshold)) {
        (Some(limit), Some(least)) => u64::from(limit) < least,
        _ => false,
    }
}

/// The values as they were rendered, which the query lists after its last `IN`.
fn accepted(snapshot: &Snapshot, syntax: &Syntax) -> Vec<String> {
    let mut values = vec![];
    for query in snapshot.queries().unwrap_or_default() {
        for token in Scanner::new(&query.sql, syntax).flatten() {
            if token.is_any("in") {
                values.clear();
            } else if !matches!(token.text, "(" | ")" | ",") {
                values.push(token.text.to_owned());
            }
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thresholds_compare_by_the_counts_that_meet_them() {
        assert!(is_raised("!= 0", ">5"));
        assert!(is_raised(">= 5", "> 5"));
        assert!(is_raised(">5", "between 7 and 9"));
        assert!(!is_raised("> 4", ">=5"));
        assert!(!is_raised("between 7 and 9", "!= 0"));
    }
}
