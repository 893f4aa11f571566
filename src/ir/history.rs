//! The columns and expressions of a dbt snapshot.

/// What a project may word for itself in a snapshot.
#[derive(Debug)]
pub struct SnapshotExpressions {
    pub now: String,
    pub updated_at: String,
    pub version_id: String,
    /// The id of the version that records a deletion.
    pub deletion_id: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HardDeletes {
    Ignore,
    Invalidate,
    NewRecord,
}

/// The columns that a dbt snapshot adds, by their stored names.
#[derive(Debug, Clone)]
pub struct HistoryColumns {
    pub id: String,
    pub updated_at: String,
    pub valid_from: String,
    pub valid_to: String,
    /// Only where deletions get a record of their own.
    pub is_deleted: Option<String>,
    pub hard_deletes: HardDeletes,
}

impl HistoryColumns {
    pub fn all(&self) -> impl Iterator<Item = &String> {
        [&self.id, &self.updated_at, &self.valid_from, &self.valid_to]
            .into_iter()
            .chain(&self.is_deleted)
    }
}
