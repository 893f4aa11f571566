//! A test or a contract lets rows pass that it stopped before.

use rustc_hash::FxHashMap;

use super::not_applied::describe_constraint;
use super::{Case, Rule};
use crate::diff::change::{Change, Status};
use crate::diff::snapshot::Snapshot;
use crate::diff::snapshot::facts::Test;
use crate::ir::spec::DataTest;
use crate::manifest::Node;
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

fn test_of(snapshot: &Snapshot) -> Option<&Test> {
    snapshot.header.facts.as_ref()?.test.as_ref()
}

fn of_test(before: &Snapshot, after: &Snapshot, syntax: &Syntax) -> Option<String> {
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

    if sentences.is_empty() {
        return None;
    }
    Some(sentences.join(" "))
}

/// `after` took the place of `before` under another id, as a generic test does with other arguments.
fn of_arguments(before: &Snapshot, after: &Snapshot) -> Option<String> {
    let old = test_of(before)?;
    let new = test_of(after)?;
    let is_understood = matches!(
        new.generic.as_deref()?,
        "accepted_values" | "not_null" | "unique"
    );
    let has_same_query =
        before.header.digests.as_ref()?.logic == after.header.digests.as_ref()?.logic;
    if is_understood || has_same_query || old.filter != new.filter {
        return None;
    }
    Some("Its arguments changed, so it may let rows pass that it stopped before.".into())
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

/// What a test keeps when its name changes, as a generic test's does with its arguments.
#[derive(PartialEq, Eq, Hash)]
enum Purpose<'a> {
    Generic {
        name: &'a str,
        node: Option<&'a str>,
        column: Option<&'a str>,
    },
    Query(&'a str),
    UnitTest(&'a [String]),
}

fn purpose(snapshot: &Snapshot) -> Option<Purpose<'_>> {
    if snapshot.resource_type() == "unit_test" {
        return Some(Purpose::UnitTest(&snapshot.header.parents));
    }
    if let Some(test) = test_of(snapshot)
        && let Some(name) = &test.generic
    {
        return Some(Purpose::Generic {
            name,
            node: test.attached_to.as_deref(),
            column: test.column.as_deref(),
        });
    }
    Some(Purpose::Query(&snapshot.header.digests.as_ref()?.logic))
}

fn is_test(change: &Change) -> bool {
    matches!(change.snapshot.resource_type(), "test" | "unit_test")
}

/// Gives its hazard to each test that is gone while what it tested is still there.
pub(super) fn find_removed(
    changes: &mut [Change],
    nodes: &FxHashMap<String, &Node>,
    syntax: &Syntax,
) {
    let mut by_node = FxHashMap::default();
    let mut new_ids = FxHashMap::default();
    let mut added = FxHashMap::<Purpose, Vec<usize>>::default();
    for (at, change) in changes.iter().enumerate().rev() {
        by_node.insert(change.snapshot.header.node.as_str(), change);
        if let Some(former) = change.renamed_from {
            new_ids.insert(
                former.header.node.as_str(),
                change.snapshot.header.node.as_str(),
            );
        }
        if change.status == Status::Added
            && is_test(change)
            && let Some(purpose) = purpose(change.snapshot)
        {
            added.entry(purpose).or_default().push(at);
        }
    }

    let mut found = vec![];
    for (at, change) in changes.iter().enumerate() {
        let old = change.snapshot;
        let is_generic = test_of(old).is_some_and(|it| it.generic.is_some());
        let is_there = |id: &String| {
            nodes.get(id).is_some_and(|node| node.enabled)
                || is_generic && new_ids.contains_key(id.as_str())
        };
        if change.status != Status::Removed
            || !is_test(change)
            || !old.header.parents.iter().all(is_there)
        {
            continue;
        }

        let mut purpose = purpose(old);
        if let Some(Purpose::Generic {
            node: Some(node), ..
        }) = &mut purpose
            && let Some(new_id) = new_ids.get(*node)
        {
            *node = new_id;
        }
        if let Some(Purpose::Generic {
            node: Some(node),
            column: Some(column),
            ..
        }) = &mut purpose
            && let Some(tested) = by_node.get(*node)
        {
            *column = tested.new_name(column);
            if tested.columns_removed.contains(column) {
                continue;
            }
        }

        if let Some(successor) = purpose.and_then(|it| added.get_mut(&it)?.pop()) {
            let new = changes[successor].snapshot;
            let has_new_names = |id: &String| {
                let parent = by_node.get(id.as_str());
                parent.is_some_and(|it| it.renamed_from.is_some() || !it.columns_renamed.is_empty())
            };
            let mut message = of_test(old, new, syntax);
            if !new.header.parents.iter().any(has_new_names) {
                message = message.or_else(|| of_arguments(old, new));
            }
            found.extend(message.map(|it| (successor, it)));
        } else if nodes.contains_key(&old.header.node) {
            found.push((at, "It is disabled, so no run checks this any more.".into()));
        } else {
            found.push((at, "It is removed, so no run checks this any more.".into()));
        }
    }

    for (at, message) in found {
        changes[at].hazards.push(RULE.hazard(message));
    }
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
