//! Scripts for engines with no IF. Every statement runs, and one that is not wanted is made to do
//! nothing.

mod hooks;
mod keys;
mod notes;
pub(super) mod runner;
mod values;
mod writer;

pub(super) use keys::Key;
pub(super) use notes::{SAYING, SHOWING_FAILURES, content_of, note_on, purpose_of};
pub(super) use values::{concatenated, pieces_of_line};
pub(super) use writer::{Layout, Writer};

use std::fmt::Display;

use crate::ir::{Build, Condition, Guarded, LATER_RUN, Step};

/// A step that is no [`Step::If`], with the conditions of those around it.
pub(super) type FlatStep<'a> = Guarded<&'a Step>;

/// The tree of steps as a list. A [`Step::Batches`] stays one step.
pub(super) fn flatten(steps: &[Step]) -> Vec<FlatStep<'_>> {
    let mut flat = vec![];
    flatten_under(&[], steps, &mut flat);
    flat
}

fn flatten_under<'a>(when: &[Condition], steps: &'a [Step], flat: &mut Vec<FlatStep<'a>>) {
    for step in steps {
        if let Step::If {
            condition,
            then,
            otherwise,
        } = step
        {
            flatten_under(&[when, &[*condition]].concat(), then, flat);
            flatten_under(&[when, &[condition.negated()]].concat(), otherwise, flat);
        } else {
            flat.push(Guarded {
                when: when.to_vec(),
                item: step,
            });
        }
    }
}

/// The conditions as one, if there are any. `test` writes each of them.
pub(super) fn all_of(when: &[Condition], test: impl Fn(Condition) -> String) -> Option<String> {
    if when.is_empty() {
        return None;
    }
    let tests: Vec<String> = when.iter().copied().map(test).collect();
    Some(tests.join(" and "))
}

/// The text that adds a condition to a WHERE clause, if there is one to add.
pub(super) fn and(condition: Option<impl Display>) -> String {
    match condition {
        Some(condition) => format!(" and {condition}"),
        None => String::new(),
    }
}

/// As [`and`], on a line of its own.
pub(super) fn and_below(condition: Option<impl Display>) -> String {
    match condition {
        Some(condition) => format!("\n  and {condition}"),
        None => String::new(),
    }
}

/// The position of a statement that needs the table and comes before its first build, and that
/// build. Such a statement is bound even when it is to do nothing, so the table is made first,
/// empty.
pub(super) fn early_build<'a>(steps: &[FlatStep<'a>]) -> Option<(usize, &'a Build)> {
    let mut first_use = None;
    for (at, step) in steps.iter().enumerate() {
        match step.item {
            Step::Build(build) if !step.when.is_empty() => return Some((first_use?, build)),
            Step::Run(_) if step.when.contains(&LATER_RUN) => first_use = first_use.or(Some(at)),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{FIRST_BUILD, Question};

    #[test]
    fn each_step_gets_the_conditions_around_it() {
        let no_rows = Condition {
            question: Question::NoRows { fetch: 0 },
            holds: true,
        };
        let inner = Step::If {
            condition: no_rows,
            then: vec![Step::Revoke],
            otherwise: vec![],
        };
        let outer = Step::If {
            condition: FIRST_BUILD,
            then: vec![Step::CarryOver],
            otherwise: vec![inner],
        };
        let steps = [outer, Step::Commit];

        let conditions: Vec<_> = flatten(&steps).into_iter().map(|it| it.when).collect();
        assert_eq!(
            conditions,
            [vec![FIRST_BUILD], vec![LATER_RUN, no_rows], vec![]]
        );
    }
}
