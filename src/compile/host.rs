//! What one node's templates see of the project.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use jiff::Timestamp;

use super::ctes::Cte;
use super::{Branches, Compiler, Trace};
use crate::diagnostic::{Diagnostic, Level, Result, locked};
use crate::dialect::Dialect;
use crate::ir::{Question, TypeMember};
use crate::jinja::{
    Host, Map, Mode, Outcome, RefCall, RelationValue, Render, Use, Value, fail, function,
};
use crate::live::{RunNode, Session};
use crate::manifest::{Kind, Node, NodeId, Overrides, Subject};
use crate::resolve::Doubt;
use crate::sql::{Column, Columns, Relation, RelationKind, Syntax};

/// Answers what the templates of one node ask.
pub(super) struct NodeHost {
    pub compiler: Arc<Compiler>,
    pub id: NodeId,
    pub session: Arc<Session>,
    pub mocks: Option<Mocks>,
    /// What `results` is made of, once it is asked for.
    pub run_nodes: OnceLock<Vec<Arc<RunNode>>>,
    state: Mutex<HostState>,
}

/// What a unit test puts in place of the real things.
pub(super) struct Mocks {
    /// The work table of each input. `this` goes by the model's own id.
    pub tables: Vec<(NodeId, String)>,
    pub overrides: Overrides,
}

impl Mocks {
    fn table_of(&self, id: NodeId) -> Option<&String> {
        let (_, table) = self.tables.iter().find(|(input, _)| *input == id)?;
        Some(table)
    }
}

#[derive(Default)]
pub(super) struct HostState {
    /// The nodes that the render named through a CTE.
    pub cte_inputs: Vec<NodeId>,
    /// The render only asks which node a call names, so that need not be a parent.
    pub names_any_node: bool,
    /// The model's columns, once a render has shown them.
    pub own_columns: Option<Columns>,
    /// Why the query may give other columns than those.
    pub doubt: Option<Doubt>,
    /// The templates now being rendered run after the relation is built.
    pub after_build: bool,
    /// The template now being rendered is the query, which `--empty` and `--sample` apply to.
    pub renders_query: bool,
    /// Inputs are cut to the batch's window.
    pub windowed: bool,
    /// The render asked whether its own relation exists, and was given each answer in turn.
    pub guessed_existence: bool,
    /// The SQL depends on whether the relation exists, and the catalog is another target's. So the
    /// render takes it not to exist, and the script checks that.
    pub assumes_first_build: bool,
    /// The node's query, once it is rendered and the hooks come next.
    pub query: Option<Branches>,
    pub branching: Branching,
    /// What each branch of an `on-run-start` hook has added to `graph`. `None` for one that never read it.
    pub added_to_graph: Vec<Option<Map>>,
    pub trace: Trace,
}

/// Whether a hook is rendered for each kind of run, for the sake of `sql` or `model.batch`.
///
/// A macro looks up many names that it never uses. So such a value is first offered as an error,
/// and the hook gets its branches only if it then fails.
#[derive(Default, Clone, Copy, PartialEq)]
pub(super) enum Branching {
    #[default]
    Unasked,
    /// The hook has looked up such a value, and was given the error.
    Withheld,
    /// The hook is being rendered again, with a branch for each kind of run.
    Allowed,
}

impl NodeHost {
    pub fn new(
        compiler: &Arc<Compiler>,
        id: NodeId,
        session: &Arc<Session>,
        mocks: Option<Mocks>,
    ) -> Arc<Self> {
        Arc::new(Self {
            compiler: compiler.clone(),
            id,
            session: session.clone(),
            mocks,
            run_nodes: OnceLock::new(),
            state: Mutex::default(),
        })
    }

    pub fn node(&self) -> &Node {
        &self.compiler.manifest[self.id]
    }

    pub fn dialect(&self) -> &'static dyn Dialect {
        self.compiler.manifest.dialect
    }

    pub fn syntax(&self) -> &'static Syntax {
        self.dialect().syntax()
    }

    pub fn state(&self) -> MutexGuard<'_, HostState> {
        locked(&self.state)
    }

    pub fn is_selected(&self) -> bool {
        self.compiler.selected[self.id.0]
    }

    /// Whether the node's config, or anything rendered so far, depends on the compile's clock.
    pub fn reads_clock(&self) -> bool {
        self.node().reads_clock || self.session.reads_clock()
    }

    /// Whether `is_incremental()` can be true. In a unit test the mocks decide that.
    pub fn may_run_incrementally(&self) -> bool {
        self.mocks.is_none() && self.node().spec.may_run_incrementally()
    }

    /// Whether the render sees only the current batch's rows of an input.
    pub fn is_windowed(&self, input: NodeId) -> bool {
        self.state().windowed && self.compiler.manifest[input].spec.event_time.is_some()
    }

    pub fn render(self: &Arc<Self>, mode: Mode) -> Render {
        let engine = &self.compiler.manifest.engine;
        let mut render = engine.with(self.clone(), &self.node().package, mode);
        let Some(mocks) = &self.mocks else {
            return render;
        };

        // A macro that a unit test overrides can be called with or without the `dbt.` prefix.
        for (name, value) in mocks.overrides.macros() {
            let name = name.to_string();
            let bare = name.trim_start_matches("dbt.");
            let mock = function(move |_, _| Ok(value.clone()));
            render = render
                .given(bare, mock.clone())
                .given(&format!("dbt.{bare}"), mock);
        }
        render
    }

    pub fn relation_value(&self, id: NodeId) -> RelationValue {
        let node = &self.compiler.manifest[id];
        let value = if id == self.id {
            node.relation_value(self.dialect())
        } else {
            RelationValue::new(node.read_relation().clone(), self.dialect().facts())
        };
        match self.mocks.as_ref().and_then(|mocks| mocks.table_of(id)) {
            Some(table) => value.printed_as(table.clone()),
            None => value,
        }
    }

    /// What `ref`, `source` or `function` gives.
    pub fn relation_of(&self, subject: &Subject) -> Outcome {
        let manifest = &self.compiler.manifest;
        let id = manifest.resolve(subject, &self.node().package)?;
        let input = &manifest[id];

        if let Some(assumption) = input.assumption_of_ref()? {
            self.compiler.want(&input.relation);
            self.session.assume(assumption);
        }

        // A unit test calls the real function.
        if input.kind() == Kind::Function {
            self.check_is_ordered_after(id)?;
            return Ok(self.relation_value(id).of_kind("function").into());
        }

        if let Some(mocks) = &self.mocks
            && mocks.table_of(id).is_none()
        {
            let label = input.label();
            return Err(fail(format!(
                "the unit test gives no rows for `{label}`: add it under `given`"
            )));
        }
        self.check_is_ordered_after(id)?;

        let mut value = self.relation_value(id);
        if self.mocks.is_some() {
            return Ok(value.into());
        }
        // A source has no script of its own, so its config stops those that read it.
        if input.kind() == Kind::Source {
            input.check_features(self.dialect())?;
            input.config_faults.check_script()?;
            if let Some(location) = &input.spec.external_location {
                value = value.printed_as(location.clone());
            }
        }

        Ok(self.through_cte(id, value).into())
    }

    /// Has the value print as the name of a CTE, if the query reads the input through one.
    fn through_cte(&self, id: NodeId, mut value: RelationValue) -> RelationValue {
        let is_ephemeral = self.compiler.manifest[id].is_ephemeral();
        if id == self.id || !(is_ephemeral || self.is_windowed(id) || self.is_cut(id)) {
            return value;
        }

        self.state().cte_inputs.push(id);
        if is_ephemeral {
            let name = self.cte_name(id, Cte::Ephemeral);
            value = value.printed_as(name).of_kind("cte");
        }
        if self.is_windowed(id) {
            // Being a CTE, a windowed input can take an alias.
            value = value.cut_to(self.cte_name(id, Cte::Window));
        } else if self.is_cut(id) {
            value = value.cut_to(self.cte_name(id, Cte::Cut));
        }
        value
    }

    /// A `ref` that discovery did not see is not in the graph, so its model might be built too late.
    fn check_is_ordered_after(&self, id: NodeId) -> Result<()> {
        let node = self.node();
        let input = &self.compiler.manifest[id];
        let needs_no_order =
            id == self.id || node.kind() == Kind::Operation || input.kind() == Kind::Source;
        if needs_no_order || node.parents.contains(&id) || self.state().names_any_node {
            return Ok(());
        }

        let message = format!(
            "`{}` refers to `{}` only while `execute` is true, so it cannot be ordered",
            node.label(),
            input.label()
        );
        let call = match input.kind() {
            Kind::Function => "function",
            _ => "ref",
        };
        let help = format!(
            "add the line `-- depends_on: {{{{ {call}('{}') }}}}`",
            input.name
        );
        Err(Diagnostic::error(message).help(help))
    }
}

impl Host for NodeHost {
    fn value(&self, name: &str) -> Option<Value> {
        self.context_value(name)
    }

    fn reference(&self, call: RefCall) -> Outcome {
        self.relation_of(&Subject::Ref(call))
    }

    fn source(&self, source: &str, table: &str) -> Outcome {
        self.relation_of(&Subject::Source(source.into(), table.into()))
    }

    fn function(&self, call: RefCall) -> Outcome {
        self.relation_of(&Subject::Function(call))
    }

    fn doc(&self, package: Option<&str>, name: &str) -> Outcome {
        Ok(self
            .compiler
            .manifest
            .doc(package, name, &self.node().package)?
            .into())
    }

    fn setting(&self, name: &str) -> Option<Value> {
        self.node().config_member(name)
    }

    fn replacement(&self, section: &str, name: &str) -> Option<Value> {
        self.mocks.as_ref()?.overrides.get(section, name)
    }

    fn is_incremental(&self) -> Outcome<bool> {
        Ok(self.may_run_incrementally() && self.session.decide(Question::Stored))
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

    fn fetched_type(
        &self,
        relation: &Relation,
        column: &str,
        member: TypeMember,
    ) -> Option<String> {
        self.fetch_type(relation, column, member)
    }

    fn kind_of(&self, relation: &Relation) -> Outcome<Option<RelationKind>> {
        Ok(self.look_up_kind(relation)?)
    }

    fn query(&self, sql: &str) -> Outcome {
        let sql = &self.with_cut_inputs(sql)?;
        if self.names_cte(sql) {
            return Err(fail(
                "a query cannot read an ephemeral model or a microbatch's window, \
                 which exist only inside the model",
            ));
        }
        let native = self.dialect().with_native_casts(sql);
        let sql = native.map_err(|fault| fail(fault.message))?;
        self.look_up_result(&sql)
    }

    fn clock(&self) -> Outcome<Timestamp> {
        Ok(self.session.clock())
    }

    fn watch(&self, how: Use, value: &Value) -> Value {
        self.session.watch(how, value)
    }

    fn watch_operand(&self, how: Use, value: &Value) -> Value {
        self.session.watch_operand(how, value)
    }

    fn interpreter(&self) -> Value {
        self.session.interpreter()
    }

    fn is_void(&self) -> bool {
        self.session.is_void()
    }

    fn report(&self, message: Diagnostic) {
        // delsert's own warnings about a query are not events of dbt's.
        if message.level == Level::Info || message.event == Some("JinjaLogWarning") {
            self.say(&message);
        } else {
            self.print(message);
        }
    }
}
