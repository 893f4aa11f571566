//! A dbt snapshot: a table with a row for each version of each key.

use serde::{Deserialize, Serialize};

use super::UserSql;
use crate::sql::edit::KeyPart;

#[derive(Debug, PartialEq)]
pub struct History {
    pub key: Vec<KeyPart>,
    pub change: Change,
    pub added: HistoryColumns,
    pub expressions: SnapshotExpressions,
    /// dbt's `dbt_valid_to_current`.
    pub open_end: Option<UserSql>,
}

impl History {
    /// Whether the script has to work out which columns to compare.
    pub fn finds_columns(&self) -> bool {
        matches!(self.change, Change::Found { .. })
    }
}

/// What makes a source row a new version.
#[derive(Debug, PartialEq)]
pub enum Change {
    /// A later `updated_at`.
    Newer,
    /// A difference in one of these columns.
    Listed(Vec<String>),
    /// The same, where the script works out the columns.
    /// See [`Placeholder::Changed`](super::Placeholder::Changed).
    Found {
        columns: Vec<String>,
        except: Vec<String>,
    },
}

/// The expressions that a project's config and macros may set.
#[derive(Debug, Clone, PartialEq)]
pub struct SnapshotExpressions {
    pub now: UserSql,
    pub updated_at: UserSql,
    pub version_id: UserSql,
    /// The id of the version that records a deletion.
    pub deletion_id: UserSql,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HardDeletes {
    Ignore,
    Invalidate,
    NewRecord,
}

/// The columns that a dbt snapshot adds, by their stored names.
#[derive(Debug, Clone, PartialEq)]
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
