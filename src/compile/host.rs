//! What one node's templates see of the project.

use std::sync::{Arc, Mutex};

use super::Compiler;
use super::query::cte_name;
use crate::diagnostic::{Diagnostic, Result, locked};
use crate::ir::{Placeholder, Question};
use crate::jinja::{
    Fields, Host, Map, Mode, Outcome, RefCall, RelationValue, Render, Use, Value, fail, python,
    record,
};
use crate::live::Session;
use crate::manifest::{Kind, Node, NodeId, Overrides, Subject};
use crate::sql::scan::Scanner;
use crate::sql::{Column, Columns, Relation, RelationKind};

pub(super) struct NodeHost {
    pub compiler: Arc<Compiler>,
    pub id: NodeId,
    pub session: Arc<Session>,
    pub pretence: Option<Pretence>,
    pub state: Mutex<HostState>,
}

/// What a unit test puts in place of the real things.
pub(super) struct Pretence {
    /// The work table of each input. `this` goes by the model's own id.
    pub tables: Vec<(NodeId, String)>,
    pub overrides: Overrides,
}

#[derive(Default)]
pub(super) struct HostState {
    /// The nodes that the render named through a CTE.
    pub inlined: Vec<NodeId>,
    /// The model's columns, once a render has shown them.
    pub own_columns: Option<Columns>,
    /// The templates now being rendered run after the relation is built.
    pub after_build: bool,
    /// Inputs are cut to the batch's window.
    pub windowed: bool,
    /// The render asked whether its own relation exists, and was given each answer in turn.
    pub guessed_existence: bool,
}

impl NodeHost {
    pub fn new(
        compiler: &Arc<Compiler>,
        id: NodeId,
        session: &Arc<Session>,
        pretence: Option<Pretence>,
    ) -> Arc<Self> {
        Arc::new(Self {
            compiler: compiler.clone(),
            id,
            session: session.clone(),
            pretence,
            state: Mutex::default(),
        })
    }

    pub fn node(&self) -> &Node {
        &self.compiler.manifest[self.id]
    }

    pub fn render(self: &Arc<Self>, mode: Mode) -> Render {
        let render = self
            .compiler
            .manifest
            .engine
            .with(self.clone(), &self.node().package, mode);
        let replaced = self
            .pretence
            .iter()
            .flat_map(|pretence| pretence.overrides.macros());
        replaced.fold(render, |render, (name, value)| {
            let (name, constant) = (
                name.to_string(),
                crate::jinja::function(move |_, _| Ok(value.clone())),
            );
            let bare = name.trim_start_matches("dbt.");
            render
                .given(bare, constant.clone())
                .given(&format!("dbt.{bare}"), constant)
        })
    }

    pub fn is_microbatch(&self) -> bool {
        self.node().spec.is_microbatch()
    }

    /// Whether a run may find rows to keep.
    pub fn keeps_rows(&self) -> bool {
        self.pretence.is_none() && self.node().spec.may_run_incrementally()
    }

    fn relation_value(&self, id: NodeId) -> RelationValue {
        let (manifest, node) = (&self.compiler.manifest, &self.compiler.manifest[id]);
        let value = RelationValue::new(
            node.relation.clone(),
            manifest.dialect.syntax(),
            manifest.dialect.facts().names_databases,
        );
        match self
            .pretence
            .as_ref()
            .and_then(|pretence| pretence.tables.iter().find(|(input, _)| *input == id))
        {
            Some((_, table)) => value.printed_as(table.clone()),
            None => value,
        }
    }

    pub fn relation_of(&self, subject: Subject) -> Outcome {
        let (manifest, node) = (&self.compiler.manifest, self.node());
        let id = manifest.resolve(&subject, &node.package)?;
        let target = &manifest[id];
        if self
            .pretence
            .as_ref()
            .is_some_and(|pretence| pretence.tables.iter().all(|(input, _)| *input != id))
        {
            return Err(fail(format!(
                "the unit test gives no rows for `{}`: add it under `given`",
                target.label()
            )));
        }
        if id != self.id
            && !node.parents.contains(&id)
            && node.kind() != Kind::Operation
            && target.kind() != Kind::Source
        {
            let error = Diagnostic::error(format!(
                "`{}` refers to `{}` only while `execute` is true, so it cannot be ordered",
                node.label(),
                target.label()
            ));
            return Err(error
                .help(format!(
                    "add the line `-- depends_on: {{{{ ref('{}') }}}}`",
                    target.name
                ))
                .into());
        }
        self.refuse_unsupported(target)?;

        let mut value = self.relation_value(id);
        if self.pretence.is_some() || id == self.id || !self.reads_through_cte(id) {
            return Ok(value.into());
        }
        locked(&self.state).inlined.push(id);
        if target.is_ephemeral() {
            value = value
                .printed_as(cte_name(&self.compiler, id, false))
                .of_kind("cte");
        }
        if self.is_windowed(id) {
            // Being a CTE, a windowed input can take an alias.
            value = value.cut_to(cte_name(&self.compiler, id, true));
        }
        Ok(value.into())
    }

    /// A source has no script of its own, so its config stops those that read it. A unit test reads its own rows.
    fn refuse_unsupported(&self, input: &Node) -> Result<()> {
        if input.kind() != Kind::Source || self.pretence.is_some() {
            return Ok(());
        }
        input.check_features(self.compiler.manifest.dialect)
    }

    pub fn is_windowed(&self, input: NodeId) -> bool {
        locked(&self.state).windowed && self.compiler.manifest[input].spec.event_time.is_some()
    }

    fn reads_through_cte(&self, input: NodeId) -> bool {
        self.compiler.manifest[input].is_ephemeral() || self.is_windowed(input)
    }

    /// Whether `sql` names the CTE of an input, outside its comments and strings.
    fn names_cte(&self, sql: &str) -> bool {
        let inlined = locked(&self.state).inlined.clone();
        let names: Vec<String> = inlined
            .iter()
            .flat_map(|&id| [false, true].map(|cut| cte_name(&self.compiler, id, cut)))
            .collect();
        let mut tokens = Scanner::new(sql, self.compiler.manifest.dialect.syntax()).flatten();
        !names.is_empty() && tokens.any(|token| names.iter().any(|name| name == token.text))
    }

    /// `results` in an `on-run-end` hook. The hook runs only once all else has succeeded; the rest is not known.
    fn results(&self) -> Value {
        let manifest = &self.compiler.manifest;
        let unknown = |what: &str| {
            Value::from(fail(format!(
                "a result's `{what}` is not known to a script"
            )))
        };
        let result = |&id: &NodeId| {
            let status = if manifest[id].kind().is_test() {
                unknown("status")
            } else {
                "success".into()
            };
            let timed = [
                "execution_time",
                "timing",
                "adapter_response",
                "message",
                "failures",
                "thread_id",
            ]
            .map(|key| (key.into(), unknown(key)));
            Value::from_object(
                [
                    ("node".into(), manifest.node_value(id)),
                    ("status".into(), status),
                ]
                .into_iter()
                .chain(timed)
                .collect::<Map>(),
            )
        };
        self.run_nodes().map(result).collect::<Vec<_>>().into()
    }

    fn run_nodes(&self) -> impl Iterator<Item = &NodeId> {
        let manifest = &self.compiler.manifest;
        self.compiler
            .run_order
            .iter()
            .filter(|&&id| manifest[id].has_script() && manifest[id].kind() != Kind::Operation)
    }

    fn schemas(&self, value: fn(&Relation) -> Value) -> Value {
        let built = self
            .run_nodes()
            .map(|&id| &self.compiler.manifest[id])
            .filter(|node| node.builds().is_some());
        built
            .map(|node| value(&node.relation))
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect::<Vec<_>>()
            .into()
    }

    fn model(&self) -> Value {
        let model = self.compiler.manifest.node_value(self.id);
        if !locked(&self.state).windowed {
            return model;
        }
        let (start, end) = (
            self.session.batch_bound(Placeholder::BatchStart),
            self.session.batch_bound(Placeholder::BatchEnd),
        );
        let batch = record([
            (
                "id",
                Placeholder::BatchStart("%Y%m%d".into()).marker().into(),
            ),
            ("event_time_start", start),
            ("event_time_end", end),
        ]);
        Value::from_object(
            model
                .entries()
                .into_iter()
                .chain([("batch".into(), batch)])
                .collect::<Map>(),
        )
    }
}

impl Host for NodeHost {
    fn value(&self, name: &str) -> Option<Value> {
        Some(match name {
            "this" => self.relation_value(self.id).into(),
            "model" => self.model(),
            "graph" => self.compiler.manifest.graph_value(),
            "schema" => self.node().relation.schema.as_str().into(),
            "database" => self.node().relation.database.as_str().into(),
            "run_started_at" => self.session.run_start(),
            "invocation_id" => self.session.run_id(),
            "invocation_args_dict" => record([
                ("which", "build".into()),
                ("full_refresh", self.compiler.options.full_refresh.into()),
            ]),
            "selected_resources" => self
                .run_nodes()
                .map(|&id| self.compiler.manifest[id].unique_id())
                .collect::<Vec<_>>()
                .into(),
            "results" if self.ends_run() => self.results(),
            "schemas" if self.ends_run() => {
                self.schemas(|relation| relation.schema.as_str().into())
            }
            "database_schemas" if self.ends_run() => self.schemas(|it| {
                python::tuple([it.database.as_str().into(), it.schema.as_str().into()])
            }),
            _ => return None,
        })
    }

    fn reference(&self, call: RefCall) -> Outcome {
        self.relation_of(Subject::Ref(call))
    }

    fn source(&self, source: &str, table: &str) -> Outcome {
        self.relation_of(Subject::Source(source.into(), table.into()))
    }

    fn doc(&self, package: Option<&str>, name: &str) -> Outcome {
        Ok(self
            .compiler
            .manifest
            .doc(package, name, &self.node().package)?
            .into())
    }

    fn setting(&self, name: &str) -> Option<Value> {
        self.node().setting(name)
    }

    fn replacement(&self, section: &str, name: &str) -> Option<Value> {
        self.pretence.as_ref()?.overrides.get(section, name)
    }

    fn is_incremental(&self) -> Outcome<bool> {
        Ok(self.keeps_rows() && self.session.decide(Question::Stored))
    }

    fn columns(&self, relation: &Relation) -> Outcome<Vec<Column>> {
        let library = &self.compiler.manifest.engine.globals().library;
        if let Some(own) = library.replacement(library.root(), "get_columns_in_relation") {
            self.node().refuse_override(own)?;
        }
        Ok(self.look_up_columns(relation)?)
    }

    fn column_type(&self, relation: &Relation, column: &str) -> Outcome<String> {
        Ok(self.look_up_type(relation, column)?)
    }

    fn kind_of(&self, relation: &Relation) -> Outcome<Option<RelationKind>> {
        Ok(self.look_up_kind(relation)?)
    }

    fn query(&self, sql: &str) -> Outcome {
        if self.names_cte(sql) {
            return Err(fail(
                "a query cannot read an ephemeral model or a microbatch's window, which exist only inside the model",
            ));
        }
        let sql = self
            .compiler
            .manifest
            .dialect
            .with_native_casts(sql)
            .map_err(|fault| fail(fault.message))?;
        self.session.query(&sql, &|name| self.columns_named(name))
    }

    fn clock(&self) -> Outcome<jiff::Timestamp> {
        Ok(self.session.clock())
    }

    fn watch(&self, how: Use, value: &Value) -> Value {
        self.session.watch(how, value)
    }

    fn is_void(&self) -> bool {
        self.session.is_void()
    }

    fn report(&self, message: Diagnostic) {
        if self.compiler.selected[self.id.0] && !crate::ir::has_placeholders(&message.message) {
            self.compiler
                .diagnostics
                .push(message.at(self.node().place.clone()));
        }
    }
}
