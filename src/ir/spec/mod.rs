//! A node's config as types. `manifest` parses it once, and no later stage reads a setting by name.

mod contract;
mod function;
mod incremental;
mod snapshot;

pub use contract::{Constraint, Contract, ContractColumn, Rule};
pub use function::{Argument, Function, Volatility};
pub use incremental::{Batches, Incremental, LoadMethod, MergeColumns, Strategy, Updated};
pub use snapshot::{Snapshot, SnapshotStrategy};

use serde::{Deserialize, Serialize};

use super::ExternalFile;
use crate::diagnostic::Result;
use crate::sql::RelationKind;
use crate::sql::edit::KeyPart;

/// The config key that set a value.
///
/// The line is found only when a message needs it, because finding it means searching the node's
/// files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Origin(pub &'static str);

impl Origin {
    pub const MATERIALIZED: Self = Self("materialized");
    pub const INCREMENTAL_STRATEGY: Self = Self("incremental_strategy");
    pub const UNIQUE_KEY: Self = Self("unique_key");
    pub const CHECK_COLS: Self = Self("check_cols");
    pub const COLUMN_TYPES: Self = Self("column_types");
    pub const CONSTRAINTS: Self = Self("constraints");
    pub const INDEXES: Self = Self("indexes");
    pub const GRANTS: Self = Self("grants");
    pub const PERSIST_DOCS: Self = Self("persist_docs");
    pub const TEST_BEFORE_COMMIT: Self = Self("test_before_commit");
    pub const PRE_HOOK: Self = Self("pre_hook");
    pub const POST_HOOK: Self = Self("post_hook");
    pub const SQL_HEADER: Self = Self("sql_header");

    /// Not a config key: one of the project's `on-run-start` and `on-run-end` hooks.
    pub const RUN_HOOK: Self = Self("on-run");
    /// Not a config key: a statement that a macro runs.
    pub const RUN_QUERY: Self = Self("run_query");
}

/// A value that any of several keys may have set, with the one that did.
#[derive(Debug, Clone, PartialEq)]
pub struct Configured<T> {
    pub value: T,
    pub origin: Origin,
}

/// A piece of the user's SQL that goes inside one of our statements.
///
/// It is whole: its quotes, comments and brackets are closed, and it holds no semicolon.
pub type Fragment = Configured<String>;

/// All that a node's config and YAML entry say about its script.
#[derive(Debug, Default)]
pub struct Spec {
    pub materialization: Materialization,
    /// The name that the project gives the materialization, or else dbt's default.
    pub materialization_name: String,
    /// `full_refresh: false`, which forbids replacing a stored table.
    pub is_protected: bool,
    /// The column that dates a row. A bad one stops only the microbatch models that use it.
    pub event_time: Option<Result<Fragment>>,
    /// Only a contract that is enforced.
    pub contract: Option<Contract>,
    pub indexes: Vec<IndexSpec>,
    pub on_index_change: IndexChange,
    pub unlogged: bool,
    /// A table's properties, each by its name in lower case and with the user's SQL for its value.
    pub properties: Vec<(String, String)>,
    /// `on_table_exists: skip`
    pub skips_existing: bool,
    /// `view_security: invoker`
    pub reads_as_invoker: bool,
    /// The SQL that reads a source in place of its table, such as a file's name in quotes.
    pub external_location: Option<String>,
    pub grants: Vec<Grant>,
    /// Those that `persist_docs` asks for.
    pub descriptions: Vec<Description>,
    pub hooks: Hooks,
    pub tags: Vec<String>,
    pub group: Option<String>,
    pub access: Access,
    /// Our `check_sql: false`: the query is not parsed.
    pub skips_sql_check: bool,
    /// Our `ignore_overrides: true`: the node is built without the project's versions of dbt's
    /// internal macros.
    pub ignores_overrides: bool,
    /// Our `test_before_commit`. A test's outranks its model's, which outranks the flag.
    pub tests_before_commit: Option<bool>,
    /// Our `standalone`, which holds for the whole project.
    pub standalone: Option<bool>,
    /// Our `runtime_schema`, which does too.
    pub runtime_schema: Option<String>,
    /// Our `record_runs` and `keep_runs_days`, which do too.
    pub record_runs: Option<bool>,
    pub keep_runs_days: Option<u32>,
}

/// Who may refer to a model: <https://docs.getdbt.com/reference/resource-configs/access>.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Private,
    #[default]
    Protected,
    Public,
}

impl Access {
    pub const NAMES: [(&str, Self); 3] = [
        ("private", Self::Private),
        ("protected", Self::Protected),
        ("public", Self::Public),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// How a node is built, with the settings that only this way of building has.
#[derive(Debug, Default)]
pub enum Materialization {
    View,
    Table,
    MaterializedView,
    Ephemeral,
    Incremental(Box<Incremental>),
    /// A file with a view on it. Its location is empty if the project gives none.
    External(Box<ExternalFile>),
    /// One of the project's own, which we cannot build.
    Custom,
    Seed(Seed),
    Snapshot(Box<Snapshot>),
    DataTest(Box<DataTest>),
    UnitTest,
    Function(Box<Function>),
    /// That of a source, an exposure or a project hook.
    #[default]
    Nothing,
}

impl Spec {
    /// What the script leaves in the database, if the node is a model, a seed or a snapshot.
    pub fn builds(&self) -> Option<RelationKind> {
        match self.materialization {
            Materialization::View | Materialization::External(_) => Some(RelationKind::View),
            Materialization::MaterializedView => Some(RelationKind::MaterializedView),
            Materialization::Table
            | Materialization::Incremental(_)
            | Materialization::Custom
            | Materialization::Seed(_)
            | Materialization::Snapshot(_) => Some(RelationKind::Table),
            Materialization::Ephemeral
            | Materialization::DataTest(_)
            | Materialization::UnitTest
            | Materialization::Function(_)
            | Materialization::Nothing => None,
        }
    }

    /// Whether the script leaves a relation behind, as a test that stores its failures does too.
    /// `store_failures` is the run's flag.
    pub fn writes(&self, store_failures: bool) -> bool {
        match &self.materialization {
            Materialization::DataTest(test) => test.storage.kind(store_failures).is_some(),
            _ => self.builds().is_some(),
        }
    }

    pub fn is_table_model(&self) -> bool {
        matches!(self.materialization, Materialization::Table)
    }

    pub fn incremental(&self) -> Option<&Incremental> {
        match &self.materialization {
            Materialization::Incremental(incremental) => Some(incremental),
            _ => None,
        }
    }

    /// Whether its rows go into a table or a file, which can be held to a contract's constraints.
    pub fn stores_rows(&self) -> bool {
        self.builds() == Some(RelationKind::Table) || self.external().is_some()
    }

    pub fn data_test(&self) -> Option<&DataTest> {
        match &self.materialization {
            Materialization::DataTest(test) => Some(test),
            _ => None,
        }
    }

    pub fn external(&self) -> Option<&ExternalFile> {
        match &self.materialization {
            Materialization::External(file) => Some(file),
            _ => None,
        }
    }

    pub fn seed(&self) -> Option<&Seed> {
        match &self.materialization {
            Materialization::Seed(seed) => Some(seed),
            _ => None,
        }
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        match &self.materialization {
            Materialization::Snapshot(snapshot) => Some(snapshot),
            _ => None,
        }
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.materialization {
            Materialization::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn is_microbatch(&self) -> bool {
        self.incremental()
            .is_some_and(|model| model.strategy == Strategy::Microbatch)
    }

    /// The key by which a run matches new rows to stored ones. It is empty if none are matched.
    pub fn key(&self) -> &[KeyPart] {
        match &self.materialization {
            Materialization::Incremental(model) => &model.key,
            Materialization::Snapshot(snapshot) => &snapshot.key,
            _ => &[],
        }
    }

    pub fn key_origin(&self) -> Origin {
        self.incremental()
            .map_or(Origin::UNIQUE_KEY, |model| model.key_origin)
    }

    /// Whether the rows that earlier runs stored outlive this one.
    pub fn keeps_rows(&self) -> bool {
        match &self.materialization {
            Materialization::Incremental(model) => !model.is_refreshed,
            Materialization::Snapshot(_) => true,
            _ => false,
        }
    }

    /// Whether `is_incremental()` can be true in this run. Even in a full refresh, a microbatch
    /// model finds the rows of its earlier batches.
    pub fn may_run_incrementally(&self) -> bool {
        self.is_microbatch() || (self.incremental().is_some() && self.keeps_rows())
    }
}

#[derive(Debug)]
pub struct Seed {
    pub delimiter: Option<u8>,
    pub quotes_columns: bool,
    /// Each column's name in the file, with the type that the project gives it.
    pub column_types: Vec<(String, String)>,
    /// By its `full_refresh`, or else by `--full-refresh`.
    pub is_refreshed: bool,
}

impl Seed {
    /// The type that the project gives a column of the file.
    pub fn type_of(&self, column: &str) -> Option<&str> {
        let (_, data_type) = self.column_types.iter().find(|(name, _)| name == column)?;
        Some(data_type)
    }
}

#[derive(Debug)]
pub struct DataTest {
    /// An aggregate over the failing rows.
    pub fail_calc: Fragment,
    pub warn_if: Fragment,
    /// `None` for a test of severity `warn`, which cannot fail.
    pub error_if: Option<Fragment>,
    pub limit: Option<u32>,
    /// It has a `where`, so it reads only some of its model's rows.
    pub is_filtered: bool,
    pub storage: FailureStorage,
}

impl DataTest {
    pub const DEFAULT_FAIL_CALC: &str = "count(*)";
}

/// Where a data test keeps its failing rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FailureStorage {
    /// In a table if the run has `--store-failures`.
    OnRequest,
    Nowhere,
    In(RelationKind),
}

impl FailureStorage {
    /// The relation that holds them, if any does. `store_failures` is the run's flag.
    pub fn kind(self, store_failures: bool) -> Option<RelationKind> {
        match self {
            Self::In(kind) => Some(kind),
            Self::OnRequest if store_failures => Some(RelationKind::Table),
            Self::OnRequest | Self::Nowhere => None,
        }
    }
}

#[derive(Debug)]
pub struct IndexSpec {
    pub columns: Vec<KeyPart>,
    pub unique: bool,
    /// Such as `btree`, in lower case.
    pub method: Option<String>,
}

/// What a run does with a stored materialized view whose indexes are not those of the config:
/// <https://docs.getdbt.com/reference/resource-configs/on_configuration_change>.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum IndexChange {
    #[default]
    Apply,
    /// Warns, and leaves the view as it is.
    Continue,
    Fail,
}

#[derive(Debug, Clone)]
pub struct Grant {
    /// In lower case.
    pub privilege: String,
    pub roles: Vec<String>,
}

#[derive(Debug)]
pub struct Description {
    /// A column's stored name, or `None` for the relation itself.
    pub column: Option<String>,
    /// Not yet rendered.
    pub template: String,
}

#[derive(Debug, Default)]
pub struct Hooks {
    pub pre: Vec<Hook>,
    /// `sql_header`, which runs after the pre-hooks.
    pub header: Vec<Hook>,
    pub post: Vec<Hook>,
}

impl Hooks {
    pub fn is_empty(&self) -> bool {
        self.pre.is_empty() && self.header.is_empty() && self.post.is_empty()
    }
}

#[derive(Debug)]
pub struct Hook {
    /// Not yet rendered.
    pub template: String,
    pub in_transaction: bool,
    pub origin: Origin,
}
