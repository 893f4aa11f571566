//! What a script verifies. A check that does not hold fails the script, unless it only warns.

use std::sync::Arc;

use jiff::Timestamp;

use super::{Assumption, History, Select, Table, UserSql};

#[derive(Debug, Clone, PartialEq)]
pub enum Check {
    /// Never holds: a template raised this error on the branch that the run has taken.
    Failure(String),
    /// The database is still as the compile took it to be.
    Assumption(Assumption),
    /// The run began within an hour of this time, which the script's SQL was computed from.
    NotExpired(Timestamp),
    /// The server reads this letter as it was written.
    Encoding(char),
    /// The work tables `Shape` and `Contract` have the same columns, of the same types.
    Contract,
    /// The stored table has each column of a seed's batch, and keeps none of `fractions` as text.
    SeedFits { fractions: Vec<String> },
    /// A table of a dbt snapshot's versions has one row for each key.
    UniqueKeys { history: Arc<History>, table: Table },
    /// A data test passes.
    Test(TestCheck),
    /// The rows that the script has yet to commit pass all these tests. Its message names each one
    /// that fails, and ends with `advice`.
    Gate {
        tests: Vec<TestCheck>,
        advice: &'static str,
    },
    /// A unit test's work tables `Actual` and `Expected` have the same rows in these columns.
    SameRows { name: String, columns: Vec<String> },
}

impl Check {
    pub fn may_warn(&self) -> bool {
        match self {
            Self::Test(test) => test.verdict.may_warn(),
            _ => false,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct TestCheck {
    pub name: String,
    pub failures: Select,
    pub verdict: Verdict,
    /// The lines that follow `test NAME: failures = N`, which say where the test and its rows are.
    pub notes: Vec<String>,
}

/// How a test's rows become a pass, a warning or a failure.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// dbt's `fail_calc`.
    pub count: UserSql,
    /// The count is the project's own, which may come to NULL. That fails the test.
    pub may_be_null: bool,
    /// This and `error_if` go after the count, as `> 10` does.
    pub warn_if: UserSql,
    /// `None` for a test that only ever warns.
    pub error_if: Option<UserSql>,
}

impl Verdict {
    pub fn may_warn(&self) -> bool {
        self.error_if.as_ref() != Some(&self.warn_if)
    }
}
