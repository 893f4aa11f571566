//! How a node came about. Only templates ask, through `graph` and `model`.

use std::sync::Arc;

use super::settings::Layer;
use super::{GenericTest, Subject};
use crate::jinja::Value;

#[derive(Debug, Default, Clone)]
pub(super) struct Provenance {
    /// Where the part below `models/` or its like starts in the node's path.
    pub below: usize,
    /// The package of its YAML entry, if that is not its own.
    pub entry_package: Option<Arc<str>>,
    /// What its calls of `config` set, in order.
    pub config_calls: Layer,
    /// What a project's hook or a group inherits from `models:`.
    pub idle_config: Layer,
    /// Its calls of `ref` and `source`, as dbt's one render while parsing meets them.
    pub references: Vec<Subject>,
    /// The unique ids of the macros that it calls itself, each once.
    pub macros: Vec<String>,
    /// For a table of a source: the source's entry, rendered.
    pub source: Value,
    pub source_as_written: Value,
    pub test: Option<Arc<TestProvenance>>,
}

/// The item of a YAML entry that declares a generic test.
#[derive(Debug)]
pub(super) struct TestProvenance {
    pub declared: Arc<GenericTest>,
    /// The column whose entry lists it.
    pub column: Option<String>,
    /// The entry that lists it, as in `models.orders`.
    pub file_key: String,
    /// What its file is called, if its name is too long for that.
    pub short_name: Option<String>,
    /// Not yet rendered.
    pub description: Option<String>,
    pub config: Layer,
    /// Those of its column and of its source.
    pub inherited_tags: Vec<Value>,
}
