//! A relation to build: its content, its definition, and what goes with it.

use super::spec::IndexChange;
use super::{Export, Query};
use crate::seed::{CellType, Csv, DateForm};
use crate::sql::edit::KeyPart;
use crate::sql::{ColumnType, Relation, RelationKind};

#[derive(Debug)]
pub struct Build {
    pub kind: RelationKind,
    pub content: Content,
    pub definition: Option<Definition>,
    pub indexes: Vec<Index>,
    pub on_index_change: IndexChange,
    pub unlogged: bool,
    /// Each by its name in lower case, with the user's SQL for its value.
    pub properties: Vec<(String, String)>,
    /// A view reads with its caller's rights.
    pub reads_as_invoker: bool,
    pub export: Option<Box<Export>>,
}

#[derive(Debug)]
pub enum Content {
    Query(Query),
    Rows(Rows),
}

/// A seed's rows, still on disk.
#[derive(Debug, Clone)]
pub struct Rows {
    pub csv: Csv,
    pub count: u64,
    /// `None` where the project gives the type, so that the engine reads the text as it is.
    pub types: Vec<Option<CellType>>,
    /// For each column, the form of its dates, if the engine would not read them as they are.
    pub date_forms: Vec<Option<DateForm>>,
    /// The positions of the columns that hold text, and to which the project gives another type.
    pub converted: Vec<usize>,
    /// They are loaded even if the table has them already.
    pub is_refreshed: bool,
}

impl Rows {
    /// Whether they are too many to be read in a review. A snapshot has only their checksum, so
    /// a script may write them in any form.
    pub fn are_many(&self) -> bool {
        self.count > 1000
    }
}

/// A cell of a unit test's fixture.
#[derive(Debug, Clone)]
pub enum Literal {
    Null,
    /// A number or a boolean, which SQL writes without quotes.
    Bare(String),
    Text(String),
}

/// A table's columns, where they do not follow from its query.
#[derive(Debug)]
pub struct Definition {
    pub columns: Vec<ColumnDefinition>,
    pub constraints: Vec<Constraint>,
}

#[derive(Debug, Clone)]
pub struct ColumnDefinition {
    /// As stored.
    pub name: String,
    pub data_type: ColumnType,
    /// In the order in which they follow the type.
    pub constraints: Vec<ColumnConstraint>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ColumnConstraint {
    NotNull,
    /// The user's SQL, such as a default.
    Custom(String),
}

/// A constraint of the table as a whole.
#[derive(Debug, Clone)]
pub struct Constraint {
    /// As stored.
    pub name: Option<String>,
    pub rule: ConstraintRule,
}

/// Columns go by their stored names. Every other text is the user's SQL.
#[derive(Debug, Clone)]
pub enum ConstraintRule {
    PrimaryKey {
        columns: Vec<String>,
        options: Option<String>,
    },
    Unique {
        columns: Vec<String>,
        options: Option<String>,
    },
    ForeignKey {
        columns: Vec<String>,
        table: ForeignTable,
        /// `None` where the text of the table lists them.
        to_columns: Option<String>,
    },
    Check(String),
    Custom(String),
}

impl ConstraintRule {
    /// Those of a key. The columns of the user's own SQL are not known.
    pub fn columns(&self) -> &[String] {
        match self {
            Self::PrimaryKey { columns, .. }
            | Self::Unique { columns, .. }
            | Self::ForeignKey { columns, .. } => columns,
            Self::Check(_) | Self::Custom(_) => &[],
        }
    }
}

/// The table that a foreign key refers to.
#[derive(Debug, Clone)]
pub enum ForeignTable {
    /// From a `ref()` or a `source()`.
    Relation(Relation),
    /// The user's own SQL for it.
    Written(String),
}

#[derive(Debug, Clone)]
pub struct Index {
    pub name: String,
    pub columns: Vec<KeyPart>,
    pub unique: bool,
    pub method: Option<String>,
}

#[derive(Debug)]
pub struct Comments {
    pub kind: RelationKind,
    pub relation: Option<String>,
    /// By stored name. A column that the relation lacks is passed over.
    pub columns: Vec<(String, String)>,
}
