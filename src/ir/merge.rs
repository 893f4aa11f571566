//! A merge by the project's own clauses, as dbt-duckdb has them.

use super::Updated;

/// One `WHEN ... THEN` of a MERGE. A row gets the first that applies to it.
#[derive(Debug, Clone)]
pub struct MergeClause {
    pub rows: MergeRows,
    /// The user's SQL. All of them have to hold.
    pub conditions: Vec<String>,
    pub action: MergeAction,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MergeRows {
    Matched,
    /// Rows of the batch that match no stored row.
    New,
    /// Stored rows that match no row of the batch.
    Absent,
}

#[derive(Debug, Clone)]
pub enum MergeAction {
    Update {
        assignments: Vec<Assignment>,
        /// The columns that take the batch's value. None of them has an assignment.
        copied: Updated,
    },
    /// With no assignments, every column takes the batch's value.
    Insert(Vec<Assignment>),
    Delete,
    Nothing,
    /// With the project's message, if it has one.
    Fail(Option<String>),
}

#[derive(Debug, Clone)]
pub struct Assignment {
    /// As stored.
    pub column: String,
    /// The user's SQL.
    pub value: String,
}

impl MergeAction {
    pub fn assignments(&self) -> &[Assignment] {
        match self {
            Self::Update { assignments, .. } | Self::Insert(assignments) => assignments,
            Self::Delete | Self::Nothing | Self::Fail(_) => &[],
        }
    }
}
