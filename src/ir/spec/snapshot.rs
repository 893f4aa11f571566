//! The settings of a dbt snapshot.

use super::Fragment;
use crate::ir::HistoryColumns;
use crate::sql::edit::KeyPart;

#[derive(Debug)]
pub struct Snapshot {
    pub strategy: SnapshotStrategy,
    /// The strategy as the project names it. dbt finds a strategy's macro by this name.
    pub strategy_name: String,
    pub key: Vec<KeyPart>,
    /// When a row changed. Without it, that is the time of the run.
    pub updated_at: Option<Fragment>,
    /// What a current version has as the end of its validity, in place of NULL.
    pub valid_to_current: Option<Fragment>,
    pub added_columns: HistoryColumns,
}

/// How a snapshot tells that a row has changed.
#[derive(Debug, PartialEq)]
pub enum SnapshotStrategy {
    /// Its `updated_at` is later than the stored version's.
    Timestamp,
    /// Any of these columns differs.
    Check(Vec<String>),
    /// Any column differs.
    CheckAll,
}
