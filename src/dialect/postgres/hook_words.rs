//! What the tokens of a hook suggest that it does.
//!
//! The script sees for itself what a hook gave a relation, so these answers only choose where and
//! how closely it looks. The exception is a hook that runs after the rebuild has given the relation
//! its old traits, since the rebuild cannot wait to see.

use super::Postgres;
use crate::dialect::Dialect;
use crate::ir::{Plan, Statement, Step};

/// The first words of statements that give a relation nothing but rows.
const CHANGES_NO_TRAIT: &str =
    "insert update delete merge truncate with analyze set reset lock drop refresh notify";

/// The first words of statements that need no exclusive lock.
const LETS_READERS_IN: &str =
    "insert update delete merge with grant revoke comment analyze set reset notify";

/// The words by which a statement may take a trait away.
const REMOVES: &str = "drop rename null disable reset";

/// A relation by its stored names.
#[derive(PartialEq)]
pub(super) struct Receiver {
    pub schema: String,
    pub name: String,
}

pub(super) fn gives_only_rows(hook: &Statement) -> bool {
    hook.starts_with_any(CHANGES_NO_TRAIT) || hook.scanned().temporary_object().is_some()
}

pub(super) fn may_grant(hook: &Statement) -> bool {
    hook.starts_with_any("grant do") && hook.mentions("grant")
}

/// Whether it is a `CREATE INDEX CONCURRENTLY ON`.
pub(super) fn makes_unnamed_index(hook: &Statement) -> bool {
    let tokens = hook.sql.tokens();
    tokens
        .windows(2)
        .any(|pair| pair[0].is("concurrently") && pair[1].is("on"))
}

/// The relation that a statement gives a grant, an index, a constraint or a permissive policy. It
/// may be another model's. What narrows access is left to count as a stranger's there, so that no
/// rebuild opens it.
pub(super) fn receiver(hook: &Statement) -> Option<Receiver> {
    let introducer = word_before_receiver(hook)?;
    let statement = hook.scanned();
    let mut tokens = statement
        .tokens
        .iter()
        .skip_while(|token| !token.is(introducer));

    let mut parts = vec![tokens.find(|token| !token.is_any("on table only if exists"))?];
    loop {
        match tokens.next()?.text {
            "." => parts.push(tokens.next()?),
            // A list of relations may hold the model's own.
            "," => return None,
            _ => break,
        }
    }

    let [.., schema, name] = &parts[..] else {
        return None;
    };
    if !hook.sql.is_fixed_at(&(schema.start..name.end())) {
        return None;
    }
    Some(Receiver {
        schema: schema.name(Postgres.syntax())?,
        name: name.name(Postgres.syntax())?,
    })
}

fn word_before_receiver(hook: &Statement) -> Option<&'static str> {
    let statement = hook.scanned();
    let is_permissive_policy = statement.has("policy") && !statement.has("restrictive");
    let creates =
        statement.starts_with_any("create") && (statement.has("index") || is_permissive_policy);
    let adds = statement.starts_with_any("alter")
        && statement.has("add")
        && !statement.has("references")
        && !statement.has("security");

    if creates || statement.starts_with_any("grant") {
        Some("on")
    } else if adds {
        Some("table")
    } else {
        None
    }
}

/// Whether one look before and after both steps shows all that they gave. It would miss what is
/// dropped and made again.
pub(super) fn are_watched_as_one(first: &Step, second: &Step) -> bool {
    match gift(first) {
        Some(first) => gift(second) == Some(first),
        None => false,
    }
}

/// The verb and the receiver of a step that only gives.
fn gift(step: &Step) -> Option<(&'static str, Option<Receiver>)> {
    let hook = step.statement()?;
    if hook.sql.tokens().iter().any(|token| token.is_any(REMOVES)) {
        return None;
    }

    let verbs = ["comment", "grant", "create", "alter"];
    let verb = verbs.into_iter().find(|verb| hook.starts_with_any(verb))?;
    Some((verb, receiver(hook)))
}

/// The statements that run after [`Step::CarryOver`].
pub(super) fn later_hooks(plan: &Plan) -> Vec<&Statement> {
    let mut later = vec![];
    for step in plan.leaves() {
        match step {
            Step::CarryOver => later.clear(),
            Step::Run(statement) => later.push(statement),
            _ => {}
        }
    }
    later
}

/// Whether [`Step::CarryOver`] has to leave anything to hooks.
pub(super) fn has_later_hooks(plan: &Plan) -> bool {
    !plan.indexes_of_hooks.is_empty() || !later_hooks(plan).is_empty()
}

/// Whether a post-hook may need an exclusive lock on the relation.
pub(super) fn may_alter_after_build(plan: &Plan) -> bool {
    plan.leaves()
        .skip_while(|step| !matches!(step, Step::Build(_)))
        .any(|step| matches!(step, Step::Run(hook) if !hook.starts_with_any(LETS_READERS_IN)))
}

/// The names after `IF EXISTS` in statements that only drop.
pub(super) fn dropped_names(hooks: &[&Statement]) -> Vec<String> {
    let mut names = vec![];
    for hook in hooks {
        let statement = hook.scanned();
        if !statement.starts_with_any("drop alter") || statement.has("add") {
            continue;
        }

        for (at, words) in statement.tokens.windows(3).enumerate() {
            let drops_if_exists = words[0].is_any("policy trigger rule index constraint")
                && words[1].is("if")
                && words[2].is("exists");
            if !drops_if_exists {
                continue;
            }

            let name = match &statement.tokens[at + words.len()..] {
                [_schema, dot, name, ..] if dot.text == "." => name,
                [name, ..] => name,
                [] => continue,
            };
            names.extend(name.name(Postgres.syntax()));
        }
    }
    names
}

/// The names of the objects and columns that the statements make, and would fail to make twice.
pub(super) fn made_names(hooks: &[&Statement]) -> Vec<String> {
    const NO_NAMES: &str = "column constraint primary unique check foreign if";

    let mut names = vec![];
    for hook in hooks {
        let statement = hook.scanned();
        let introducers = if statement.starts_with_any("create") {
            "policy trigger rule statistics"
        } else if statement.starts_with_any("alter") && statement.has("add") {
            "add column constraint"
        } else {
            continue;
        };

        for pair in statement.tokens.windows(2) {
            if pair[0].is_any(introducers) && !pair[1].is_any(NO_NAMES) {
                names.extend(pair[1].name(Postgres.syntax()));
            }
        }
    }
    names
}
