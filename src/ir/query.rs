//! The queries that steps run, and the tables that they read.

use std::fmt;
use std::sync::Arc;

use super::{Guarded, History, UserSql};

/// A query that may depend on what the script finds. At most one of its branches applies.
pub type Query = Vec<Guarded<Select>>;

/// The user's query, or one of ours that is described and not yet written.
#[derive(Debug, Clone, PartialEq)]
pub enum Select {
    User(UserSql),
    AllRows(Table),
    FirstRows(Box<Select>, u32),
    /// The query's columns, each able to hold NULL, and no rows.
    Shape(Box<Select>),
    /// The query with its columns in the order of its contract.
    InContractOrder(Box<Select>, Vec<ContractColumn>),
    /// Each row of a dbt snapshot's query as a would-be new version.
    Versions(Box<Select>, Arc<History>),
    /// Each current version of a dbt snapshot, paired with its row of the batch.
    MatchedVersions(Arc<History>),
    /// The current versions whose key the batch lacks.
    GoneVersions(Arc<History>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct ContractColumn {
    pub name: String,
    /// The precision and scale that its values are rounded to, as in `10, 2`.
    pub rounding: Option<String>,
}

impl Select {
    /// The query that this one reads, if it is built around one.
    pub fn inner(&self) -> Option<&Select> {
        match self {
            Self::FirstRows(inner, _)
            | Self::Shape(inner)
            | Self::InContractOrder(inner, _)
            | Self::Versions(inner, _) => Some(inner),
            _ => None,
        }
    }

    /// This query, reading `table` where it has `part`.
    #[must_use]
    pub fn reading(&self, table: Table, part: &Select) -> Select {
        if self == part {
            return Self::AllRows(table);
        }
        let within = |inner: &Select| Box::new(inner.reading(table, part));
        match self {
            Self::FirstRows(inner, count) => Self::FirstRows(within(inner), *count),
            Self::Shape(inner) => Self::Shape(within(inner)),
            Self::InContractOrder(inner, all) => Self::InContractOrder(within(inner), all.clone()),
            Self::Versions(inner, history) => Self::Versions(within(inner), history.clone()),
            _ => self.clone(),
        }
    }

    /// Whether the compile knows all of its text.
    pub fn is_fixed(&self) -> bool {
        match self {
            Self::User(sql) => sql.is_fixed(),
            Self::AllRows(_) | Self::GoneVersions(_) => true,
            Self::FirstRows(inner, _) | Self::Shape(inner) | Self::InContractOrder(inner, _) => {
                inner.is_fixed()
            }
            Self::Versions(inner, history) => {
                let expressions = &history.expressions;
                inner.is_fixed()
                    && expressions.updated_at.is_fixed()
                    && expressions.version_id.is_fixed()
            }
            Self::MatchedVersions(history) => !history.finds_columns(),
        }
    }
}

/// Each branch of the query inside another query.
pub fn wrapped(query: &Query, wrap: impl Fn(Box<Select>) -> Select) -> Query {
    query
        .iter()
        .map(|branch| branch.with(wrap(Box::new(branch.item.clone()))))
        .collect()
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Table {
    /// The relation that the script builds.
    Target,
    Work(WorkTable),
}

/// A table that lives only while its script runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WorkTable {
    /// The rows that a later run brings.
    Batch,
    /// The rows of a seed's file.
    File,
    /// The columns that a model selects.
    Shape,
    /// The columns that its contract declares.
    Contract,
    /// See [`Select::MatchedVersions`].
    Matched,
    /// See [`Select::GoneVersions`].
    Gone,
    /// An input of a unit test, counted from 1.
    Given(usize),
    /// The rows that a unit test's model gives.
    Actual,
    /// The rows that it should give.
    Expected,

    // No plan has those below. Dialects make them in carrying out a step.
    /// A new table, or new rows, before they take their place.
    New,
    NewView,
    /// What a new relation has displaced.
    Old,
    OldView,
    /// The rows of a first build, before they take their declared types.
    First,
    /// The batch on its way to the stored types.
    Fit,
    /// The batch as it will be stored.
    Load,
    /// The rows of the batch that a merge inserts.
    Unmatched,
    /// Rows that are set aside during a commit.
    Held,
    /// A view of the model's query, for a script that reads it more than once.
    Model,
    /// The rows of a query that is run only to be shown.
    Read,
    /// What the script found when it began.
    State,
}

/// The word that stands for it in its name.
impl fmt::Display for WorkTable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Given(number) => return write!(f, "given_{number}"),
            Self::Batch => "batch",
            Self::File => "file",
            Self::Shape => "shape",
            Self::Contract => "contract",
            Self::Matched => "matched",
            Self::Gone => "gone",
            Self::Actual => "actual",
            Self::Expected => "expected",
            Self::New => "new",
            Self::NewView => "new_view",
            Self::Old => "old",
            Self::OldView => "old_view",
            Self::First => "first",
            Self::Fit => "fit",
            Self::Load => "load",
            Self::Unmatched => "unmatched",
            Self::Held => "held",
            Self::Model => "model",
            Self::Read => "read",
            Self::State => "state",
        })
    }
}
