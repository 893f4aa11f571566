//! The object that stands for a node in a template. It makes each member when it is first read.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use minijinja::value::{Enumerator, Object, ValueKind};

use super::config_object::ConfigObject;
use super::links::Links;
use super::{dict, members};
use crate::diagnostic::Location;
use crate::dialect::Dialect;
use crate::jinja::{Fields, Value, fail};
use crate::manifest::docs::Docs;
use crate::manifest::provenance::Provenance;
use crate::manifest::settings::Settings;
use crate::manifest::{Kind, Node, Resource};
use crate::project::Project;
use crate::sql::Relation;

/// What dbt adds to a node as it compiles and runs it.
const OF_DBTS_RUN: [&str; 6] = [
    "compiled_code",
    "compiled_sql",
    "compiled_path",
    "build_path",
    "extra_ctes",
    "extra_ctes_injected",
];

/// The members whose content is the user's own, and so keeps its nones in `model`.
const AS_WRITTEN: [&str; 4] = ["meta", "kwargs", "unrendered_config", "config_call_dict"];

/// What the views of all nodes share.
#[derive(Debug)]
pub(in crate::manifest) struct Surroundings {
    pub docs: Arc<Docs>,
    pub(super) dialect: &'static dyn Dialect,
    /// The default database and schema.
    pub(super) home: Relation,
    /// The root project comes first.
    pub(super) packages: Vec<PackageFiles>,
}

#[derive(Debug)]
pub(super) struct PackageFiles {
    pub name: String,
    pub dir: PathBuf,
    /// Its dbt_project.yml, not rendered.
    pub settings: Value,
}

impl Surroundings {
    pub fn new(project: &Project, docs: Docs) -> Self {
        let packages = project.packages.iter().map(|package| PackageFiles {
            name: package.name.clone(),
            dir: package.dir.clone(),
            settings: package.settings.clone(),
        });
        Self {
            docs: Arc::new(docs),
            dialect: project.profile.dialect,
            home: Relation {
                database: project.profile.database.clone(),
                schema: project.profile.schema.clone(),
                ..Relation::default()
            },
            packages: packages.collect(),
        }
    }
}

/// dbt hands a node to templates in four ways.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::manifest) enum Form {
    /// A dict of the node as it was parsed.
    Graph,
    /// A dict without the members that are none.
    Model,
    /// Its own Python object, as `generate_alias_name` gets it.
    Object,
    /// That object in `results`, where its config is an [object](ConfigObject) too.
    Result,
}

/// A copy of what is known of a node. The large parts are shared with it.
#[derive(Debug, Clone)]
pub(in crate::manifest) struct NodeView {
    pub(super) kind: Kind,
    pub(super) name: String,
    pub(super) unique_id: String,
    pub(super) package: Arc<str>,
    pub(super) fqn: Vec<String>,
    pub(super) path: String,
    pub(super) place: Location,
    pub(super) code: Code,
    pub(super) version: Option<Value>,
    /// Its YAML entry.
    pub(super) entry: Value,
    pub(super) entry_place: Option<Location>,
    pub(super) entry_path: Option<String>,
    pub(super) provenance: Provenance,
    pub(super) links: Links,
    pub(super) batch: Option<Value>,
    /// Only its hooks see it.
    pub(super) compiled_code: Option<Value>,
    pub(super) surroundings: Arc<Surroundings>,
    pub settings: Settings,
    pub relation: Relation,
}

#[derive(Debug, Clone)]
pub(super) enum Code {
    /// A whole file, in this language.
    File(&'static str),
    /// A block, a hook, or nothing.
    Text(String),
}

impl NodeView {
    pub fn of(node: &Node, surroundings: &Arc<Surroundings>) -> Self {
        let code = match &node.resource {
            Resource::Model(_)
            | Resource::SingularTest(_)
            | Resource::Analysis(_)
            | Resource::Function(_) => Code::File("SQL"),
            Resource::PythonModel => Code::File("Python"),
            Resource::ForeignFunction(language) => Code::File(language),
            _ => Code::Text(node.template().map_or("", |it| it.source()).to_owned()),
        };
        Self {
            kind: node.kind(),
            name: node.name.clone(),
            unique_id: node.unique_id(),
            package: node.package.clone(),
            fqn: node.fqn.clone(),
            path: node.path.clone(),
            place: node.place.clone(),
            code,
            version: node.version.as_ref().map(|it| it.number.clone()),
            entry: node.properties.clone(),
            entry_place: node.properties_place.clone(),
            entry_path: node.properties_path.clone(),
            provenance: node.provenance.clone(),
            links: Links::default(),
            batch: None,
            compiled_code: None,
            surroundings: surroundings.clone(),
            settings: node.settings.clone(),
            relation: node.relation.clone(),
        }
    }

    pub fn into_value(mut self, form: Form) -> Value {
        self.settings
            .apply(std::mem::take(&mut self.provenance.idle_config));
        let names = members::names(&self);
        Value::from_object(NodeValue {
            members: names.map(|name| (name, OnceLock::new())).collect(),
            view: self,
            form,
        })
    }
}

#[derive(Debug)]
struct NodeValue {
    view: NodeView,
    form: Form,
    members: Vec<(&'static str, OnceLock<Value>)>,
}

impl NodeValue {
    fn is_object(&self) -> bool {
        matches!(self.form, Form::Object | Form::Result)
    }

    /// A member that we cannot give is an error when it is read. It is not listed, so that the rest
    /// of the node can be looped over or written as JSON.
    fn is_unknown(&self, name: &str) -> bool {
        // While dbt renders a query, its `model` is not yet compiled, and lacks these members.
        let is_compiled = self.is_object() || self.view.compiled_code.is_some();
        name == "created_at" || (is_compiled && OF_DBTS_RUN.contains(&name))
    }

    fn member(&self, name: &str) -> Option<Value> {
        let (_, made) = self.members.iter().find(|(known, _)| *known == name)?;
        let value = made.get_or_init(|| {
            let value = members::make(&self.view, name);
            match self.form {
                Form::Model => without_nones(name, value),
                Form::Result if name == "config" => Value::from_object(ConfigObject(value)),
                Form::Graph | Form::Object | Form::Result => value,
            }
        });
        if self.form == Form::Model && value.is_none() {
            return None;
        }
        Some(value.clone())
    }
}

impl Object for NodeValue {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<Value> {
        if matches!(name, "compiled_code" | "compiled_sql") && self.view.compiled_code.is_some() {
            return self.view.compiled_code.clone();
        }
        if self.is_unknown(name) {
            return Some(fail(format!("a node's `{name}` is known only to dbt's own run")).into());
        }
        if self.is_object() && name == "identifier" {
            return Some(self.view.relation.identifier.as_str().into());
        }
        self.member(name)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let mut names = vec![];
        for &(name, _) in &self.members {
            let is_omitted = self.form == Form::Model && self.member(name).is_none();
            if !is_omitted && !self.is_unknown(name) {
                names.push(name.into());
            }
        }
        Enumerator::Values(names)
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }
}

/// The value of the member `name`, without the members of its own that are none.
fn without_nones(name: &str, value: Value) -> Value {
    match value.kind() {
        _ if AS_WRITTEN.contains(&name) => value,
        ValueKind::Seq => {
            let items = value.items().into_iter();
            items
                .map(|item| without_nones(name, item))
                .collect::<Vec<_>>()
                .into()
        }
        ValueKind::Map => {
            let mut entries = vec![];
            for (key, item) in value.entries() {
                // A column may have any name, even `meta`.
                let inner = key.as_str().filter(|_| name != "columns");
                let item = without_nones(inner.unwrap_or_default(), item);
                if !item.is_none() {
                    entries.push((key, item));
                }
            }
            dict(entries)
        }
        _ => value,
    }
}
