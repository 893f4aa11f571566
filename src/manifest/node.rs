//! One node: a model, seed, snapshot, test, source or project hook.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use super::Settings;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::ir::spec::{Hook, Materialization, Origin, Spec};
use crate::jinja::{Fields, Map, RefCall, Template, Value};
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
    pub place: Location,
    /// Its YAML entry, rendered, and where that stands.
    pub(super) properties: Value,
    pub properties_place: Option<Location>,
    pub(super) settings: Settings,
    /// A model's version, and whether it is the latest.
    pub version: Option<(Value, bool)>,
    pub enabled: bool,
    pub spec: Spec,
    pub config_faults: ConfigFaults,
    pub relation: Relation,
    /// What it names with `ref` and `source`.
    pub parents: Vec<NodeId>,
    /// Its config or its name was computed from the compile's clock.
    pub reads_clock: bool,
    pub errors: Vec<Diagnostic>,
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
    GenericTest(Box<GenericTest>),
    /// A test of the model that is its only parent.
    UnitTest(RefCall),
    Hook(Phase, Template),
    /// Builds nothing, but can be selected for its ancestors.
    Exposure(Template),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Phase {
    RunStart,
    RunEnd,
}

#[derive(Debug)]
pub struct GenericTest {
    pub namespace: Option<String>,
    /// The name of its macro, without `test_`.
    pub test: String,
    pub arguments: Map,
    pub subject: Subject,
}

/// What a `ref` or a `source` names.
#[derive(Debug, Clone, PartialEq)]
pub enum Subject {
    Ref(RefCall),
    Source(String, String),
}

/// dbt's resource types.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Model,
    Seed,
    Snapshot,
    Source,
    Test,
    UnitTest,
    Operation,
    Exposure,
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
            Self::Operation => "operation",
            Self::Exposure => "exposure",
        }
    }

    pub fn is_test(self) -> bool {
        matches!(self, Self::Test | Self::UnitTest)
    }
}

impl Node {
    pub fn kind(&self) -> Kind {
        match self.resource {
            Resource::Model(_) | Resource::PythonModel => Kind::Model,
            Resource::Seed(_) => Kind::Seed,
            Resource::Snapshot(_) => Kind::Snapshot,
            Resource::Source(_) => Kind::Source,
            Resource::SingularTest(_) | Resource::GenericTest(_) => Kind::Test,
            Resource::UnitTest(_) => Kind::UnitTest,
            Resource::Hook(..) => Kind::Operation,
            Resource::Exposure(_) => Kind::Exposure,
        }
    }

    pub fn template(&self) -> Option<&Template> {
        use Resource::{Exposure, Hook, Model, SingularTest, Snapshot};
        let (Model(template)
        | Snapshot(template)
        | SingularTest(template)
        | Hook(_, template)
        | Exposure(template)) = &self.resource
        else {
            return None;
        };
        Some(template)
    }

    /// Its name in messages: with its source, its model or its version.
    pub fn label(&self) -> String {
        match (&self.resource, &self.version) {
            (Resource::Source(source), _) => format!("{source}.{}", self.name),
            (Resource::UnitTest(model), _) => format!("{}.{}", model.name, self.name),
            (_, Some((version, _))) => format!("{}.v{version}", self.name),
            _ => self.name.clone(),
        }
    }

    pub fn unique_id(&self) -> String {
        let id = format!("{}.{}.{}", self.kind().name(), self.package, self.label());
        match self.resource {
            // Two tests may have one name.
            Resource::GenericTest(_) => {
                format!("{id}.{}", &crate::sql::digest(&self.script_path)[..10])
            }
            _ => id,
        }
    }

    pub fn is_ephemeral(&self) -> bool {
        matches!(self.spec.materialization, Materialization::Ephemeral)
    }

    pub fn has_script(&self) -> bool {
        self.enabled
            && !self.is_ephemeral()
            && !matches!(self.kind(), Kind::Source | Kind::Exposure)
    }

    /// What its script leaves in the database, if it is a model, a seed or a snapshot.
    pub fn builds(&self) -> Option<RelationKind> {
        self.spec.builds()
    }

    /// A setting by its name, as templates and the `config.` selector ask for it.
    pub fn setting(&self, key: &str) -> Option<Value> {
        self.settings.or_default(key, self.kind())
    }

    /// The `latest_version` of a versioned model's entry.
    pub fn latest_version(&self) -> Option<String> {
        self.properties.text("latest_version")
    }

    pub fn hook_template(&self, hook: &Hook) -> Template {
        Template::detached(hook.template.as_str(), self.locate(hook.origin))
    }

    /// A template for the table that a foreign key's `to` names.
    pub fn foreign_table_template(&self, to: &str) -> Template {
        let is_call = to.contains('(');
        let source = if is_call {
            format!("{{{{ {to} }}}}")
        } else {
            to.to_owned()
        };
        Template::detached(source, self.locate_key("foreign_key"))
    }

    /// An error about a value of the config, at the line that set it.
    pub fn invalid(&self, origin: Origin, why: impl Display) -> Diagnostic {
        self.invalid_key(origin.0, why)
    }

    pub(super) fn invalid_key(&self, key: &str, why: impl Display) -> Diagnostic {
        Diagnostic::error(format!("`{key}` of `{}` {why}", self.label())).at(self.locate_key(key))
    }

    /// Where a value of the config was set, as near as the files tell.
    pub fn locate(&self, origin: Origin) -> Location {
        self.locate_key(origin.0)
    }

    fn locate_key(&self, key: &str) -> Location {
        let places = [Some(&self.place), self.properties_place.as_ref()]
            .into_iter()
            .flatten()
            .chain(&self.settings.project_files);
        let spellings = [key.to_owned(), key.replace('_', "-")];
        let mut found =
            places.flat_map(|place| spellings.iter().map(move |key| (place.find(key), key)));
        found
            .find(|(at, key)| at.file.text.get(at.span.clone()) == Some(key.as_str()))
            .map_or_else(|| self.place.clone(), |(at, _)| at)
    }
}
