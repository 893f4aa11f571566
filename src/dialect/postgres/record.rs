//! What a script does for the line and the record of its run: it counts its rows, and one that
//! runs alone records its success. None of that is the node's logic, so snapshots leave it out.

use super::block::Block;
use super::routines::Name;
use super::values::RUN_ID;
use super::{Postgres, calls, runtime, session, unit};
use crate::dialect::{Dialect, Part, Script};
use crate::ir::{Linking, Plan, RuntimeSchema, Unit};

/// Text that snapshots leave out.
pub(super) fn unrecorded(written: String) -> Part {
    Part::Incidental {
        written,
        recorded: "",
    }
}

impl Block<'_> {
    /// Counts the rows of the statement before as `inserted` or as `deleted`.
    pub fn count_rows(&mut self, how: &str) {
        let routine = self.routine(Name::CountRows);
        self.unrecorded_line("declare counted bigint;");
        self.unrecorded_line("begin");
        self.unrecorded_line("  get diagnostics counted = row_count;");
        self.unrecorded_line(&format!("  call {routine}({how} => counted);"));
        self.unrecorded_line("end;");
    }

    /// Leaves the id that the block's templates see for the record of a script that runs alone.
    pub fn pass_on_id(&mut self) {
        let id = match &self.plan.settled_id {
            Some(id) => Postgres.literal(id),
            None if self.reads_run => RUN_ID.to_owned(),
            None => return,
        };
        if self.is_nested() && recording_schema(self.plan).is_some() {
            self.unrecorded_line(&format!("perform set_config('delsert.id', {id}, true);"));
        }
    }

    pub fn unrecorded_line(&mut self, text: &str) {
        let line = format!("{}{text}\n", self.margin());
        self.body.parts.push(unrecorded(line));
    }
}

/// The call that ends the block which builds, if the script records its success.
pub(super) fn after_build(plan: &Plan) -> Option<String> {
    let step = if ends_with_build(plan) {
        None
    } else {
        Some("built")
    };
    done(plan, step)
}

/// Records the success of a script whose build is followed by hooks, once those have run too.
pub(super) fn after_hooks(plan: &Plan, script: &mut Script) {
    if !plan.builds() || ends_with_build(plan) {
        return;
    }
    let Some(call) = done(plan, Some("ended")) else {
        return;
    };

    let mut own = Script::default();
    unit::write_own(plan, &mut own, |block| {
        // The call is written already, but the script still has to be linked with the routine.
        block.routine(Name::Done);
        block.line(&call);
    });
    for part in own.parts {
        script.parts.push(match part {
            Part::Text(text) => unrecorded(text),
            Part::Ends { .. } => Part::Ends { recorded: "" },
            other => other,
        });
    }
}

fn ends_with_build(plan: &Plan) -> bool {
    plan.units.last().is_some_and(Unit::builds)
}

/// The schema of the record, and for how many days it keeps a row.
fn recording_schema(plan: &Plan) -> Option<(&RuntimeSchema, u32)> {
    match &plan.linking {
        Linking::Installed(schema) => Some((schema, schema.keep_runs_days?)),
        Linking::Standalone => None,
    }
}

/// The call of the routine `done`, whose source explains `step`.
fn done(plan: &Plan, step: Option<&str>) -> Option<String> {
    let (schema, days) = recording_schema(plan)?;
    let (kind, node) = plan.unique_id.split_once('.')?;

    let mut arguments = vec![Postgres.literal(node)];
    if kind != "model" {
        arguments.push(format!("kind => '{kind}'"));
    }
    if days != RuntimeSchema::KEEP_RUNS_DAYS {
        arguments.push(format!("keep_days => {days}"));
    }
    if let Some(role) = session::role(&plan.session) {
        arguments.push(format!("profile_role => {}", Postgres.literal(role)));
    }
    if let Some(step) = step {
        arguments.push(format!("step => '{step}'"));
    }

    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let routine = runtime::installed_name(schema, Name::Done.as_str());
    let call = calls::laid_out("  ", &format!("call {routine}("), &arguments);
    Some(format!("{});", call.trim_start()))
}
