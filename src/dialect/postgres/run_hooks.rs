//! The hooks of a whole run. What they give goes on each relation's record, so that it ends with the hook.

use super::Postgres;
use super::block::Block;
use crate::dialect::Dialect;
use crate::ir::{Guarded, Plan, RunHook, Step, Unit, has_placeholders};
use crate::sql::{self, Statement};

/// The words by which CREATE and ALTER give a relation something that `delsert_access` lists.
const OBJECTS: &str = "policy security index trigger add";

impl Block<'_> {
    /// Writes the steps of an on-run hook. The database is looked at once before and after, however many they are.
    pub fn run_hook(&mut self, steps: &[Guarded<Step>], hook: RunHook) {
        if !may_give_traits(steps) {
            return self.steps(steps, 0);
        }

        let mut granting = vec![];
        if hook != RunHook::Start {
            self.take_back();
            granting = plain_grants(steps);
        }
        self.declare("standing", "text[]");
        self.start("standing := pg_temp.delsert_before_run_hook(array[");
        for (at, sql) in granting.into_iter().enumerate() {
            self.more(if at == 0 { "" } else { ",\n    " });
            self.text("sql", ["", sql, ""]);
        }
        self.more("]::text[]);\n");

        self.steps(steps, 0);
        self.line("call pg_temp.delsert_after_run_hook(standing);");
    }

    pub fn take_back(&mut self) {
        if let Some(run) = &self.plan.run_end {
            self.line(&format!(
                "call pg_temp.delsert_take_back({});",
                Postgres.literal(run)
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

fn may_give_traits(steps: &[Guarded<Step>]) -> bool {
    let may_give = |it: &Statement| {
        it.starts_with_any("grant do call select")
            || it.starts_with_any("create alter")
                && it.tokens.iter().any(|token| token.is_any(OBJECTS))
    };
    steps.iter().any(|step| match &step.item {
        Step::Run(sql) => sql::statements(sql, Postgres.syntax())
            .unwrap_or_default()
            .iter()
            .any(may_give),
        _ => false,
    })
}

/// The statements that grant, and that can be tried before the script has found anything out.
fn plain_grants(steps: &[Guarded<Step>]) -> Vec<&str> {
    let mut grants = vec![];
    for step in steps {
        if let Step::Run(sql) = &step.item
            && step.when.is_empty()
            && !has_placeholders(sql)
            && super::hooks::may_grant(sql)
        {
            grants.push(sql.as_str());
        }
    }
    grants
}
