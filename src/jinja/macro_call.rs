//! Calling a macro: importing it into the render, binding its arguments as Python does, and `return`.

use std::sync::Arc;

use minijinja::value::{Kwargs, Object, ObjectRepr, Tuple};
use minijinja::{Environment, Error, ErrorKind, State, Value};
use rustc_hash::FxHashMap;

use super::context::Context;
use super::python::own;
use super::{Args, Macro, Map, Outcome, fail, function, none};
use crate::limits;

/// The macros that one render has imported.
#[derive(Default)]
struct Imports {
    importer: Option<Value>,
    latest: Value,
    by_id: FxHashMap<usize, Value>,
    depth: usize,
}

/// Stands for an argument that takes its default.
#[derive(Debug)]
struct Absent;

impl Object for Absent {}

/// `return` unwinds as an error that carries the value.
#[derive(Debug)]
pub(super) struct Returned(pub Value);

impl std::fmt::Display for Returned {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("return")
    }
}

impl std::error::Error for Returned {}

impl Returned {
    pub fn value_of(error: &Error) -> Option<Value> {
        Some(
            std::error::Error::source(error)?
                .downcast_ref::<Self>()?
                .0
                .clone(),
        )
    }
}

pub(super) fn install(environment: &mut Environment) {
    environment.add_test("__absent", |value: &Value| {
        value.downcast_object_ref::<Absent>().is_some()
    });
    environment.add_filter("__keep", |state: &mut State, value: Value| {
        let imports = state.get_or_insert_extension_with(Imports::default);
        if imports.importer.is_none() {
            imports.importer = Some(value)
        } else {
            imports.latest = value
        }
        ""
    });
    let unwind = |_: &mut State, args: Args| {
        let error = Error::new(
            ErrorKind::InvalidOperation,
            "`return` works only inside a macro",
        );
        Err(error.with_source(Returned(args.get(0, "data").unwrap_or_else(none))))
    };
    environment.add_global("return", function(unwind));
}

fn imports<'s>(state: &'s mut State) -> &'s mut Imports {
    state.get_or_insert_extension_with(Imports::default)
}

impl Macro {
    fn imported(&self, state: &mut State) -> Outcome {
        if let Some(found) = imports(state).by_id.get(&self.id) {
            return Ok(found.clone());
        }
        imports(state)
            .importer
            .clone()
            .unwrap_or_default()
            .call(state, &[Value::from(self.id.to_string())])?;
        let imports = imports(state);
        imports.by_id.insert(self.id, imports.latest.clone());
        Ok(std::mem::take(&mut imports.latest))
    }

    fn bind(&self, state: &State, args: Args) -> Outcome<Vec<Value>> {
        let signature = &self.template.rewritten(false)?.signature;
        let mut named: Map = args.all_named().into_iter().collect();
        let mut take = |name: &str| {
            if named.is_empty() {
                None
            } else {
                named.shift_remove(&Value::from(name))
            }
        };
        let caller = take("caller");
        let mut bound = Vec::with_capacity(signature.parameters.len() + 3);
        for (position, (name, has_default)) in signature.parameters.iter().enumerate() {
            bound.push(
                match args
                    .positional
                    .get(position)
                    .cloned()
                    .or_else(|| take(name))
                {
                    Some(value) => own(state, value)?,
                    None if *has_default => Value::from_object(Absent),
                    None => Value::UNDEFINED,
                },
            );
        }
        let extra = args
            .positional
            .get(signature.parameters.len()..)
            .unwrap_or_default();
        if signature.varargs {
            bound.push(own(state, Tuple::from(extra.to_vec()).into())?);
        } else if !extra.is_empty() {
            return Err(fail(format!(
                "the macro `{}` takes at most {} arguments",
                self.name,
                signature.parameters.len()
            )));
        }
        if signature.kwargs {
            bound.push(own(state, Value::from_object(named))?);
        } else if let Some(name) = named.keys().next() {
            let error = crate::diagnostic::Diagnostic::error(format!(
                "the macro `{}` has no argument `{name}`",
                self.name
            ));
            return Err(error
                .suggest(
                    &name.to_string(),
                    signature.parameters.iter().map(|(name, _)| name),
                )
                .into());
        }
        bound.extend(
            caller
                .filter(|_| signature.caller)
                .map(|caller| Kwargs::from_iter([("caller", caller)]).into()),
        );
        Ok(bound)
    }

    pub(super) fn invoke(&self, state: &mut State, args: Args) -> Outcome {
        let bound = self.bind(state, args)?;
        if imports(state).depth >= limits::MACRO_DEPTH {
            return Err(fail(format!(
                "macro calls nest more than {} deep",
                limits::MACRO_DEPTH
            )));
        }
        imports(state).depth += 1;
        let result = self
            .imported(state)
            .and_then(|body| body.call(state, &bound));
        imports(state).depth -= 1;
        let error = match result {
            Ok(text) => return Ok(text),
            Err(error) => error,
        };
        match Returned::value_of(&error) {
            // A `return` in the body of a `call` ends the called macro, whose result is then written as it is.
            Some(value)
                if value.as_str().is_none()
                    && error.name().and_then(|id| id.parse().ok()) != Some(self.id) =>
            {
                Err(fail("a `return` inside a `call` block can give only text"))
            }
            Some(value) => Ok(value),
            // minijinja stamps the call site on the new error, which gives the chain of calls.
            None => Err(Error::from(error.kind()).with_source(error)),
        }
    }
}

impl Object for Macro {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        self.invoke(state, Args::new(args))
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "<macro {}>", self.name)
    }
}

/// One of dbt's macros that dispatches, such as `dbt.dateadd`. The project may name its own version's parameters freely.
#[derive(Debug)]
pub(super) struct Dispatched(pub Arc<Macro>);

impl Object for Dispatched {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        let (context, args) = (Context::of(state)?, Args::new(args));
        let name = self.0.name.split_once("__").map_or("", |(_, name)| name);
        let chosen = context
            .library()
            .dispatch(name, Some(super::BUILT_IN), "")
            .unwrap_or(&self.0);
        if chosen.is_built_in() {
            return self.0.invoke(state, args);
        }
        let parameters = &self.0.template.rewritten(false)?.signature.parameters;
        let taken = &chosen.template.rewritten(false)?.signature.parameters;
        let values = parameters
            .iter()
            .enumerate()
            .take(taken.len())
            .map(|(at, (name, _))| args.get(at, name).unwrap_or_else(none));
        chosen.invoke(state, Args::new(&values.collect::<Vec<_>>()))
    }
}
