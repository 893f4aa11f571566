//! Nodes as templates see them: `model`, `node` and `graph`.
//!
//! Each has the members that dbt gives it. Nothing is made before a template asks for it.
//!
//! <https://docs.getdbt.com/reference/dbt-jinja-functions/graph>

mod checksum;
mod columns;
mod config;
mod config_object;
mod files;
mod links;
mod members;
mod metric;
mod semantic;
mod source;
mod test;
mod view;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub(super) use config::get as config_member;
pub(super) use view::{Form, NodeView, Surroundings};

use super::{Kind, Manifest, Node, NodeId};
use crate::dialect::Dialect;
use crate::jinja::{Fields, Map, RelationValue, Value, none};
use crate::sql::Relation;

pub(super) const SECTIONS_OF_GRAPH: [&str; 8] = [
    "exposures",
    "functions",
    "groups",
    "metrics",
    "nodes",
    "sources",
    "semantic_models",
    "saved_queries",
];

/// The values that have been asked for so far.
#[derive(Debug)]
pub(super) struct Values {
    pub surroundings: Arc<Surroundings>,
    graph: OnceLock<Value>,
    /// `model`, for each node.
    models: OnceLock<Vec<OnceLock<Value>>>,
}

impl Values {
    pub fn new(surroundings: Arc<Surroundings>) -> Self {
        Self {
            surroundings,
            graph: OnceLock::new(),
            models: OnceLock::new(),
        }
    }
}

impl Manifest {
    /// The node as dbt's own object.
    pub fn node_value(&self, id: NodeId) -> Value {
        self.view(id).into_value(Form::Object)
    }

    /// The `node` of an item of `results`.
    pub fn node_of_result(&self, id: NodeId) -> Value {
        self.view(id).into_value(Form::Result)
    }

    pub fn model_value(&self, id: NodeId) -> Value {
        let unmade = || vec![OnceLock::new(); self.nodes.len()];
        let models = self.values.models.get_or_init(unmade);
        let model = models[id.0].get_or_init(|| self.view(id).into_value(Form::Model));
        model.clone()
    }

    /// `model` in a batch of a microbatch model, or in a hook.
    pub fn model_in_run(
        &self,
        id: NodeId,
        batch: Option<Value>,
        compiled_code: Option<Value>,
    ) -> Value {
        let mut view = self.view(id);
        view.batch = batch;
        view.compiled_code = compiled_code;
        view.into_value(Form::Model)
    }

    pub fn graph_value(&self) -> Value {
        let graph = self.values.graph.get_or_init(|| {
            let sections = SECTIONS_OF_GRAPH.map(|name| (name, self.section_of_graph(name)));
            dict(sections)
        });
        graph.clone()
    }

    fn section_of_graph(&self, name: &str) -> Value {
        let mut nodes = BTreeMap::new();
        for id in self.ids() {
            let node = &self[id];
            let is_declared = !matches!(node.resource, super::Resource::Operation(_));
            if node.enabled && is_declared && section_of(node.kind()) == Some(name) {
                nodes.insert(node.unique_id(), self.view(id).into_value(Form::Graph));
            }
        }
        nodes.into()
    }

    fn view(&self, id: NodeId) -> NodeView {
        let mut view = NodeView::of(&self[id], &self.values.surroundings);
        view.links = self.links(id);
        view
    }
}

fn section_of(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Model | Kind::Seed | Kind::Snapshot | Kind::Test | Kind::Operation => Some("nodes"),
        Kind::Analysis => Some("nodes"),
        Kind::Function => Some("functions"),
        Kind::Source => Some("sources"),
        Kind::Exposure => Some("exposures"),
        Kind::Group => Some("groups"),
        Kind::Metric => Some("metrics"),
        Kind::SemanticModel => Some("semantic_models"),
        Kind::SavedQuery => Some("saved_queries"),
        Kind::UnitTest => None,
    }
}

pub(super) fn of_relation(relation: Relation, dialect: &dyn Dialect) -> RelationValue {
    RelationValue::new(relation, dialect.facts())
}

impl Node {
    /// Its relation, as templates see it.
    pub fn relation_value(&self, dialect: &dyn Dialect) -> RelationValue {
        of_relation(self.relation.clone(), dialect)
    }

    /// What `config.get` finds. A key that dbt knows is there even if its value is none.
    pub fn config_member(&self, key: &str) -> Option<Value> {
        config_member(&self.settings, self.kind(), key)
    }
}

/// A later entry replaces the value of an earlier one, and keeps its position.
fn dict<K: Into<Value>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
    let entries = entries.into_iter().map(|(key, value)| (key.into(), value));
    Value::from_object(entries.collect::<Map>())
}

/// The `defaults`, each replaced by what is `given` under its key.
fn filled<const N: usize>(defaults: [(&str, Value); N], given: &Value) -> Value {
    dict(defaults.map(|(key, default)| (key, given.field(key).unwrap_or(default))))
}

/// What is `given` under these keys, or else none.
fn picked<const N: usize>(keys: [&str; N], given: &Value) -> Value {
    filled(keys.map(|key| (key, none())), given)
}

/// The entries of all the dicts, of which the later win.
fn merged<'a>(dicts: impl IntoIterator<Item = &'a Value>) -> Value {
    dict(dicts.into_iter().flat_map(Fields::entries))
}

/// A field to read further fields from. One that is absent has none.
fn part(value: &Value, key: &str) -> Value {
    value.field(key).unwrap_or_default()
}

fn distinct(items: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let set: indexmap::IndexSet<Value> = items.into_iter().collect();
    set.into_iter().collect()
}

fn empty_list() -> Value {
    Value::from(Vec::<Value>::new())
}

fn empty_dict() -> Value {
    Value::from_object(Map::new())
}
