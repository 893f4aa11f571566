//! A first build that is a load into an empty table.
//!
//! A script has no IF and no variable that could hold a query. So it can have the model's text
//! only once if its first build and its later runs take the same steps.

use crate::dialect::flat::{self, FlatStep};
use crate::ir::{self, Check, FIRST_BUILD, Guarded, LATER_RUN, Step, WorkTable};

/// The steps with a load that every run does, if that gives the same table as the first build. The
/// build that remains is to stage the batch, and to make the table empty if it is missing.
pub(super) fn as_load(steps: &[Step]) -> Option<Vec<FlatStep<'_>>> {
    ir::shared_query(steps)?;
    let flat_steps = flat::flatten(steps);
    if flat::early_build(&flat_steps).is_some() {
        return None;
    }

    let build = flat_steps.iter().position(is_undeclared_first_build)?;
    let ends_load = |step: &FlatStep| matches!(step.item, Step::Drop(WorkTable::Batch));
    let end = flat_steps.iter().position(ends_load)?;

    let mut merged = flat_steps[..=build].to_vec();
    for step in flat_steps.get(build + 1..end)? {
        match step.item {
            // The load checks the same rows, in the batch.
            Step::Check(Check::UniqueKeys { .. }) if step.when == [FIRST_BUILD] => {}
            _ if step.when != [LATER_RUN] || !is_part_of_load(step.item) => return None,
            item if item.stages(WorkTable::Batch) => {}
            item => merged.push(Guarded::always(item)),
        }
    }
    merged.extend_from_slice(&flat_steps[end..]);
    Some(merged)
}

/// Whether a hook runs before the build, and so may have made the table in its own way.
pub(super) fn follows_a_hook(steps: &[FlatStep]) -> bool {
    steps
        .iter()
        .take_while(|step| !matches!(step.item, Step::Build(_)))
        .any(|step| matches!(step.item, Step::Run(_)))
}

/// A table with declared columns cannot take them from the batch.
fn is_undeclared_first_build(step: &FlatStep) -> bool {
    let is_undeclared = matches!(step.item, Step::Build(build) if build.definition.is_none());
    is_undeclared && step.when == [FIRST_BUILD]
}

/// Whether the step does no more to an empty table than insert the batch.
fn is_part_of_load(step: &Step) -> bool {
    matches!(
        step,
        Step::Stage { .. }
            | Step::Check(Check::UniqueKeys { .. })
            | Step::Reconcile(_)
            | Step::CloseVersions(_)
            | Step::Replace(_)
            | Step::Merge(..)
            | Step::Append(_)
    )
}
