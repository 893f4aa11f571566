//! The settings of an incremental model.

use jiff::civil::DateTime;

use super::{Configured, Fragment, Origin};
use crate::ir::{MergeClause, NullKeys, Period, SchemaChange};
use crate::sql::edit::KeyPart;

#[derive(Debug)]
pub struct Incremental {
    pub strategy: Strategy,
    /// The strategy as the project names it, if it does. dbt finds a strategy's macro by this name.
    pub strategy_name: Option<String>,
    pub load: LoadMethod,
    /// Empty for the `append` strategy, whatever `unique_key` says.
    pub key: Vec<KeyPart>,
    pub key_origin: Origin,
    /// The project's own clauses for a merge. There are none for a plain one.
    pub clauses: Vec<MergeClause>,
    /// Conditions that limit the stored rows which may change.
    pub predicates: Vec<Fragment>,
    pub on_schema_change: SchemaChange,
    /// The project sets `on_schema_change`, if only to its default.
    pub sets_on_schema_change: bool,
    /// `None` leaves the choice to the plan, which can see the query.
    pub null_keys: Option<NullKeys>,
    /// The script may index the key.
    pub indexes_key: bool,
    /// Only for the `microbatch` strategy.
    pub batches: Option<Batches>,
    /// This run throws the stored rows away. The project's `should_full_refresh` macro outranks
    /// the model's `full_refresh`, which outranks `--full-refresh`.
    pub is_refreshed: bool,
}

/// dbt's `incremental_strategy`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Strategy {
    Append,
    DeleteInsert,
    Merge,
    Microbatch,
}

impl Strategy {
    pub fn name(self) -> &'static str {
        match self {
            Self::Append => "append",
            Self::DeleteInsert => "delete+insert",
            Self::Merge => "merge",
            Self::Microbatch => "microbatch",
        }
    }
}

/// How a batch gets into the table. It follows from the strategy, the key and the engine.
#[derive(Debug, PartialEq)]
pub enum LoadMethod {
    Append,
    DeleteInsert,
    Merge(MergeColumns),
    /// The batch replaces the stored rows of its period, which this column dates.
    ReplaceWindow(Fragment),
}

/// The columns that a merge updates, spelt as the config spells them.
pub type MergeColumns = Configured<Updated>;

/// The columns that a merge updates.
#[derive(Debug, Clone, PartialEq)]
pub enum Updated {
    Only(Vec<String>),
    AllBut(Vec<String>),
}

impl Updated {
    /// The columns that the config lists, whether to update or to spare.
    pub fn listed(&self) -> &[String] {
        let (Self::Only(names) | Self::AllBut(names)) = self;
        names
    }

    /// Whether the merge updates this column. As in dbt, letter case does not count.
    pub fn includes(&self, column: &str) -> bool {
        let is_listed = self
            .listed()
            .iter()
            .any(|name| name.eq_ignore_ascii_case(column));
        match self {
            Self::Only(_) => is_listed,
            Self::AllBut(_) => !is_listed,
        }
    }
}

/// The periods that a microbatch model is loaded in.
#[derive(Debug)]
pub struct Batches {
    pub period: Period,
    /// In UTC.
    pub begin: DateTime,
    /// How many periods before the current one a later run does again.
    pub lookback: u32,
}

#[cfg(test)]
mod tests {
    use super::Updated;

    #[test]
    fn a_merge_updates_the_listed_columns_or_the_others_in_any_letter_case() {
        let only = Updated::Only(vec!["Amount".into()]);
        assert!(only.includes("amount"));
        assert!(!only.includes("day"));

        let all_but = Updated::AllBut(vec!["Amount".into()]);
        assert!(!all_but.includes("AMOUNT"));
        assert!(all_but.includes("day"));
    }
}
