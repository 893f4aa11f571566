//! The hooks of a whole run. What they give goes on each relation's record, so that it ends with
//! the hook.

use super::block::Block;
use super::routines::Name;
use super::values::Quote;
use super::{Postgres, hook_words};
use crate::dialect::Dialect;
use crate::ir::{self, Plan, RunHook, Statement, Step};

/// The words by which CREATE and ALTER give a relation something that `list_access` lists.
const OBJECTS: &str = "policy security index trigger add";

impl Block<'_> {
    /// Writes the steps of an on-run hook. The database is looked at once before and once after,
    /// however many they are.
    pub fn run_hook(&mut self, steps: &[Step], hook: RunHook) {
        if !may_give_traits(steps) {
            self.steps_in_pieces(steps);
            return;
        }

        if hook == RunHook::Start {
            self.note_standing(&[]);
        } else {
            self.take_back();
            self.note_standing(&plain_grants(steps));
        }
        self.steps_in_pieces(steps);
        self.call(Name::AfterRunHook, &["standing"]);
    }

    /// Keeps what the relations have in the variable `standing`, less what `grants` give anyway.
    fn note_standing(&mut self, grants: &[&Statement]) {
        self.declare("standing", "text[]");

        self.start_call("standing :=", Name::BeforeRunHook, &["array["]);
        for (at, statement) in grants.iter().enumerate() {
            self.start_item(at, "");
            self.text(Quote::Sql, &(&statement.sql).into());
        }
        self.more("]::text[]");
        self.end_call();
    }

    /// Ends the grants and policies that rebuilds kept only until the hooks at the run's end.
    pub fn take_back(&mut self) {
        if let Some(run) = &self.plan.run_end {
            self.call(Name::TakeBack, &[&Postgres.literal(run)]);
        }
    }
}

/// Whether this is the run's last hook, and none of its own units takes back what waits for it.
pub(super) fn must_take_back(plan: &Plan) -> bool {
    let is_last = plan.run_hook == Some(RunHook::Last);
    is_last && !plan.units.iter().any(|unit| may_give_traits(unit.steps()))
}

fn may_give_traits(steps: &[Step]) -> bool {
    let mut statements = ir::leaves(steps).into_iter().filter_map(Step::statement);
    statements.any(may_give_a_trait)
}

fn may_give_a_trait(statement: &Statement) -> bool {
    if statement.starts_with_any("create alter") {
        return statement
            .sql
            .tokens()
            .iter()
            .any(|token| token.is_any(OBJECTS));
    }
    statement.starts_with_any("grant do call select")
}

/// The statements that grant, and that can be tried before the script has found anything out.
fn plain_grants(steps: &[Step]) -> Vec<&Statement> {
    steps
        .iter()
        .filter_map(Step::statement)
        .filter(|it| it.sql.is_fixed() && hook_words::may_grant(it))
        .collect()
}
