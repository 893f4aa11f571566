//! Someone may read or change a relation who could not before.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Case, Rule, message_of};
use crate::diff::change::{Change, Status};
use crate::diff::snapshot::{Facts, Snapshot};
use crate::sql::Syntax;
use crate::sql::edit::essence;
use crate::sql::scan::Scanner;

pub(super) const RULE: Rule = Rule {
    name: "access-widened",
    test,
    advice: "Check that they may have that access.",
};

const IN_HOOK: &str = "The next run has a new GRANT in a hook.";

/// An on-run hook is named by its position, so each is compared with all the old ones.
pub(super) fn find_in_project_hooks(
    changes: &mut [Change],
    old: &FxHashMap<&str, &Snapshot>,
    syntax: &Syntax,
) {
    let is_hook = |snapshot: &Snapshot| snapshot.resource_type() == "operation";
    let mut known = FxHashSet::default();
    let mut unrecorded = String::new();
    for hook in old.values().filter(|it| is_hook(it)) {
        known.extend(
            granting_texts(hook, syntax)
                .iter()
                .map(|it| essence(it, syntax)),
        );
        if hook.header.facts.is_none() {
            unrecorded += &hook.body;
        }
    }

    let is_new =
        |grant: &String| !known.contains(&essence(grant, syntax)) && !unrecorded.contains(grant);
    for change in changes {
        if change.status != Status::Removed
            && is_hook(change.snapshot)
            && granting_texts(change.snapshot, syntax).iter().any(is_new)
        {
            change.hazards.push(RULE.hazard(IN_HOOK.into()));
        }
    }
}

fn test(case: &Case) -> Option<String> {
    let new = case.new.facts.as_ref()?;
    let syntax = case.dialect.syntax();
    let mut in_hooks = granting_texts(case.change.snapshot, syntax);

    let Some(old) = &case.old.facts else {
        let grants = !in_hooks.is_empty() || !new_grants(&Facts::default(), new).is_empty();
        if grants && case.has_unknown_config() {
            return Some(
                "The old snapshot records no grants, so the next run may give new ones.".into(),
            );
        }
        return None;
    };

    let mut sentences = vec![];
    let granted = new_grants(old, new);
    if !granted.is_empty() {
        sentences.push(format!("The next run grants {}.", granted.join(", ")));
    }

    let before = granting_texts(case.before, syntax);
    let known: Vec<String> = before.iter().map(|it| essence(it, syntax)).collect();
    in_hooks.retain(|grant| !known.contains(&essence(grant, syntax)));
    if !in_hooks.is_empty() {
        sentences.push(IN_HOOK.into());
    }

    if new.access as u8 > old.access as u8 {
        let was = old.access.name();
        let now = new.access.name();
        sentences.push(format!(
            "It was {was} and is now {now}, so more models may refer to it."
        ));
    }

    message_of(&sentences)
}

/// Each as in "select to reader".
fn new_grants(old: &Facts, new: &Facts) -> Vec<String> {
    let mut granted = vec![];
    for (privilege, roles) in &new.grants {
        for role in roles {
            if !is_granted(old, privilege, role) {
                granted.push(format!("{privilege} to {role}"));
            }
        }
    }
    granted
}

fn is_granted(facts: &Facts, privilege: &str, role: &str) -> bool {
    let covering = [privilege, "all", "all privileges"];
    let mut roles = covering
        .iter()
        .filter_map(|it| facts.grants.get(*it))
        .flatten();
    roles.any(|it| it == role || it.eq_ignore_ascii_case("public"))
}

/// The hooks' statements that grant something.
fn granting_texts(snapshot: &Snapshot, syntax: &Syntax) -> Vec<String> {
    let mut grants = vec![];
    for (_, text) in snapshot.texts().unwrap_or_default() {
        let Some(first) = Scanner::new(&text, syntax).flatten().next() else {
            continue;
        };
        // In a DO block the word is inside a string.
        let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        if first.is_any("grant alter do") && words.any(|it| it.eq_ignore_ascii_case("grant")) {
            grants.push(text);
        }
    }
    grants
}
