//! What a header records of a node's config, for hazards, migrations and changes in words.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::Header;
use super::texts::{StoredQuery, StoredText};
use crate::ir::HardDeletes;
use crate::ir::spec::Access;
use crate::sql::RelationKind;

/// An older snapshot has none of these. Where there are facts, an empty one means "none".
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// The settings that differ from their defaults, in the user's words, but for those that have a
    /// field below. It is only for showing. It is always written, and so marks a header with facts.
    pub config: Map<String, Json>,
    /// What a model, a seed or a dbt snapshot leaves in the database.
    pub builds: Option<Built>,
    /// Each privilege, in lower case, with its roles.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub grants: BTreeMap<String, Vec<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub access: Access,
    #[serde(default)]
    pub indexes: Vec<Index>,
    /// An incremental model's `incremental_predicates`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub predicates: Vec<String>,
    /// Only one that is enforced.
    pub contract: Option<Contract>,
    /// `None` where the run's flag decides.
    pub full_refresh: Option<FullRefresh>,
    /// Only a dbt snapshot has one.
    pub history: Option<History>,
    /// Only a data test has one.
    pub test: Option<Test>,
    pub seed: Option<Seed>,
    #[serde(default)]
    pub(super) queries: Vec<StoredQuery>,
    #[serde(default)]
    pub(super) texts: Vec<StoredText>,
}

/// A relation, with each part as the engine stores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Built {
    pub kind: RelationKind,
    /// `None` for the target's own, whose name may differ from machine to machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub database: Option<String>,
    pub schema: String,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Index {
    /// Stored names, or expressions.
    pub columns: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unique: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Contract {
    /// Each column's stored name, with the type that it declares.
    pub types: BTreeMap<String, String>,
    /// Those of the columns, and then the model's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<Constraint>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Constraint {
    #[serde(rename = "type")]
    pub kind: ConstraintKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub columns: Vec<String>,
    /// A check's condition, a key's options, or what a foreign key refers to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expression: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConstraintKind {
    NotNull,
    PrimaryKey,
    Unique,
    Check,
    Custom,
    ForeignKey,
}

impl ConstraintKind {
    /// As a contract spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::NotNull => "not_null",
            Self::PrimaryKey => "primary_key",
            Self::Unique => "unique",
            Self::Check => "check",
            Self::Custom => "custom",
            Self::ForeignKey => "foreign_key",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FullRefresh {
    Never,
    Always,
}

/// How a dbt snapshot keeps its versions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub compares: Compared,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<String>,
    pub hard_deletes: HardDeletes,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_to_current: Option<String>,
    /// In the order of [`HistoryColumns::all`](crate::ir::HistoryColumns::all).
    pub added_columns: Vec<String>,
    /// A digest of the expressions that the project's macros may set.
    pub macros: String,
}

impl Header {
    pub fn constraints(&self) -> &[Constraint] {
        let contract = self.facts.as_ref().and_then(|it| it.contract.as_ref());
        contract.map_or(&[], |it| &it.constraints)
    }

    /// The columns that a dbt snapshot adds to those of its query.
    pub fn added_history_columns(&self) -> &[String] {
        let history = self.facts.as_ref().and_then(|it| it.history.as_ref());
        history.map_or(&[], |it| &it.added_columns)
    }

    /// The old and the new name of each of those, where they differ.
    pub fn renamed_history_columns(&self, new: &Self) -> Vec<(String, String)> {
        let was = self.added_history_columns().iter().cloned();
        let now = new.added_history_columns().iter().cloned();
        was.zip(now).filter(|(was, now)| was != now).collect()
    }
}

/// What tells a dbt snapshot that a row has changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Compared {
    UpdatedAt,
    Columns(Vec<String>),
    AllColumns,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// A generic test's name, such as `unique`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generic: Option<String>,
    /// The unique id of the node whose entry lists a generic test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attached_to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    pub fail_calc: String,
    pub warn_if: String,
    /// `None` for a test of severity `warn`, which cannot fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_if: Option<String>,
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Seed {
    pub rows: u64,
    /// Each column's stored name, with a digest of its cells in the file's order.
    pub values: BTreeMap<String, String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
