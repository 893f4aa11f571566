//! The names by which make knows the nodes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::manifest::Kind;
use crate::output::job::RuntimeJob;

const RESERVED: [&str; 4] = ["all", "resume", "Makefile", RuntimeJob::PATH];

/// Whether make takes this name for a plain goal. It would take a leading dot or dash for a special
/// target or an option.
pub fn is_fit(name: &str) -> bool {
    let starts_plainly = name.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    starts_plainly && name.chars().all(is_plain) && !RESERVED.contains(&name)
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '-')
}

/// A goal of its own for each node: its label, if that is fit and no other node has it. Otherwise
/// its kind goes in front, and then a number behind if need be.
pub fn of(labels: &[(Kind, String)]) -> Vec<String> {
    let mut bearers = FxHashMap::<&str, usize>::default();
    for (_, label) in labels {
        *bearers.entry(label).or_default() += 1;
    }

    let mut last_numbers = FxHashMap::<String, usize>::default();
    let mut made_up = FxHashSet::default();
    let mut goals = vec![];
    for (kind, label) in labels {
        if is_fit(label) && bearers[label.as_str()] == 1 {
            goals.push(label.clone());
            continue;
        }

        let stem = format!("{}.{}", kind.name(), label.replace(|c| !is_plain(c), "_"));
        let number = last_numbers.entry(stem.clone()).or_insert(1);
        let mut goal = stem.clone();
        while bearers.contains_key(goal.as_str()) || !made_up.insert(goal.clone()) {
            *number += 1;
            goal = format!("{stem}.{number}");
        }
        goals.push(goal);
    }
    goals
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_models(labels: &[&str]) -> Vec<String> {
        let labels: Vec<_> = labels.iter().map(|&it| (Kind::Model, it.into())).collect();
        of(&labels)
    }

    #[test]
    fn a_plain_label_is_its_own_goal() {
        let labels = ["orders", "orders.v2", "café", "begin", "shop-on-run-end-0"];
        assert_eq!(of_models(&labels), labels);
    }

    #[test]
    fn any_other_gets_its_kind() {
        assert_eq!(
            of_models(&["all", ".PHONY", "-k", "$(a b)"]),
            ["model.all", "model..PHONY", "model.-k", "model.__a_b_"]
        );
    }

    #[test]
    fn no_two_nodes_share_a_goal() {
        assert_eq!(
            of_models(&["a b", "a:b", "a_b", "model.a_b.2", "x", "x"]),
            [
                "model.a_b",
                "model.a_b.3",
                "a_b",
                "model.a_b.2",
                "model.x",
                "model.x.2"
            ]
        );
    }
}
