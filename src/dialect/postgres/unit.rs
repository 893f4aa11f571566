//! An atomic unit as a block: what comes before and after its steps.

use super::block::Block;
use super::microbatch::{self, Split};
use super::routines::Name;
use super::{Postgres, build, frame, pieces, session};
use crate::dialect::{Dialect, Part, Script};
use crate::ir::{self, Plan, Question, Step};

/// Writes a unit that the plan does not have, and that only sees to records.
pub(super) fn write_own<'a>(
    plan: &'a Plan,
    script: &mut Script,
    body: impl FnOnce(&mut Block<'a>),
) {
    let mut block = Block::new(plan);
    body(&mut block);

    script.parts.push(Part::Begins);
    frame::write(block, script);
    script.parts.push(Part::Commits);
}

/// Writes an atomic unit of the plan.
pub(super) fn write(plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) {
    let mut block = Block::new(plan);
    block.builds = builds;
    block.shared_query = ir::shared_query(steps);
    block.handover = build::handover(plan, steps);
    block.may_commit = ir::may_commit(steps);
    block.early_modes = pieces::early_modes(steps);
    if builds && !block.early_modes.is_empty() {
        block.refuse_to_wait();
    }

    let custom_settings = session::session_settings(steps);
    let is_prepared = custom_settings.is_some() || plan.run_end.is_some();

    // A script that only chooses between a first build and a later run needs no variable for that.
    if let [
        Step::If {
            condition,
            then,
            otherwise,
        },
        rest @ ..,
    ] = steps
        && builds
        && !is_prepared
        && condition.question == Question::Stored
        && ![&then[..], otherwise, rest]
            .into_iter()
            .any(ir::asks_stored)
    {
        let negation = if condition.holds { "" } else { "not " };
        let is_stored = block.open();
        block.branch(&format!("{negation}{is_stored}"), then, otherwise);
        block.steps(rest);
    } else {
        block.find_target(steps);
        block.prepared_steps(steps, custom_settings.as_deref());
    }

    if Split::of(steps).is_some() {
        microbatch::with_later_batches(script, |script| frame::write(block, script));
    } else {
        frame::write(block, script);
    }
}

impl Block<'_> {
    /// The call that takes the relation's lock, and tells whether its table exists.
    fn open(&mut self) -> String {
        self.declare_target();
        let database = Postgres.literal(&self.plan.relation.database);
        format!("{}(target, {database})", self.routine(Name::Open))
    }

    /// Takes the relation's lock if the unit builds, and sets `stored` if a step asks for it.
    fn find_target(&mut self, steps: &[Step]) {
        let asks_stored = ir::asks_stored(steps);
        if asks_stored {
            self.declare_target();
            self.declare("stored", "boolean");
        }

        if self.builds {
            let verb = if asks_stored { "stored :=" } else { "perform" };
            let open = self.open();
            self.line(&format!("{verb} {open};"));
        } else if asks_stored {
            self.line(
                "stored := exists (select from pg_class \
                 where oid = to_regclass(target) and relkind in ('r', 'p'));",
            );
        }
    }

    /// Writes the steps. `custom_settings` is from [`session::session_settings`]: where hooks may
    /// change the session, it is put back afterwards.
    fn prepared_steps(&mut self, steps: &[Step], custom_settings: Option<&str>) {
        if let Some(names) = custom_settings {
            self.declare("session", "jsonb");
            self.assign("session", Name::SessionState, &[names]);
        }
        if self.builds
            && let Some(run) = &self.plan.run_end
        {
            let run = Postgres.literal(run);
            self.line(&format!(
                "perform set_config('delsert.run_end', {run}, true);"
            ));
        }

        if let Some(hook) = self.plan.run_hook {
            self.run_hook(steps, hook);
        } else if let Some(split) = Split::of(steps) {
            self.split_steps(&split);
        } else {
            self.steps_in_pieces(steps);
        }

        if custom_settings.is_some() {
            self.call(Name::ResetSession, &["session"]);
        }
    }
}
