//! How a batch goes into the stored table.

use std::fmt;

use jiff::civil::DateTime;

use super::{MergeAction, MergeClause, MergeRows, Updated};
use crate::sql::Columns;
use crate::sql::edit::KeyPart;

#[derive(Debug)]
pub struct Load {
    pub key: Vec<KeyPart>,
    /// The parts of the key that name a collation. The others compare text letter for letter.
    pub collated: Vec<KeyPart>,
    pub predicate: Option<Predicates>,
    pub null_keys: NullKeys,
    /// The script may index the key.
    pub indexes_key: bool,
    /// The batch's columns, where the compile knows them.
    pub columns: Option<Columns>,
    /// The project's own clauses for a merge. There are none for a plain one.
    pub clauses: Vec<MergeClause>,
}

impl Load {
    /// The columns that a merge updates, if the compile knows them.
    pub fn updated_columns<'a>(&'a self, updated: &'a Updated) -> Option<Vec<&'a str>> {
        match (&self.columns, updated) {
            (Some(known), _) => Some(known.names().filter(|it| updated.includes(it)).collect()),
            (None, Updated::Only(names)) => Some(names.iter().map(String::as_str).collect()),
            (None, Updated::AllBut(_)) => None,
        }
    }

    /// Whether a merge may update a row that matches.
    pub fn updates_rows(&self) -> bool {
        let updates = |clause: &MergeClause| {
            clause.rows == MergeRows::Matched && matches!(clause.action, MergeAction::Update { .. })
        };
        self.clauses.is_empty() || self.clauses.iter().any(updates)
    }

    /// Whether a NULL in the key needs its rows counted, in a script that already asks the batch
    /// for a copy of each row without a key. With one part, those copies keep the count.
    pub fn counts_beside_copies(&self) -> bool {
        match self.null_keys {
            NullKeys::Guarded => self.key.len() > 1,
            other => other.keeps_count(),
        }
    }
}

/// The user's conditions, of which there is at least one. A stored row may change only if it meets
/// them all.
#[derive(Debug, Clone)]
pub struct Predicates(pub Vec<String>);

/// dbt's `on_schema_change`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum SchemaChange {
    #[default]
    Ignore,
    Fail,
    AppendNewColumns,
    SyncAllColumns,
}

impl SchemaChange {
    pub const NAMES: [(&str, Self); 4] = [
        ("ignore", Self::Ignore),
        ("fail", Self::Fail),
        ("append_new_columns", Self::AppendNewColumns),
        ("sync_all_columns", Self::SyncAllColumns),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// What NULL in a key means.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NullKeys {
    /// NULL matches NULL, but a key that is NULL throughout identifies nothing. So the run fails
    /// unless the batch brings a copy of each such row that it would replace. The check of
    /// [`NullKeys::Grouped`] applies too.
    Guarded,
    /// The key is the query's GROUP BY, so NULL is a group like any other. NULL matches NULL, but
    /// the run fails rather than leave a key that holds a NULL with fewer rows.
    Grouped,
    /// NULL matches NULL, and nothing is checked.
    Match,
    /// NULL matches nothing.
    Distinct,
}

impl NullKeys {
    /// Whether a run must fail rather than leave a key that holds a NULL with fewer rows.
    pub fn keeps_count(self) -> bool {
        matches!(self, Self::Guarded | Self::Grouped)
    }
}

/// The rows that a microbatch replaces.
#[derive(Debug)]
pub struct EventRange {
    /// The model's `event_time`.
    pub column: String,
    pub predicate: Option<Predicates>,
    /// A predicate calls the table `DBT_INTERNAL_DEST`.
    pub uses_alias: bool,
}

/// The periods that a microbatch model loads. Its times are in UTC.
#[derive(Debug)]
pub struct Window {
    pub period: Period,
    pub begin: DateTime,
    /// How many periods before the current one a later run does again.
    pub lookback: u32,
    /// The start and the end, where they do not come from the run's clock.
    pub fixed: Option<(DateTime, DateTime)>,
    /// Start from `begin` with a new table, whatever is stored.
    pub afresh: bool,
    /// A run may commit after each batch that it loads into a stored table.
    pub commits_each: bool,
}

/// dbt's `batch_size`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Period {
    Hour,
    Day,
    Month,
    Year,
}

impl Period {
    pub const NAMES: [(&str, Self); 4] = [
        ("hour", Self::Hour),
        ("day", Self::Day),
        ("month", Self::Month),
        ("year", Self::Year),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
