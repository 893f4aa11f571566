//! One node: a model, seed, snapshot, test, source or project hook.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use super::provenance::Provenance;
use super::settings::Settings;
use super::{Deferred, GenericTest, MacroCall};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::ir::spec::{Hook, Materialization, Origin, Spec};
use crate::jinja::{Fields, RefCall, Template, Value};
use crate::sql::{Relation, RelationKind};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub usize);

#[derive(Debug)]
pub struct Node {
    pub name: String,
    pub package: Arc<str>,
    pub resource: Resource,
    /// Its package, its folders and its name.
    pub fqn: Vec<String>,
    /// Its file, from its package's folder.
    pub path: String,
    /// Its script, from the target directory.
    pub script_path: String,
    /// Where it is declared.
    pub place: Location,
    /// Its YAML entry, rendered.
    pub(super) properties: Value,
    /// Where its YAML entry stands.
    pub properties_place: Option<Location>,
    /// The file with the entry that describes it, from its package's folder.
    pub properties_path: Option<String>,
    /// Its config as written. Other modules read `spec` instead.
    pub(super) settings: Settings,
    pub(super) provenance: Provenance,
    /// The end of a generic test's unique id.
    pub(super) test_hash: String,
    pub version: Option<Version>,
    pub enabled: bool,
    /// Its file has no SQL. It can be referred to, but is not run.
    pub is_blank: bool,
    /// Boxed, since nodes are moved from list to list while they are declared.
    pub spec: Box<Spec>,
    pub config_faults: ConfigFaults,
    pub relation: Relation,
    /// What `ref` gives for it, in a run that defers and does not build it.
    pub deferred: Option<Box<Deferred>>,
    /// What it names with `ref` and `source`.
    pub parents: Vec<NodeId>,
    /// Its config or its name was computed from the compile's clock.
    pub reads_clock: bool,
    /// They stop any run that needs the node, and no other.
    pub errors: Vec<Diagnostic>,
}

/// What a file tells of a node before anything is rendered. The fields are those of [`Node`].
pub(super) struct Declaration {
    pub name: String,
    pub package: Arc<str>,
    pub resource: Resource,
    pub fqn: Vec<String>,
    pub path: String,
    pub script_path: String,
    pub place: Location,
}

/// Which version of a model a node is.
#[derive(Debug, PartialEq)]
pub struct Version {
    /// A number or a text.
    pub number: Value,
    pub is_latest: bool,
}

/// The first mistakes in a node's config. Its [`Spec`] has defaults in place of the bad values.
#[derive(Debug, Default)]
pub struct ConfigFaults {
    /// In a setting that decides its SQL or its columns. It stops the nodes that use those too.
    pub(super) of_query: Option<Diagnostic>,
    /// In a setting that only its own script needs.
    pub(super) of_script: Option<Diagnostic>,
}

impl ConfigFaults {
    pub fn check_query(&self) -> Result<()> {
        self.of_query.clone().map_or(Ok(()), Err)
    }

    pub fn check_script(&self) -> Result<()> {
        self.of_script.clone().map_or(Ok(()), Err)
    }
}

#[derive(Debug)]
pub enum Resource {
    Model(Template),
    PythonModel,
    Seed(PathBuf),
    Snapshot(Template),
    /// A table of the source with this name.
    Source(String),
    SingularTest(Template),
    GenericTest(Arc<GenericTest>),
    /// A test of the model that is its only parent.
    UnitTest(RefCall),
    Function(Template),
    /// A function in this language, which is not SQL.
    ForeignFunction(&'static str),
    Hook(Phase, Template),
    /// What `run-operation` calls. No other command has such a node.
    Operation(Box<MacroCall>),
    /// It is in no run, but its query can be shown.
    Analysis(Template),
    /// Builds nothing, but can be selected for its ancestors.
    Exposure(Template),
    /// Like an exposure, the semantic layer builds nothing. The template names the model.
    SemanticModel(Template),
    Metric,
    SavedQuery,
    Group,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Phase {
    RunStart,
    RunEnd,
}

/// What a `ref`, a `source` or a `function` names.
#[derive(Debug, Clone, PartialEq)]
pub enum Subject {
    Ref(RefCall),
    /// The source's name, and the table's.
    Source(String, String),
    Function(RefCall),
}

impl Subject {
    /// What messages call it.
    pub(super) fn noun(&self) -> &'static str {
        match self {
            Self::Ref(_) => "model",
            Self::Source(..) => "source",
            Self::Function(_) => "function",
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Ref(call) | Self::Function(call) => call.name.clone(),
            Self::Source(source, table) => format!("{source}.{table}"),
        }
    }
}

/// dbt's resource types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Model,
    Seed,
    Snapshot,
    Source,
    Test,
    UnitTest,
    Function,
    Operation,
    Analysis,
    Exposure,
    SemanticModel,
    Metric,
    SavedQuery,
    Group,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Seed => "seed",
            Self::Snapshot => "snapshot",
            Self::Source => "source",
            Self::Test => "test",
            Self::UnitTest => "unit_test",
            Self::Function => "function",
            Self::Operation => "operation",
            Self::Analysis => "analysis",
            Self::Exposure => "exposure",
            Self::SemanticModel => "semantic_model",
            Self::Metric => "metric",
            Self::SavedQuery => "saved_query",
            Self::Group => "group",
        }
    }

    /// Whether it is only an entry in YAML, with neither SQL nor a relation.
    pub fn is_definition(self) -> bool {
        matches!(
            self,
            Self::Exposure | Self::SemanticModel | Self::Metric | Self::SavedQuery | Self::Group
        )
    }

    pub fn is_test(self) -> bool {
        matches!(self, Self::Test | Self::UnitTest)
    }
}

impl Node {
    pub(super) fn new(declared: Declaration) -> Self {
        Self {
            name: declared.name,
            package: declared.package,
            resource: declared.resource,
            fqn: declared.fqn,
            path: declared.path,
            script_path: declared.script_path,
            place: declared.place,
            properties: Value::UNDEFINED,
            properties_place: None,
            properties_path: None,
            settings: Settings::default(),
            provenance: Provenance::default(),
            test_hash: String::new(),
            version: None,
            enabled: true,
            is_blank: false,
            spec: Box::default(),
            config_faults: ConfigFaults::default(),
            relation: Relation::default(),
            deferred: None,
            parents: vec![],
            reads_clock: false,
            errors: vec![],
        }
    }

    pub fn kind(&self) -> Kind {
        match self.resource {
            Resource::Model(_) | Resource::PythonModel => Kind::Model,
            Resource::Seed(_) => Kind::Seed,
            Resource::Snapshot(_) => Kind::Snapshot,
            Resource::Source(_) => Kind::Source,
            Resource::SingularTest(_) | Resource::GenericTest(_) => Kind::Test,
            Resource::UnitTest(_) => Kind::UnitTest,
            Resource::Function(_) | Resource::ForeignFunction(_) => Kind::Function,
            Resource::Hook(..) | Resource::Operation(_) => Kind::Operation,
            Resource::Analysis(_) => Kind::Analysis,
            Resource::Exposure(_) => Kind::Exposure,
            Resource::SemanticModel(_) => Kind::SemanticModel,
            Resource::Metric => Kind::Metric,
            Resource::SavedQuery => Kind::SavedQuery,
            Resource::Group => Kind::Group,
        }
    }

    pub fn template(&self) -> Option<&Template> {
        match &self.resource {
            Resource::Model(template)
            | Resource::Snapshot(template)
            | Resource::SingularTest(template)
            | Resource::Function(template)
            | Resource::Hook(_, template)
            | Resource::SemanticModel(template)
            | Resource::Analysis(template)
            | Resource::Exposure(template) => Some(template),
            _ => None,
        }
    }

    pub fn is_hook(&self, phase: Phase) -> bool {
        matches!(self.resource, Resource::Hook(own, _) if own == phase)
    }

    /// Its name in messages: with its source, its model or its version.
    pub fn label(&self) -> String {
        match (&self.resource, &self.version) {
            (Resource::Source(source), _) => format!("{source}.{}", self.name),
            (Resource::UnitTest(model), _) => format!("{}.{}", model.name, self.name),
            (_, Some(version)) => format!("{}.v{}", self.name, version.number),
            _ => self.name.clone(),
        }
    }

    pub fn unique_id(&self) -> String {
        let id = [self.kind().name(), &self.package, &self.label()].join(".");
        match &self.resource {
            // Two tests may have one name.
            Resource::GenericTest(_) => [id.as_str(), &self.test_hash].join("."),
            _ => id,
        }
    }

    pub fn is_ephemeral(&self) -> bool {
        matches!(self.spec.materialization, Materialization::Ephemeral)
    }

    pub fn has_script(&self) -> bool {
        self.enabled
            && !self.is_ephemeral()
            && !self.is_blank
            && !matches!(self.kind(), Kind::Source | Kind::Analysis)
            && !self.kind().is_definition()
    }

    /// What its script leaves in the database, if it is a model, a seed or a snapshot.
    pub fn builds(&self) -> Option<RelationKind> {
        self.spec.builds()
    }

    /// Whether its script makes a relation or a function, and so has hooks and a description.
    pub fn makes_object(&self) -> bool {
        self.builds().is_some() || self.kind() == Kind::Function
    }

    /// A setting by its name, with its default if it has one.
    pub(super) fn setting(&self, key: &str) -> Option<Value> {
        self.settings.or_default(key, self.kind())
    }

    /// What the `config.` selector finds. A test's inherited tags are its own, but not its config's.
    pub fn selectable_setting(&self, key: &str) -> Option<Value> {
        match &self.provenance.test {
            Some(test) if key == "tags" => {
                Some(self.settings.tags_without(&test.inherited_tags).into())
            }
            _ => self.config_member(key),
        }
    }

    /// The `latest_version` of a versioned model's entry.
    pub fn latest_version(&self) -> Option<String> {
        self.properties.text("latest_version")
    }

    pub fn hook_template(&self, hook: &Hook) -> Template {
        Template::detached(hook.template.as_str(), self.locate_hook(hook))
    }

    /// A template for the table that a foreign key's `to` names.
    pub fn foreign_table_template(&self, to: &str) -> Template {
        let is_call = to.contains('(');
        let source = if is_call {
            format!("{{{{ {to} }}}}")
        } else {
            to.to_owned()
        };
        Template::detached(source, self.first_mention("foreign_key"))
    }

    /// An error about a value of the config, at the line that set it.
    pub fn invalid(&self, origin: Origin, why: impl Display) -> Diagnostic {
        self.invalid_key(origin.0, why)
    }

    pub(super) fn invalid_key(&self, key: &str, why: impl Display) -> Diagnostic {
        Diagnostic::error(format!("`{key}` of `{}` {why}", self.label())).at(self.locate_key(key))
    }
}
