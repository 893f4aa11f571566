//! Which scripts must not run twice, since they would add their rows twice.

use crate::dialect::Dialect;
use crate::ir::{self, NullKeys, Plan, Step};

/// Whether running a script a second time adds its rows a second time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Appends {
    Nothing,
    OnSuccess,
    /// A hook follows the commit, so the rows may be there even though the script failed.
    BeforeItEnds,
}

pub(super) fn of(plan: &Plan, dialect: &dyn Dialect) -> Appends {
    let facts = dialect.facts();
    // A unit that the client wraps in a transaction cannot commit in its middle.
    let may_commit = !facts.client.wraps_units();
    let fails_after_commit = |step: &&Step| match step {
        Step::Commit => may_commit,
        Step::Run(_) => !facts.has_transactions,
        _ => false,
    };

    for (at, unit) in plan.units.iter().enumerate() {
        let steps = ir::leaves(unit.steps());
        let Some(load) = steps.iter().position(|step| adds_rows_again(step)) else {
            continue;
        };
        let is_followed = at + 1 < plan.units.len() || steps[load..].iter().any(fails_after_commit);
        return if is_followed {
            Appends::BeforeItEnds
        } else {
            Appends::OnSuccess
        };
    }
    Appends::Nothing
}

fn adds_rows_again(step: &Step) -> bool {
    match step {
        Step::Append(_) => true,
        // A row whose key is NULL then replaces none.
        Step::Replace(load) | Step::Merge(load, _) => load.null_keys == NullKeys::Distinct,
        _ => false,
    }
}
