//! The members that tell of other nodes: what a node refers to, and what its tests say of it.

use std::collections::BTreeSet;

use super::view::{Code, Form, NodeView};
use super::{dict, distinct, part};
use crate::jinja::{Fields, RefCall, Value};
use crate::manifest::{Kind, Manifest, NodeId, Resource, Subject};

/// What only the linked manifest knows of a node.
#[derive(Debug, Default, Clone)]
pub(super) struct Links {
    /// The unique ids of its parents.
    parents: Vec<Value>,
    /// The `test_metadata` of the generic tests of a model.
    tests: Vec<Value>,
    /// The unique id of the model, seed or snapshot whose entry lists a generic test.
    pub attached: Option<String>,
    pub attached_group: Option<Value>,
    /// The metrics that an exposure names.
    metrics: Vec<Value>,
    /// The YAML entries of a metric, and of all the metrics that it is made of.
    pub metric_entries: Vec<Value>,
    /// Where the model of a semantic model is built.
    pub model_relation: Option<Value>,
}

impl Manifest {
    pub(super) fn links(&self, id: NodeId) -> Links {
        let node = &self[id];
        let mut links = Links::default();

        // dbt resolves the sources first, and the functions last.
        let mut subjects = Vec::from_iter(&node.provenance.references);
        subjects.sort_by_key(|subject| match subject {
            Subject::Source(..) => 0,
            Subject::Ref(_) => 1,
            Subject::Function(_) => 2,
        });
        for subject in subjects {
            if let Some(parent) = self.index.find(&self.nodes, subject, &node.package) {
                links.parents.push(self[parent].unique_id().into());
            }
        }

        if node.kind().is_definition() {
            self.link_semantic_layer(id, &mut links);
        }

        if let Some(tested) = self.attached(id) {
            links.attached = Some(self[tested].unique_id());
            links.attached_group = self[tested].setting("group");
        }
        for &child in self.graph.children(id) {
            if let Some(test) = &self[child].provenance.test
                && self.attached(child) == Some(id)
            {
                links.tests.push(test.declared.metadata());
            }
        }
        links
    }

    fn link_semantic_layer(&self, id: NodeId, links: &mut Links) {
        let kind = self[id].kind();
        for parent in self[id].parents.iter().map(|&parent| &self[parent]) {
            links.parents.push(parent.unique_id().into());
            if kind == Kind::Exposure && parent.kind() == Kind::Metric {
                links.metrics.push(vec![parent.name.clone()].into());
            }
            if kind == Kind::SemanticModel {
                let view = NodeView::of(parent, &self.values.surroundings).into_value(Form::Graph);
                links.model_relation = Some(dict([
                    ("alias", part(&view, "alias")),
                    ("schema_name", part(&view, "schema")),
                    ("database", view.field("database").into()),
                    ("relation_name", view.field("relation_name").into()),
                ]));
            }
        }

        let mut waiting = vec![id];
        let mut seen = BTreeSet::new();
        while let Some(next) = waiting.pop() {
            if self[next].kind() == Kind::Metric && seen.insert(next) {
                links.metric_entries.push(self[next].properties.clone());
                waiting.extend(self[next].parents.iter().rev());
            }
        }
    }

    fn attached(&self, test: NodeId) -> Option<NodeId> {
        let node = &self[test];
        match &node.resource {
            Resource::GenericTest(test) if matches!(test.subject, Subject::Ref(_)) => {
                self.index.find(&self.nodes, &test.subject, &node.package)
            }
            _ => None,
        }
    }
}

pub(super) fn member(node: &NodeView, name: &str) -> Option<Value> {
    Some(match name {
        "depends_on" => {
            let mut members = vec![("macros", node.provenance.macros.clone().into())];
            if node.kind != Kind::Seed {
                members.push(("nodes", distinct(node.links.parents.clone()).into()));
            }
            dict(members)
        }
        "refs" => refs(node).into(),
        "sources" => sources(node).into(),
        "metrics" => node.links.metrics.clone().into(),
        "functions" => functions(node).into(),
        "primary_key" => primary_key(node).into(),
        _ => return None,
    })
}

fn refs(node: &NodeView) -> Vec<Value> {
    let mut refs = vec![];
    for subject in &node.provenance.references {
        if let Subject::Ref(call) = subject {
            refs.push(dict([
                ("name", call.name.as_str().into()),
                ("package", call.package.clone().into()),
                ("version", version(call).into()),
            ]));
        }
    }
    refs
}

fn version(call: &RefCall) -> Option<Value> {
    let written = call.version.as_deref()?;
    let number = written.parse::<i64>();
    Some(number.map_or_else(|_| written.into(), Value::from))
}

fn functions(node: &NodeView) -> Vec<Value> {
    let mut functions = vec![];
    for subject in &node.provenance.references {
        if let Subject::Function(call) = subject {
            let parts = call.package.iter().chain([&call.name]);
            functions.push(parts.cloned().collect::<Vec<_>>().into());
        }
    }
    functions
}

fn sources(node: &NodeView) -> Vec<Value> {
    let mut sources = vec![];
    for subject in &node.provenance.references {
        if let Subject::Source(source, table) = subject {
            sources.push(Value::from(vec![source.clone(), table.clone()]));
        }
    }
    if is_read_without_rendering(node) {
        return distinct(sources);
    }
    sources
}

/// dbt does not render a model that has only `ref`, `source` and `config`, and then lists each
/// source once.
fn is_read_without_rendering(node: &NodeView) -> bool {
    let text = &node.place.file.text;
    let is_plain_call = |tag: &str| {
        let tag = tag.trim_start_matches('-').trim_start();
        let name = tag.split('(').next().unwrap_or_default();
        matches!(name.trim_end(), "ref" | "source" | "config")
    };
    node.kind == Kind::Model
        && matches!(node.code, Code::File("SQL"))
        && node.provenance.macros.is_empty()
        && !text.contains("{%")
        && text.split("{{").skip(1).all(is_plain_call)
}

/// That of a constraint, or else the columns that are tested to be unique. Those that are also
/// tested to be not null are preferred.
fn primary_key(node: &NodeView) -> Vec<String> {
    let is_key = |constraint: &Value| constraint.text("type").as_deref() == Some("primary_key");
    if let Some(constraint) = node.entry.list("constraints").into_iter().find(is_key) {
        return constraint.texts("columns");
    }
    for column in node.entry.list("columns") {
        if column.list("constraints").iter().any(is_key) {
            return column.texts("name");
        }
    }

    let mut unique = BTreeSet::new();
    let mut not_null = BTreeSet::new();
    for test in &node.links.tests {
        let arguments = part(test, "kwargs");
        let mut columns = arguments.texts("column_name");
        if columns.is_empty() {
            columns = arguments.texts("combination_of_columns");
        }
        match part(test, "name").as_str() {
            Some("unique" | "unique_combination_of_columns") => unique.extend(columns),
            Some("not_null") => not_null.extend(columns),
            _ => {}
        }
    }

    if unique.is_disjoint(&not_null) {
        return Vec::from_iter(unique);
    }
    unique.intersection(&not_null).cloned().collect()
}
