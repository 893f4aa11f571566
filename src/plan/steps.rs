//! Growing a tree of steps, one step at a time.

use crate::ir::{self, Check, Condition, Statement, Step};

#[derive(Default)]
pub(super) struct Steps(Vec<Step>);

impl Steps {
    pub fn push(&mut self, step: Step) {
        self.0.push(step);
    }

    pub fn extend(&mut self, steps: Vec<Step>) {
        self.0.extend(steps);
    }

    /// Adds a step that runs only when all these conditions hold.
    pub fn push_when(&mut self, when: &[Condition], step: Step) {
        // A timeout holds only from the end of the `If` that sets it, so no later step joins that.
        if self.0.last().is_some_and(ends_with_timeout) {
            let mut apart = vec![];
            insert(&mut apart, when, step);
            self.0.append(&mut apart);
        } else {
            insert(&mut self.0, when, step);
        }
    }

    /// Whether a step outside every `If` sets a timeout.
    pub fn sets_timeout(&self) -> bool {
        self.0
            .iter()
            .filter_map(Step::statement)
            .any(Statement::sets_timeout)
    }

    /// Whether every run in which these conditions hold has made this check already.
    pub fn has_checked(&self, when: &[Condition], check: &Check) -> bool {
        has_checked(&self.0, when, check)
    }

    pub fn leaves(&self) -> Vec<&Step> {
        ir::leaves(&self.0)
    }

    pub fn take(&mut self) -> Vec<Step> {
        std::mem::take(&mut self.0)
    }
}

fn ends_with_timeout(step: &Step) -> bool {
    if let Step::If {
        then, otherwise, ..
    } = step
    {
        return then.last().is_some_and(ends_with_timeout)
            || otherwise.last().is_some_and(ends_with_timeout);
    }
    step.statement().is_some_and(Statement::sets_timeout)
}

/// The step joins the last `If` where that keeps the steps in order, and otherwise gets a new one.
fn insert(steps: &mut Vec<Step>, when: &[Condition], step: Step) {
    let Some((&wanted, rest)) = when.split_first() else {
        return steps.push(step);
    };

    if let Some(Step::If {
        condition,
        then,
        otherwise,
    }) = steps.last_mut()
    {
        if *condition == wanted && otherwise.is_empty() {
            return insert(then, rest, step);
        }
        if *condition == wanted.negated() {
            return insert(otherwise, rest, step);
        }
    }

    let mut then = vec![];
    insert(&mut then, rest, step);
    steps.push(Step::If {
        condition: wanted,
        then,
        otherwise: vec![],
    });
}

fn has_checked(steps: &[Step], when: &[Condition], check: &Check) -> bool {
    steps.iter().any(|step| checks(step, when, check))
}

/// Whether this step makes the check in every run in which these conditions hold.
fn checks(step: &Step, when: &[Condition], check: &Check) -> bool {
    if let Step::Check(earlier) = step {
        return earlier == check;
    }
    let Step::If {
        condition,
        then,
        otherwise,
    } = step
    else {
        return false;
    };

    match when.split_first() {
        Some((first, rest)) if first == condition => has_checked(then, rest, check),
        Some((first, rest)) if *first == condition.negated() => has_checked(otherwise, rest, check),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{FIRST_BUILD, LATER_RUN};

    #[test]
    fn opposite_conditions_share_an_if_until_the_order_forbids_it() {
        let mut steps = Steps::default();
        for condition in [FIRST_BUILD, FIRST_BUILD, LATER_RUN, FIRST_BUILD] {
            steps.push_when(&[condition], Step::Commit);
        }

        let sizes = |step: &Step| match step {
            Step::If {
                then, otherwise, ..
            } => (then.len(), otherwise.len()),
            _ => (0, 0),
        };
        let sizes: Vec<_> = steps.take().iter().map(sizes).collect();
        assert_eq!(sizes, [(2, 1), (1, 0)]);
    }

    #[test]
    fn a_check_counts_only_for_the_runs_that_make_it() {
        let mut steps = Steps::default();
        steps.push_when(&[FIRST_BUILD], Step::Commit);
        steps.push_when(&[LATER_RUN], Step::Check(Check::Contract));
        assert!(steps.has_checked(&[LATER_RUN], &Check::Contract));
        assert!(!steps.has_checked(&[FIRST_BUILD], &Check::Contract));
        assert!(!steps.has_checked(&[], &Check::Contract));

        steps.push(Step::Check(Check::Contract));
        assert!(steps.has_checked(&[FIRST_BUILD], &Check::Contract));
    }
}
