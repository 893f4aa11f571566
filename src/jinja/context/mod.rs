//! The names that a dbt template sees.

mod adapter;
mod column;
mod functions;
mod relation;

use std::sync::{Arc, Mutex};

use minijinja::value::{Object, ObjectRepr, Rest};
use minijinja::{Environment, State, Value};

pub use column::column_value;
pub use relation::RelationValue;

use super::macro_call::{Dispatched, Returned};
use super::{
    Args, BUILT_IN, Engine, Fields, Host, Library, Map, Mode, Outcome, Use, fail, function, python,
    rewrite,
};
use crate::diagnostic::{Diagnostic, locked};
use crate::limits;
use crate::sql::Syntax;

#[derive(Clone)]
pub(super) struct Context {
    pub engine: Engine,
    pub host: Arc<dyn Host>,
    pub package: Arc<str>,
    pub mode: Mode,
    pub locals: Vec<(String, Value)>,
    /// What `store_result` has stored, and under `None` this render's copy of `graph`.
    results: Arc<Mutex<Map>>,
    /// How many variables are being rendered, one inside the other.
    nesting: usize,
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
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
            nesting: 0,
        }
    }

    pub fn of(state: &State) -> Outcome<Arc<Self>> {
        state
            .lookup("__context")
            .and_then(|value| value.downcast_object())
            .ok_or_else(|| fail("there is no context here"))
    }

    pub fn library(&self) -> &Library {
        &self.engine.globals().library
    }

    fn syntax(&self) -> Outcome<&'static Syntax> {
        self.engine
            .globals()
            .syntax
            .ok_or_else(|| fail("the engine is not known yet"))
    }

    fn executes(&self) -> bool {
        matches!(self.mode, Mode::Execute | Mode::Watch)
    }

    /// Shows the host a use of a value, if it is watching.
    pub fn watch(state: &State, how: Use, value: &Value) -> Value {
        match Self::of(state) {
            Ok(context) if context.mode == Mode::Watch => context.host.watch(how, value),
            _ => value.clone(),
        }
    }

    /// Whether this render lacks values that a later one will have.
    pub fn is_tentative(state: &State) -> bool {
        Self::of(state)
            .is_ok_and(|context| context.mode == Mode::Discover || context.host.is_void())
    }

    /// Whether a value of the wrong type may only stand for a missing one. The render then goes on, so that it finds
    /// the references and queries further down, and the later render raises the error if there is one.
    pub fn excuses(state: &State, value: &Value) -> bool {
        let is_absent = value.is_none() || value.is_undefined();
        Self::of(state).is_ok_and(|context| {
            context.mode == Mode::Discover && is_absent || context.host.is_void()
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
        let rewritten =
            rewrite::Rewritten::new(source, rewrite::Form::Text, self.mode == Mode::Watch)?;
        let nested = Value::from_object(Self {
            nesting: self.nesting + 1,
            ..self.clone()
        });
        let rendered = state
            .env()
            .template_from_named_str("", &rewritten.text)
            .and_then(|template| {
                let captured = template.render_captured(nested)?;
                // Compiling costs too.
                state.consume_fuel(
                    captured.state().fuel_levels().map_or(0, |(used, _)| used)
                        + 100
                        + source.len() as u64 / 8,
                )?;
                Ok(Value::from(captured.into_output()))
            });
        // The inner error's place is in text that is in no file, so only its cause goes on.
        rendered.or_else(|error| {
            Returned::value_of(&error)
                .ok_or_else(|| super::trace::cause(&error, self.library()).into())
        })
    }

    fn built_in(&self, name: &str) -> Option<Value> {
        let library = self.library();
        let plain = library
            .get(BUILT_IN, name)
            .map(|found| Value::from_dyn_object(found.clone()));
        plain.or_else(|| {
            library
                .implementation(BUILT_IN, name)
                .map(|found| Value::from_object(Dispatched(found.clone())))
        })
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
        let (globals, library) = (self.engine.globals(), self.library());
        if self.mode != Mode::Setting {
            if let Some(found) = library.of_project(&self.package, name) {
                return Some(Value::from_dyn_object(found.clone()));
            }
            if library.has_package(name) {
                return Some(Value::from_object(Package {
                    context: self.clone(),
                    name: name.into(),
                }));
            }
        }
        match name {
            "execute" => Some(self.executes().into()),
            "target" => Some(globals.target.clone()),
            "flags" => Some(globals.flags.clone()),
            // Some packages keep a cache in it.
            "graph" => {
                let graph = self.host.value(name)?;
                Some(
                    locked(&self.results)
                        .entry(().into())
                        .or_insert_with(|| python::dict(graph.entries().into_iter().collect()))
                        .clone(),
                )
            }
            "project_name" => Some(library.root().into()),
            _ if name.starts_with("__") || name == "return" => None,
            _ => functions::get(name)
                .or_else(|| self.host.value(name))
                .or_else(|| self.built_in(name)),
        }
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }
}

/// The macros of one package, as in `dbt_utils.star`.
#[derive(Debug)]
struct Package {
    context: Arc<Context>,
    name: String,
}

impl Object for Package {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let (context, name) = (&self.context, key.as_str()?);
        let replaced = if context.locals.is_empty() {
            None
        } else {
            context.local(&format!("{}.{name}", self.name))
        };
        replaced.or_else(|| match self.name.as_str() {
            BUILT_IN => context.built_in(name).or_else(|| functions::get(name)),
            package => Some(Value::from_dyn_object(
                context.library().get(package, name)?.clone(),
            )),
        })
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }

    fn call_method(self: &Arc<Self>, state: &mut State, name: &str, args: &[Value]) -> Outcome {
        match self.get_value(&name.into()) {
            Some(found) => found.call(state, args),
            None if name == "get" => Err(minijinja::ErrorKind::UnknownMethod.into()),
            None => {
                let error =
                    Diagnostic::error(format!("the package `{}` has no macro `{name}`", self.name));
                Err(error
                    .suggest(name, self.context.library().names_in(&self.name))
                    .into())
            }
        }
    }
}

/// An object that is only its methods, such as `adapter`.
#[derive(Debug)]
struct Methods(
    fn(&Context, &mut State, &str, Args) -> Outcome,
    &'static [&'static str],
);

impl Object for Methods {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let (body, name) = (
            self.0,
            *self.1.iter().find(|name| key.as_str() == Some(name))?,
        );
        Some(function(move |state, args| {
            body(&*Context::of(state)?, state, name, args)
        }))
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        self.0(&*Context::of(state)?, state, "", Args::new(args))
    }

    fn call_method(self: &Arc<Self>, state: &mut State, name: &str, args: &[Value]) -> Outcome {
        self.0(&*Context::of(state)?, state, name, Args::new(args))
    }
}

/// A function whose result depends on the content of its arguments.
pub(super) fn inspecting(
    body: impl Fn(&mut State, Args) -> Outcome + Send + Sync + 'static,
) -> Value {
    function(move |state, args| {
        let named = args.all_named().into_iter().map(|(_, value)| value);
        args.positional
            .iter()
            .cloned()
            .chain(named)
            .for_each(|value| drop(Context::watch(state, Use::Inspect, &value)));
        body(state, args)
    })
}

/// A mapping that prints as text, not as its entries.
pub(super) fn prints_itself(value: &Value) -> bool {
    value.downcast_object_ref::<RelationValue>().is_some()
}

pub(super) fn install(environment: &mut Environment) {
    let watch = |state: &mut State, value: &Value, how: &str, detail: Rest<Value>| {
        let detail = detail.first().cloned().unwrap_or_default();
        let how = match how {
            "inspect" => Use::Inspect,
            "condition" => Use::Condition,
            "filter" => Use::Filter(detail.as_str().unwrap_or_default()),
            "test" => Use::Test(detail.as_str().unwrap_or_default()),
            operator => Use::Compare {
                operator,
                constant: &detail,
            },
        };
        Context::watch(state, how, value)
    };
    environment.add_function("__watch", watch);
    environment.add_filter("__watch", watch);
}
