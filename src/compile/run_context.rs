//! The variables that tell a template about its node and its run, such as `this` and `results`.

use std::collections::BTreeSet;

use super::host::NodeHost;
use crate::ir::Placeholder;
use crate::jinja::{Map, Value, fail, python, record};
use crate::manifest::{Kind, NodeId, Phase, Resource};
use crate::sql::Relation;

/// The fields of a result that only dbt's own runner could fill.
const UNKNOWN_RESULT_FIELDS: [&str; 6] = [
    "execution_time",
    "timing",
    "adapter_response",
    "message",
    "failures",
    "thread_id",
];

impl NodeHost {
    pub fn context_value(&self, name: &str) -> Option<Value> {
        let manifest = &self.compiler.manifest;
        Some(match name {
            "this" => self.relation_value(self.id).into(),
            "model" => self.model(),
            "schema" => self.node().relation.schema.as_str().into(),
            "database" => self.node().relation.database.as_str().into(),
            "delsert_external_views" => match self.upstream_external_views() {
                Ok(statements) => statements.into(),
                Err(error) => minijinja::Error::from(error).into(),
            },
            "graph" => manifest.graph_value(),

            "run_started_at" => self.session.run_start(),
            "invocation_id" => self.session.run_id(),
            "invocation_args_dict" => record([
                ("which", "build".into()),
                ("full_refresh", self.compiler.options.full_refresh.into()),
            ]),
            "selected_resources" => self
                .run_nodes()
                .map(|id| manifest[id].unique_id())
                .collect::<Vec<_>>()
                .into(),

            "results" if self.ends_run() => self
                .run_nodes()
                .map(|id| self.result(id))
                .collect::<Vec<_>>()
                .into(),
            "schemas" if self.ends_run() => {
                self.schemas(|relation| relation.schema.as_str().into())
            }
            "database_schemas" if self.ends_run() => self.schemas(database_and_schema),
            _ => return None,
        })
    }

    /// Whether the node is an `on-run-end` hook.
    pub fn ends_run(&self) -> bool {
        matches!(self.node().resource, Resource::Hook(Phase::RunEnd, _))
    }

    /// In a microbatch's query, `model` also has the current `batch`.
    fn model(&self) -> Value {
        let manifest = &self.compiler.manifest;
        if !self.state().windowed {
            return manifest.model_value(self.id);
        }

        let id = Placeholder::BatchStart("%Y%m%d".into()).marker();
        let start = self.session.batch_bound(Placeholder::BatchStart);
        let end = self.session.batch_bound(Placeholder::BatchEnd);
        let batch = record([
            ("id", id.into()),
            ("event_time_start", start),
            ("event_time_end", end),
        ]);
        manifest.model_in_batch(self.id, batch)
    }

    /// The nodes that the run builds or tests, in order.
    fn run_nodes(&self) -> impl Iterator<Item = NodeId> {
        let manifest = &self.compiler.manifest;
        let selected = self.compiler.run_order.iter().copied();
        selected.filter(|&id| manifest[id].has_script() && manifest[id].kind() != Kind::Operation)
    }

    /// One item of `results`. The hook runs only once all else has succeeded, but a test may have
    /// passed or warned.
    fn result(&self, id: NodeId) -> Value {
        let manifest = &self.compiler.manifest;
        let unknown = |field: &str| {
            Value::from(fail(format!(
                "a result's `{field}` is not known to a script"
            )))
        };
        let status = if manifest[id].kind().is_test() {
            unknown("status")
        } else {
            "success".into()
        };

        let mut fields = vec![
            ("node".into(), manifest.node_value(id)),
            ("status".into(), status),
        ];
        for field in UNKNOWN_RESULT_FIELDS {
            fields.push((field.into(), unknown(field)));
        }
        Value::from_object(Map::from_iter(fields))
    }

    /// The schemas that the run builds in, each once and in the form that `describe` gives it.
    fn schemas(&self, describe: fn(&Relation) -> Value) -> Value {
        let mut schemas = BTreeSet::new();
        for id in self.run_nodes() {
            let node = &self.compiler.manifest[id];
            if node.spec.writes(self.compiler.options.store_failures) {
                schemas.insert(describe(&node.relation));
            }
        }
        Vec::from_iter(schemas).into()
    }
}

fn database_and_schema(relation: &Relation) -> Value {
    python::tuple([
        relation.database.as_str().into(),
        relation.schema.as_str().into(),
    ])
}
