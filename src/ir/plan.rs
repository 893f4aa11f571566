//! A node's script as a whole.

use std::sync::Arc;

use super::Linking;
use super::{QueryComment, Statement, Step, leaves};
use crate::diagnostic::SourceFile;
use crate::sql::Relation;

#[derive(Debug)]
pub struct Plan {
    /// The node's name, for messages.
    pub name: String,
    /// dbt's id of the node.
    pub unique_id: String,
    /// The run's id, if the node's templates made the compile settle it.
    pub settled_id: Option<String>,
    /// The file that defines the node.
    pub file: Arc<SourceFile>,
    pub linking: Linking,
    /// What the script does, in a line.
    pub summary: String,
    /// What the script builds, with its name as stored. Its work tables belong to it.
    pub relation: Relation,
    pub units: Vec<Unit>,
    /// The script is part of one transaction around the whole run, so it may not begin or commit.
    pub is_dry_run: bool,
    /// The start of each statement that a dry run leaves out.
    pub left_out: Vec<String>,
    /// Relations downstream that the same compile builds again. They may go on reading this one's
    /// old form until then.
    pub rebuilt_next: Vec<Relation>,
    /// A model of the same compile reads this relation together with another.
    pub is_joined_next: bool,
    /// The indexes that post-hooks make, so that a rebuild need not carry them over.
    pub indexes_of_hooks: Vec<String>,
    /// What must be in force while any of its SQL runs.
    pub session: Vec<Setting>,
    /// If the project has `on-run-end` hooks: a name that tells its runs from others in the same
    /// database.
    pub run_end: Option<String>,
    pub run_hook: Option<RunHook>,
    pub query_comment: Option<QueryComment>,
    pub report: Report,
}

/// What a script does for the report of a run whose client stops at the first error.
#[derive(Debug, Default, Clone, Copy)]
pub struct Report {
    pub is_recorded: bool,
    /// This is a data test's form for such a run. It leaves its verdict in the session, and raises
    /// a failure only at its end.
    pub keeps_verdict: bool,
}

impl Plan {
    /// Whether the script leaves a relation behind.
    pub fn builds(&self) -> bool {
        self.units.iter().any(Unit::builds)
    }

    /// Whether the script writes to nothing but its own work tables, as most tests do.
    pub fn only_reads(&self) -> bool {
        let builds_nothing = |unit: &Unit| matches!(unit, Unit::Atomic { builds: false, .. });
        self.units.iter().all(builds_nothing) && self.leaves().all(Step::changes_nothing)
    }

    /// The [`leaves`] of every atomic unit, in order.
    pub fn leaves(&self) -> impl Iterator<Item = &Step> {
        self.units.iter().flat_map(|unit| leaves(unit.steps()))
    }
}

#[derive(Debug)]
pub enum Unit {
    /// Applies whole or not at all. One that `builds` holds the relation's lock and makes its
    /// schema.
    Atomic { builds: bool, steps: Vec<Step> },
    /// A statement that cannot be part of a transaction.
    Bare(Statement),
}

impl Unit {
    pub fn builds(&self) -> bool {
        matches!(self, Self::Atomic { builds: true, .. })
    }

    pub fn steps(&self) -> &[Step] {
        match self {
            Self::Atomic { steps, .. } => steps,
            Self::Bare(_) => &[],
        }
    }
}

/// Where in a run one of the run's own hooks stands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RunHook {
    Start,
    End,
    /// The last of those at the end.
    Last,
}

/// A setting of the session that the profile asks for.
#[derive(Debug, Clone)]
pub struct Setting {
    pub name: String,
    pub value: String,
}
