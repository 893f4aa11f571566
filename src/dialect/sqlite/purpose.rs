//! The comments for the steps whose SQL is the same on every engine.

use crate::ir::{Check, WorkTable};

pub(super) const SHOWING_FAILURES: &str = "Print some of the test's rows, unless it passes.";

pub(super) fn purpose_of(check: &Check) -> &'static str {
    match check {
        Check::Failure(_) => "Stop if the run has come to an error that a template raises.",
        Check::Assumption(_) => "Stop if the database is not as the compile took it to be.",
        Check::NotExpired(_) => "Stop if the compile's clock, which the SQL holds, is out of date.",
        Check::Encoding(_) => "Stop if the client misreads UTF-8.",
        Check::Contract => "Stop unless the model has its contract's columns.",
        Check::SeedFits { .. } => "Stop unless the table has the seed's columns.",
        Check::UniqueKeys { .. } => "Stop if a key has several rows.",
        Check::Test { .. } => "Count the test's failures, and report them.",
        Check::Gate { .. } => "Stop unless the new rows pass their tests.",
        Check::SameRows { .. } => "Fail unless the model's rows are the expected ones.",
    }
}

/// Why a plan makes this work table.
pub(super) fn purpose_of_work(table: WorkTable) -> &'static str {
    match table {
        WorkTable::Batch => "Stage the batch for a table that is there already.",
        WorkTable::File => "Stage the seed's file.",
        WorkTable::Shape => "Find the model's columns.",
        WorkTable::Contract => "Declare the contract's columns.",
        WorkTable::Matched => "Pair each current version with its row of the batch.",
        WorkTable::Gone => "Find the current versions whose key the batch lacks.",
        WorkTable::Given(_) => "Stage an input of the test.",
        WorkTable::Actual => "Run the model on those inputs.",
        WorkTable::Expected => "Stage the expected rows.",
        _ => "Stage rows for the steps that follow.",
    }
}
