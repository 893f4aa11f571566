//! The comments on steps that every engine describes alike.

use crate::ir::{Check, Step, WorkTable};

pub const SAYING: &str = "Print what the template logs.";
pub const SHOWING_FAILURES: &str = "Print some of the test's rows, unless it passes.";

/// What a step is for. `None` where that is plain from the step before, or depends on the engine.
pub fn note_on(step: &Step) -> Option<&'static str> {
    match step {
        Step::Run(_) => Some("From a hook or a macro."),
        Step::Fetch(_) => Some("Fetch a value that the template asked for."),
        Step::Say { .. } => Some(SAYING),
        Step::Check(check) => Some(purpose_of(check)),
        Step::ShowFailures(..) => Some(SHOWING_FAILURES),
        Step::Protect(_) => Some("Refuse to replace a table whose rows cannot be built again."),
        Step::Stage { table, .. } | Step::Declare { table, .. } => content_of(*table),
        Step::CloseVersions(_) => Some("Close the versions that have ended."),
        Step::Comment(_) => Some("Store the descriptions."),
        _ => None,
    }
}

pub fn purpose_of(check: &Check) -> &'static str {
    match check {
        Check::Failure(_) => "The template raises this error.",
        Check::Assumption(_) => "Refuse a database that has changed since the compile.",
        Check::NotExpired(_) => "Refuse to run with a stale time from the compile.",
        Check::Encoding(_) => "Refuse a client that misreads this script.",
        Check::Contract => "Refuse a model that breaks its contract.",
        Check::SeedFits { .. } => "Refuse a seed that does not fit its table.",
        Check::UniqueKeys { .. } => "Refuse a source that has a key twice.",
        Check::Test { .. } => "Count the test's failures.",
        Check::Gate { .. } => "Commit nothing unless the new rows pass their tests.",
        Check::SameRows { .. } => "Fail on each row that is missing or unexpected.",
    }
}

pub fn content_of(table: WorkTable) -> Option<&'static str> {
    Some(match table {
        WorkTable::Batch => "Stage the batch, which is empty on a first run.",
        WorkTable::File => "The rows of the seed's file.",
        WorkTable::Shape => "The columns that the model selects.",
        WorkTable::Contract => "The columns that its contract declares.",
        WorkTable::Matched => "Pair each current version with its row of the batch.",
        WorkTable::Gone => "The current versions whose key the batch lacks.",
        WorkTable::Given(_) => "An input of the test.",
        WorkTable::Actual => "The rows that the model gives.",
        WorkTable::Expected => "The rows that it should give.",
        _ => return None,
    })
}
