//! What the runners need to know of an engine's command-line client.

use crate::ir::{RuntimeSchema, Setting};

/// The engine's own command-line client.
#[derive(Debug)]
pub struct Client {
    /// Runs the script on its standard input. `None` where it needs a file's name to be of any use.
    pub command: Option<&'static str>,
    /// For a client that needs a file's name: its program, and the profile's keys that lead to
    /// that name.
    pub opens_file: Option<(&'static str, &'static [&'static str])>,
    /// Several may work on one database at once.
    pub shares_database: bool,
    /// Makes it stop at the first error and keep quiet, whatever its start-up file says.
    pub preamble: &'static str,
    /// What goes before and after the scripts of a run.
    pub session: [&'static str; 2],
    /// What goes before and after each atomic unit in a run, where the unit has no BEGIN and COMMIT
    /// of its own.
    pub transaction: [&'static str; 2],
    /// What ends a top-level statement in a run.
    pub statement_end: &'static str,
    /// `None` for a client that reports nothing.
    pub runner: Option<Runner>,
    /// `None` where no transaction can undo a whole run.
    pub dry_run: Option<DryRun>,
    /// A condition: the server took this letter for another. `None` where a script's encoding is
    /// never in doubt.
    pub misreads: Option<fn(char) -> String>,
    /// Shows a line of progress.
    pub announce: fn(&str) -> String,
    /// Runs another file, named from the folder of the file that says so.
    pub include: Option<fn(&str) -> String>,
    /// Gives all the scripts of a stream one start time and one id. Empty where a session cannot
    /// keep them.
    pub begin_run: &'static str,
    /// The expression in `begin_run` that makes the id.
    pub new_id: &'static str,
    /// Takes the place of `begin_run` in a run that has begun. `%s` stands for its start time, a
    /// space and its id.
    pub resume_run: &'static str,
    /// Stands before each statement that reads the start time or the id.
    pub pass_run: &'static str,
    /// What goes before and after a probe, so that it only reads and prints bare lines.
    pub probe: [&'static str; 2],
}

impl Client {
    /// Whether it can go on after a node's error, and skip other nodes because of it.
    pub fn outlives_errors(&self) -> bool {
        self.runner
            .as_ref()
            .is_some_and(|runner| runner.list_nodes.is_none())
    }

    /// Whether it puts a transaction around each unit. Otherwise a unit begins and commits its own.
    pub fn wraps_units(&self) -> bool {
        let [begin, _] = self.transaction;
        !begin.is_empty()
    }

    pub fn screening(&self) -> Option<&Screening> {
        self.runner.as_ref()?.screening.as_ref()
    }

    /// What goes before and after a script of one transaction and one statement, as its own file
    /// has it, to make it part of a run.
    pub fn around_bare_script(&self) -> [String; 2] {
        let [begin, commit] = self.transaction;
        let Some(runner) = &self.runner else {
            return [begin.into(), commit.into()];
        };
        let [open, close] = runner.around_script;
        let [attempt, check] = runner.around_statement;
        [
            [open, begin, attempt].concat(),
            [check, commit, close].concat(),
        ]
    }
}

/// The commands with which a client prints each node's line and records it.
#[derive(Debug)]
pub struct Runner {
    /// Defines the other commands. It comes after the run has its id and the runtime is installed.
    pub open: fn(Option<&RunRecord>) -> String,
    /// For a client that stops at the first error, and so has to write every row beforehand:
    /// records these nodes with this status.
    pub list_nodes: Option<fn(&[NodeInRun], &str) -> String>,
    /// It learns of a data test's verdict only if the script keeps that.
    pub needs_kept_verdict: bool,
    pub before_node: fn(&NodeInRun) -> String,
    /// Stands around a script, in the file that holds it.
    pub around_script: [&'static str; 2],
    /// Stands around a statement that has its own semicolon.
    pub around_statement: [&'static str; 2],
    pub after_node: &'static str,
    /// Stands around all the nodes. The second prints the summary, and fails if any node did.
    pub around_nodes: [&'static str; 2],
    /// Takes the place of `around_nodes` in a session with one node. It prints no summary, and
    /// fails if the node did.
    pub close_single: &'static str,
    /// Takes the place of a script, to record a failure that an earlier session could not. Empty
    /// where a node's row says `error` until it ends.
    pub unreported: &'static str,
    /// Takes the place of a test that failed before its model's commit, with `%s` for its count.
    pub failed_in_gate: &'static str,
    /// `None` for a client that cannot leave out a script because of what a query gave.
    pub screening: Option<Screening>,
}

/// The commands with which a client sends a screen, and learns which of its tests that has proved.
/// The functions take the screen's number in the run.
#[derive(Debug)]
pub struct Screening {
    /// What goes around its statement, in the node of its first test. Only a cancel fails that.
    pub around_statement: fn(usize) -> [String; 2],
    /// Opens a branch that is taken if the test at this position, from 1, is proved.
    pub if_proved: fn(usize, usize) -> String,
    /// Opens one that is taken if the node under way has failed.
    pub if_failed: &'static str,
    pub otherwise: &'static str,
    pub end_if: &'static str,
    /// Prints these words, a space, and the proved positions, as in `{1,3}`.
    pub print_proved: fn(usize, &str) -> String,
    /// Follows the screen's last test.
    pub forget: fn(usize) -> String,
}

/// The transaction around a whole run that is to keep nothing.
#[derive(Debug)]
pub struct DryRun {
    /// Tells the user what others cannot do meanwhile.
    pub locks: &'static str,
    pub open: &'static str,
    pub roll_back: &'static str,
}

/// Where a run is recorded.
pub struct RunRecord<'a> {
    pub schema: &'a RuntimeSchema,
    pub database: &'a str,
    /// The run's id, if the scripts hold it already.
    pub settled_id: Option<&'a str>,
    pub keep_days: u32,
    pub session: &'a [Setting],
    /// The run says so if it cannot be recorded.
    pub is_expected: bool,
}

pub struct NodeInRun<'a> {
    pub unique_id: &'a str,
    pub name: &'a str,
    /// It is a data test or a unit test.
    pub is_test: bool,
    /// Shown as it starts.
    pub progress: Option<&'a str>,
    pub holding: Holding<'a>,
    pub sequel: Sequel<'a>,
}

/// What follows a node in its session.
#[derive(Clone, Copy, PartialEq)]
pub enum Sequel<'a> {
    /// The session is this node's own, so [`Runner::list_nodes`] has not recorded it.
    Alone,
    /// The node with this id.
    Next(&'a str),
    End,
}

/// A number that stands for several among the parents of later nodes. It counts as skipped if any
/// of them has not succeeded.
pub struct Barrier {
    pub own: usize,
    pub parents: Vec<usize>,
}

/// What keeps a node from running.
#[derive(Clone, Copy)]
pub enum Holding<'a> {
    /// Any failure before it in the session.
    AnyFailure,
    /// One of the nodes with these numbers failed or was skipped.
    FailureOf {
        own: usize,
        parents: &'a [usize],
        /// Those that stand right before the node.
        barriers: &'a [Barrier],
    },
    /// It is only to be reported as skipped.
    Skipped,
}
