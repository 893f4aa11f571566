//! A unit as several statements of one transaction.
//!
//! The server arms `statement_timeout` when a top-level statement starts, and takes a savepoint
//! only as one. So the block ends there, and the next takes over its variables through a setting
//! that ends with the transaction. With no transaction around them, each refuses to do anything.

use std::{mem, slice};

use super::block::Block;
use super::{Postgres, lock_key, roles};
use crate::dialect::{Dialect, Script};
use crate::ir::{self, Role, Statement, Step};
use crate::sql::{WIDEST_LINE, folded};

/// Stands before the first block.
pub(super) const OPENING: &str = "set local delsert.handed = '{}'";
pub(super) const HANDED: &str =
    "handed constant text[] := nullif(current_setting('delsert.handed', true), '');\n";
pub(super) const IN_TRANSACTION: &str = "  if handed is null then
    raise 'a hook sets statement_timeout, a savepoint or an isolation level, which takes a transaction'
      using hint = 'Run the script inside one, as psql -1 does.';
  end if;
";

/// One of the blocks of a unit.
#[derive(Default)]
pub(super) struct Piece {
    pub body: Script,
    /// The top-level statement that follows it.
    pub savepoint: Option<String>,
}

/// The positions of the steps at which a block ends so that a timeout takes effect. `None` if the
/// unit also has a savepoint or sets its isolation level.
pub(super) fn ends_for_timeouts(steps: &[Step]) -> Option<Vec<usize>> {
    let has_savepoint = steps.iter().any(|step| savepoint(step).is_some());
    if has_savepoint || !early_modes(steps).is_empty() {
        return None;
    }
    Some(ends(steps))
}

/// The modes that hooks give the transaction before any statement of theirs has read from the database.
pub(super) fn early_modes(steps: &[Step]) -> Vec<String> {
    if ir::may_commit(steps) {
        return vec![];
    }

    let mut modes = vec![];
    for step in steps {
        if ir::leaves(slice::from_ref(step))
            .into_iter()
            .all(only_prepares)
        {
            continue;
        }
        match step {
            Step::Run(statement) if statement.starts_with_any("set begin start") => {
                modes.extend(roles::early_modes(&statement.scanned()));
            }
            _ => break,
        }
    }
    modes
}

fn only_prepares(step: &Step) -> bool {
    matches!(
        step,
        Step::Check(_) | Step::Fetch(_) | Step::Say { .. } | Step::MakeSchema(_)
    )
}

/// The positions of the steps at which a block ends.
fn ends(steps: &[Step]) -> Vec<usize> {
    if ir::may_commit(steps) {
        return vec![];
    }

    let last_timed = steps.iter().rposition(may_take_long).unwrap_or(0);
    let is_end = |&at: &usize| {
        let is_timeout_due =
            at < last_timed && sets_timeout(&steps[at]) && !only_sets_timeout(&steps[at + 1]);
        is_timeout_due || savepoint(&steps[at]).is_some()
    };
    (0..steps.len()).filter(is_end).collect()
}

fn savepoint(step: &Step) -> Option<&Statement> {
    step.statement().filter(|it| it.role == Role::Savepoint)
}

fn sets_timeout(step: &Step) -> bool {
    let leaves = ir::leaves(slice::from_ref(step));
    leaves
        .into_iter()
        .filter_map(Step::statement)
        .any(Statement::sets_timeout)
}

fn only_sets_timeout(step: &Step) -> bool {
    step.statement()
        .is_some_and(|it| it.sets_timeout() && it.starts_with_any("set reset"))
}

/// A timeout that only our own last steps follow, as a closing RESET does, needs no new block.
fn may_take_long(step: &Step) -> bool {
    let is_closing = matches!(
        step,
        Step::CarryOver | Step::Commit | Step::Grant(_) | Step::Comment(_)
    );
    !is_closing && !only_sets_timeout(step)
}

impl Block<'_> {
    /// Writes all the steps of a unit, in as many blocks as they need.
    pub fn steps_in_pieces(&mut self, steps: &[Step]) {
        let mut start = 0;
        for at in ends(steps) {
            let savepoint = savepoint(&steps[at]);
            let end = if savepoint.is_some() { at } else { at + 1 };
            self.steps(&steps[start..end]);

            self.end_piece(savepoint);
            start = at + 1;
        }
        self.steps(&steps[start..]);
    }

    pub fn end_piece(&mut self, savepoint: Option<&Statement>) {
        self.ended.push(Piece {
            body: mem::take(&mut self.body),
            savepoint: savepoint.map(|it| it.text().to_owned()),
        });
    }

    /// Whether the unit has to be inside its caller's transaction.
    pub fn needs_transaction(&self) -> bool {
        !self.ended.is_empty() || !self.early_modes.is_empty()
    }

    /// At a stricter isolation level, a run that waited would miss what the other one committed.
    pub fn refuse_to_wait(&mut self) {
        self.declare_target();
        let key = lock_key("target");
        self.line(&format!("if not pg_try_advisory_xact_lock({key}) then"));
        self.line(
            "  raise serialization_failure using message = 'another run is building ' || target;",
        );
        self.line("end if;");
    }
}

/// The statement that passes these variables to the next block.
pub(super) fn hand_on(variables: &[(String, &str)]) -> String {
    let values: Vec<String> = variables
        .iter()
        .map(|(name, _)| format!("{name}::text"))
        .collect();
    let statement = format!(
        "  perform set_config('delsert.handed', array[{}]::text[]::text, true);\n",
        values.join(", ")
    );
    folded(&statement, Postgres.syntax(), WIDEST_LINE - "  ".len())
}

/// The declarations by which the next block gets them.
pub(super) fn take_over(variables: &[(String, &str)]) -> String {
    let mut lines = String::new();
    for (position, (name, data_type)) in (1..).zip(variables) {
        lines += &format!("  {name} {data_type} := handed[{position}];\n");
    }
    lines
}
