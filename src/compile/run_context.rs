//! The variables that tell a template about its node and its run, such as `this` and `results`.

use std::collections::BTreeSet;

use super::Branches;
use super::host::{Branching, NodeHost};
use crate::ir::spec::Hook;
use crate::ir::{FIRST_BUILD, LATER_RUN, Question, given};
use crate::jinja::{Outcome, Value, fail, python, record};
use crate::manifest::{Kind, Phase, Resource};
use crate::sql::Relation;

impl NodeHost {
    pub fn context_value(&self, name: &str) -> Option<Value> {
        let manifest = &self.compiler.manifest;
        Some(match name {
            "this" if matches!(self.node().resource, Resource::Operation(_)) => return None,
            "this" => self.relation_value(self.id).into(),
            "model" => self.model(),
            "schema" => self.node().relation.schema.as_str().into(),
            "database" => self.node().relation.database.as_str().into(),
            "delsert_external_views" => match self.upstream_external_views() {
                Ok(statements) => statements.into(),
                Err(error) => minijinja::Error::from(error).into(),
            },
            "sql" | "compiled_code" => self.compiled_code(name)?,
            "pre_hooks" => hook_list(&self.node().spec.hooks.pre),
            "post_hooks" => hook_list(&self.node().spec.hooks.post),
            "graph" => self.graph(),

            "run_started_at" => self.session.run_start(),
            "invocation_id" => self.session.run_id(),
            "thread_id" if self.node().kind() != Kind::Operation => "Thread-1 (worker)".into(),
            "selected_resources" => self
                .compiler
                .run_nodes()
                .map(|id| manifest[id].unique_id())
                .collect::<Vec<_>>()
                .into(),

            "results" if self.ends_run() => self.results(),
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

    /// `model`, with what it has only while the node runs.
    fn model(&self) -> Value {
        let manifest = &self.compiler.manifest;
        match (self.batch(), self.compiled_code("model.compiled_code")) {
            (None, None) => manifest.model_value(self.id),
            (batch, compiled_code) => manifest.model_in_run(self.id, batch, compiled_code),
        }
    }

    /// The node's query, as its hooks see it under this name.
    fn compiled_code(&self, name: &str) -> Option<Value> {
        let branches = self.state().query.clone()?;
        Some(
            self.query_of_this_run(name, branches)
                .unwrap_or_else(Value::from),
        )
    }

    fn query_of_this_run(&self, name: &str, mut branches: Branches) -> Outcome {
        if branches.len() > 1 {
            let kind_of_run = if self.is_later_run(name)? {
                LATER_RUN
            } else {
                FIRST_BUILD
            };
            branches = given(&branches, kind_of_run);
        }
        match &branches[..] {
            [only] if only.item.sql.is_fixed() => Ok(only.item.sql.as_str().into()),
            _ => Err(fail(format!(
                "`{name}` is not known to a hook, since the query holds a value that only the run knows"
            ))),
        }
    }

    /// Whether the table is stored, for a value of this name that depends on that.
    pub fn is_later_run(&self, name: &str) -> Outcome<bool> {
        if self.state().branching == Branching::Allowed {
            return Ok(self.session.decide(Question::Stored));
        }
        self.state().branching = Branching::Withheld;
        Err(fail(format!(
            "`{name}` is not known here, since it depends on whether the table is stored"
        )))
    }

    /// The schemas that the run builds in, each once and in the form that `describe` gives it.
    fn schemas(&self, describe: fn(&Relation) -> Value) -> Value {
        let mut schemas = BTreeSet::new();
        for id in self.compiler.run_nodes() {
            let node = &self.compiler.manifest[id];
            if node.spec.writes(self.compiler.options.store_failures) {
                schemas.insert(describe(&node.relation));
            }
        }
        Vec::from_iter(schemas).into()
    }
}

fn hook_list(hooks: &[Hook]) -> Value {
    let describe = |hook: &Hook| {
        record([
            ("sql", hook.template.as_str().into()),
            ("transaction", hook.in_transaction.into()),
        ])
    };
    hooks.iter().map(describe).collect::<Vec<_>>().into()
}

fn database_and_schema(relation: &Relation) -> Value {
    python::tuple([
        relation.database.as_str().into(),
        relation.schema.as_str().into(),
    ])
}
