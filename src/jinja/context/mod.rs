//! The names that a dbt template sees.

mod adapter;
mod built_in;
mod column;
mod config;
mod conversions;
mod functions;
mod members;
mod methods;
mod package;
mod rare;
mod relation;
mod relation_class;
mod watch;

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use minijinja::value::Object;
use minijinja::{ErrorKind, State, Value};

pub(super) use built_in::AdapterMacros;
pub use column::is_column;
pub use functions::report;
pub use members::{bound_method, is_among, lacking, lacks, partial_dict};
use package::Package;
pub use relation::RelationValue;
use watch::inspect_arguments;
pub(super) use watch::{inspecting, install};

use super::args::with_attributes;
use super::macro_call::Returned;
use super::rewrite::{Form, Rewritten};
use super::{Args, Engine, Host, Library, Map, Mode, Outcome, Use, fail, python, record, trace};
use crate::dialect::Facts;
use crate::limits;
use crate::sql::Syntax;

/// The steps that compiling a nested template is charged, besides one for each eight bytes.
const COMPILE_STEPS: u64 = 100;

/// The object in which minijinja looks up every name that a template has not set itself. Nothing is
/// built before it is asked for, so a render costs the same however many macros there are.
#[derive(Clone)]
pub(super) struct Context {
    pub engine: Engine,
    pub host: Arc<dyn Host>,
    pub package: Arc<str>,
    pub mode: Mode,
    /// Names that hide all others. The last entry for a name wins.
    pub locals: Vec<(String, Value)>,
    /// What `store_result` has stored.
    results: Arc<Mutex<Map>>,
    pub changes: Arc<Changes>,
    /// How many variables are being rendered, one inside the other.
    nesting: usize,
}

/// The dicts that a render may change, and that no other render sees.
#[derive(Default)]
pub(super) struct Changes {
    pub graph: OnceLock<Option<Value>>,
    /// `invocation_args_dict`
    arguments: OnceLock<Value>,
    /// The names that `context.update` has added.
    names: OnceLock<Value>,
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("<context>")
    }
}

impl Context {
    pub fn new(engine: Engine, host: Arc<dyn Host>, package: &str, mode: Mode) -> Self {
        Self {
            engine,
            host,
            package: package.into(),
            mode,
            locals: vec![],
            results: Arc::default(),
            changes: Arc::default(),
            nesting: 0,
        }
    }

    /// The context of the render that is under way.
    pub fn of(state: &State) -> Outcome<Arc<Self>> {
        state
            .lookup("__context")
            .and_then(|value| value.downcast_object())
            .ok_or_else(|| fail("there is no context here"))
    }

    pub fn library(&self) -> &Library {
        &self.engine.globals().library
    }

    fn facts(&self) -> Outcome<&'static Facts> {
        let facts = self.engine.globals().facts;
        facts.ok_or_else(|| fail("the engine is not known yet"))
    }

    fn syntax(&self) -> Outcome<&'static Syntax> {
        Ok(&self.facts()?.syntax)
    }

    fn executes(&self) -> bool {
        self.mode == Mode::Execute || self.mode.watches()
    }

    /// Shows the host a use of a value, if it is watching, and gives the value to go on with.
    pub fn watch(state: &State, how: Use, value: &Value) -> Value {
        match Self::of(state) {
            Ok(context) if context.mode.watches() => context.host.watch(how, value),
            _ => value.clone(),
        }
    }

    /// Whether this render lacks values that a later one will have.
    pub fn is_tentative(state: &State) -> bool {
        Self::of(state)
            .is_ok_and(|context| context.mode == Mode::Discover || context.host.is_void())
    }

    /// Fails for an undefined value, unless a later render may have it.
    pub fn refuse_undefined(state: &State, value: &Value) -> Outcome<()> {
        if value.is_undefined() && !Self::is_tentative(state) {
            return Err(ErrorKind::UndefinedError.into());
        }
        Ok(())
    }

    /// Whether a value may have the wrong type only because this render does not know it yet. The
    /// render then goes on, so that it finds the references and queries further down. If the type
    /// is really wrong, the later render raises the error.
    pub fn is_unknown_yet(state: &State, value: &Value) -> bool {
        let is_absent = value.is_none() || value.is_undefined();
        Self::of(state).is_ok_and(|context| {
            (context.mode == Mode::Discover && is_absent) || context.host.is_void()
        })
    }

    /// Renders text that a template came by, such as a variable's value.
    fn render_nested(&self, state: &State, source: &str) -> Outcome {
        if self.nesting >= limits::MACRO_DEPTH {
            return Err(fail(format!(
                "variables refer to each other more than {} deep",
                limits::MACRO_DEPTH
            )));
        }

        let rewritten = Rewritten::new(source, Form::Text, self.mode.watching())?;
        // The inner error's place is in text that is in no file, so only its cause goes on.
        self.run_nested(state, source, &rewritten).or_else(|error| {
            Returned::value_of(&error).ok_or_else(|| trace::cause(&error, self.library()).into())
        })
    }

    fn run_nested(&self, state: &State, source: &str, rewritten: &Rewritten) -> Outcome {
        let nested = Self {
            nesting: self.nesting + 1,
            ..self.clone()
        };
        let template = state.env().template_from_named_str("", &rewritten.text)?;
        let captured = template.render_captured(Value::from_object(nested))?;

        // The outer render pays for the work, so that nesting is no way round the limit on steps.
        let steps = captured.state().fuel_levels().map_or(0, |(used, _)| used);
        state.consume_fuel(steps + COMPILE_STEPS + source.len() as u64 / 8)?;
        Ok(captured.into_output().into())
    }

    /// While dbt parses a generic test, the macros of the test's package go by their bare names.
    fn beside_callee(&self, name: &str) -> Option<Value> {
        if self.mode != Mode::Discover {
            return None;
        }
        let callee = self.local("__callee")?.downcast_object::<super::Macro>()?;
        let found = self.library().get(&callee.package, name)?;
        Some(Value::from_dyn_object(found.clone()))
    }

    /// Packages keep caches in `graph` and change its nodes, so each render gets a copy.
    fn graph(&self) -> Option<Value> {
        let copy = || self.host.value("graph").map(python::lazy_copy);
        self.changes.graph.get_or_init(copy).clone()
    }

    /// The value of a name that `context.update` has added.
    fn added_name(&self, name: &str) -> Option<Value> {
        let names = self.changes.names.get()?;
        names.as_object()?.get_value_by_str(name)
    }

    /// `context.update`. A name of dbt's or of a macro stays as it is, since in dbt the new value
    /// would reach only some of the code that reads it.
    fn add_names(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        for (key, _) in python::given_entries(state, Args::new(args))? {
            let name = key.to_string();
            if self.added_name(&name).is_none() && self.get_value_by_str(&name).is_some() {
                return Err(fail(format!(
                    "`context.update` can add a name, but cannot replace `{name}`"
                )));
            }
        }
        let names = self.changes.names.get_or_init(|| python::dict(Map::new()));
        names.call_method(state, "update", args)
    }

    /// One of the names that dbt gives a template, other than its macros.
    fn name_of_dbt(self: &Arc<Self>, name: &str) -> Option<Value> {
        let globals = self.engine.globals();
        match name {
            "execute" => Some(self.executes().into()),
            "target" => Some(globals.target.clone()),
            "flags" => Some(globals.invocation.flags.clone()),
            "graph" => self.graph(),
            "project_name" => Some(self.library().root().into()),
            "adapter" => Some(Value::from_object(adapter::Adapter(self.clone()))),
            "builtins" => Some(Value::from_object(Builtins(self.clone()))),
            "invocation_args_dict" => {
                let copy = || python::lazy_copy(globals.invocation.arguments.clone());
                Some(self.changes.arguments.get_or_init(copy).clone())
            }
            "dbt_metadata_envs" => Some(globals.invocation.metadata.clone()),
            "thread_id" => self.host.value(name).or_else(|| Some("MainThread".into())),
            // These are globals of the environment, where minijinja looks next.
            _ if name.starts_with("__") || name == "return" => None,
            _ => match functions::get(name).or_else(|| self.host.value(name)) {
                None if self.mode != Mode::Setting => rare::get(name),
                found => found,
            },
        }
    }

    fn local(&self, name: &str) -> Option<Value> {
        self.locals
            .iter()
            .rfind(|(local, _)| local == name)
            .map(|(_, value)| value.clone())
    }
}

impl Object for Context {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<Value> {
        if name == "__context" || name == "context" {
            return Some(Value::from_dyn_object(self.clone()));
        }
        if let Some(local) = self.local(name) {
            return Some(local);
        }

        // The project's macros and packages hide dbt's own names.
        let library = self.library();
        if self.mode != Mode::Setting {
            if let Some(found) = library.of_project(&self.package, name) {
                return Some(Value::from_dyn_object(found.clone()));
            }
            if library.has_package(name) || library.names_substitutes(name) {
                return Some(Value::from_object(Package::new(self.clone(), name)));
            }
        }

        self.name_of_dbt(name)
            .or_else(|| self.beside_callee(name))
            .or_else(|| self.macro_of_dbt(name))
            .or_else(|| self.added_name(name))
    }

    fn call_method(self: &Arc<Self>, state: &mut State, name: &str, args: &[Value]) -> Outcome {
        if name == "update" {
            return self.add_names(state, args);
        }
        match self.get_value_by_str(name) {
            Some(found) => found.call(state, args),
            None => Err(ErrorKind::UnknownMethod.into()),
        }
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }
}

/// `builtins`: dbt's own names, even where a macro hides them.
#[derive(Debug)]
struct Builtins(Arc<Context>);

impl Object for Builtins {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        let found = self.0.name_of_dbt(name)?;
        if !matches!(name, "ref" | "source") {
            return Some(found);
        }
        let config = self.0.engine.globals().config.clone();
        Some(with_attributes(found, record([("config", config)])))
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }
}

/// Whether a mapping prints as text, as a relation does, and not as its entries.
pub(super) fn prints_itself(value: &Value) -> bool {
    value.downcast_object_ref::<RelationValue>().is_some()
}
