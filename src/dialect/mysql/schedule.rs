//! The order of what follows a build or a load on MySQL. Each step is as late as it commits, so
//! that a failure undoes as much as it can.

use std::ops::Range;

use super::hooks::{self, Timing};
use crate::dialect::flat::FlatStep;
use crate::ir::Step;
use crate::sql::Relation;

/// Steps by their positions, in the order in which they run.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Schedule {
    pub before_swap: Vec<usize>,
    pub after_swap: Vec<usize>,
}

impl Schedule {
    /// `None` if a hook changes the relation's rows after they are committed. Should it fail, the
    /// rows that it was to mask or remove would stay readable.
    pub fn of(steps: &[FlatStep], range: Range<usize>, relation: &Relation) -> Option<Self> {
        let loads = steps.iter().any(|it| matches!(it.item, Step::Reconcile(_)));
        let mut schedule = Self::default();
        let mut postponed = vec![];
        let mut privileges = vec![];
        let mut has_committed = false;

        for at in range {
            let step = steps[at].item;
            if has_committed && changes_rows(step, relation) {
                return None;
            }

            match timing(step) {
                Timing::Transactional => schedule.open_end().push(at),
                Timing::Postponable => postponed.push(at),
                Timing::Privilege => privileges.push(at),
                Timing::Commits => {
                    schedule.open_end().append(&mut postponed);
                    schedule.open_end().push(at);
                    // The rows of a build stay out of sight until the swap.
                    has_committed |= loads;
                }
                Timing::NeedsName => {
                    // A routine may mask rows, so nothing may commit a load ahead of it.
                    if !is_call(step) {
                        schedule.open_end().append(&mut postponed);
                    }
                    schedule.after_swap.push(at);
                    has_committed = true;
                }
            }
        }

        schedule.open_end().append(&mut postponed);
        schedule.after_swap.append(&mut privileges);
        Some(schedule)
    }

    /// Where the next step goes. Once one step follows the swap, all the later ones do.
    fn open_end(&mut self) -> &mut Vec<usize> {
        if self.after_swap.is_empty() {
            &mut self.before_swap
        } else {
            &mut self.after_swap
        }
    }
}

/// The steps from the end of the build or load to the last one that belongs with it.
pub(super) fn finishing_steps(steps: &[FlatStep]) -> Range<usize> {
    let is_carry_over = |step: &FlatStep| matches!(step.item, Step::CarryOver);
    let Some(carry_over) = steps.iter().position(is_carry_over) else {
        let loads = steps
            .iter()
            .any(|step| matches!(step.item, Step::Build(_) | Step::Stage { .. }));
        let end = if loads { steps.len() } else { 0 };
        return end..end;
    };

    let last_load = steps[..carry_over]
        .iter()
        .rposition(|step| matches!(step.item, Step::Build(_) | Step::Drop(_)));
    let start = last_load.map_or(carry_over, |at| at + 1);

    let config_steps = steps[carry_over + 1..]
        .iter()
        .take_while(|step| matches!(step.item, Step::Grant(_) | Step::Comment(_)))
        .count();
    start..carry_over + 1 + config_steps
}

pub(super) fn timing(step: &Step) -> Timing {
    match step {
        Step::Run(statement) => hooks::timing(statement),
        Step::Fetch(fetch) => {
            let tokens = fetch.sql.tokens();
            if tokens.iter().any(|it| it.is("information_schema")) {
                Timing::NeedsName
            } else {
                Timing::Transactional
            }
        }
        Step::Comment(_) => Timing::Postponable,
        Step::Revoke | Step::Grant(_) => Timing::Privilege,
        _ => Timing::Transactional,
    }
}

pub(super) fn changes_rows(step: &Step, relation: &Relation) -> bool {
    matches!(step, Step::Run(hook) if hooks::changes_rows_of(hook, relation))
}

pub(super) fn is_call(step: &Step) -> bool {
    matches!(step, Step::Run(hook) if hooks::called_routine(hook).is_some())
}

#[cfg(test)]
mod tests {
    use super::super::testing::{hook, orders};
    use super::*;
    use crate::dialect::flat::flatten;

    fn schedule(hooks: &[&str]) -> Option<Schedule> {
        let steps: Vec<Step> = hooks.iter().map(|text| Step::Run(hook(text))).collect();
        Schedule::of(&flatten(&steps), 0..steps.len(), &orders())
    }

    #[test]
    fn rows_change_first_and_grants_follow_the_swap() {
        let hooks = [
            "grant select on orders to reader",
            "create index i on orders (a)",
            "update orders set a = 1",
        ];
        let expected = Schedule {
            before_swap: vec![2, 1],
            after_swap: vec![0],
        };
        assert_eq!(schedule(&hooks), Some(expected));
    }

    #[test]
    fn rows_cannot_change_after_the_swap() {
        assert_eq!(schedule(&["call audit()", "delete from orders"]), None);
        assert!(schedule(&["call audit()", "delete from items"]).is_some());
    }
}
