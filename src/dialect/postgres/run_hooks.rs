//! The hooks of a whole run. What they give goes on each relation's record, so that it ends with the hook.

use super::Postgres;
use super::block::Block;
use super::routines::Name;
use crate::dialect::Dialect;
use crate::ir::{self, Plan, RunHook, Statement, Step, Unit};
use crate::sql;

/// The words by which CREATE and ALTER give a relation something that `delsert_access` lists.
const OBJECTS: &str = "policy security index trigger add";

impl Block<'_> {
    /// Writes the steps of an on-run hook. The database is looked at once before and after, however many they are.
    pub fn run_hook(&mut self, steps: &[Step], hook: RunHook) {
        if !may_give_traits(steps) {
            return self.steps(steps);
        }

        let mut granting = vec![];
        if hook != RunHook::Start {
            self.take_back();
            granting = plain_grants(steps);
        }
        self.declare("standing", "text[]");
        self.start(&format!(
            "standing := {before_run_hook}(array[",
            before_run_hook = self.routine(Name::BeforeRunHook)
        ));
        for (at, statement) in granting.into_iter().enumerate() {
            self.more(if at == 0 { "" } else { ",\n    " });
            self.text("sql", &(&statement.sql).into());
        }
        self.more("]::text[]);\n");

        self.steps(steps);
        self.line(&format!(
            "call {after_run_hook}(standing);",
            after_run_hook = self.routine(Name::AfterRunHook)
        ));
    }

    pub fn take_back(&mut self) {
        if let Some(run) = &self.plan.run_end {
            self.line(&format!(
                "call {take_back}({});",
                Postgres.literal(run),
                take_back = self.routine(Name::TakeBack)
            ));
        }
    }
}

/// Whether this is the run's last hook, and none of its own units takes back what waits for it.
pub(super) fn must_take_back(plan: &Plan) -> bool {
    let takes_back =
        |unit: &Unit| matches!(unit, Unit::Atomic { steps, .. } if may_give_traits(steps));
    plan.run_hook == Some(RunHook::Last) && !plan.units.iter().any(takes_back)
}

fn may_give_traits(steps: &[Step]) -> bool {
    let may_give = |it: &sql::Statement| {
        it.starts_with_any("grant do call select")
            || it.starts_with_any("create alter")
                && it.tokens.iter().any(|token| token.is_any(OBJECTS))
    };
    let mut statements = ir::leaves(steps).into_iter().filter_map(Step::statement);
    statements.any(|it| may_give(&it.scanned()))
}

/// The statements that grant, and that can be tried before the script has found anything out.
fn plain_grants(steps: &[Step]) -> Vec<&Statement> {
    steps
        .iter()
        .filter_map(Step::statement)
        .filter(|it| it.sql.is_fixed() && super::hooks::may_grant(it))
        .collect()
}
