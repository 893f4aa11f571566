//! Calling a macro: importing it into the render, binding its arguments, and `return`.

use std::cmp::Ordering;
use std::error::Error as _;
use std::fmt;
use std::sync::Arc;

use minijinja::value::{DynObject, Kwargs, Object, ObjectRepr, Tuple};
use minijinja::{Environment, Error, State, Value};
use rustc_hash::FxHashMap;

use super::context::Context;
use super::python::own;
use super::rewrite::{Signature, Watching};
use super::{Args, BUILT_IN, Macro, Map, Mode, Outcome, fail, function, none};
use crate::diagnostic::Diagnostic;
use crate::limits;

/// The macros that one render has imported.
#[derive(Default)]
struct Imports {
    /// The macro that imports the others. Every rewritten template starts by handing it over.
    importer: Option<Value>,
    /// The macro that the importer has just handed over.
    latest: Value,
    by_id: FxHashMap<usize, Value>,
    /// How many calls are under way, one inside the other.
    depth: usize,
}

/// Stands for an argument that takes its default.
#[derive(Debug)]
struct Absent;

impl Object for Absent {}

/// minijinja has no `return`, so ours is an error that carries the value out to the call.
#[derive(Debug)]
pub(super) struct Returned(pub Value);

impl fmt::Display for Returned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("return")
    }
}

impl std::error::Error for Returned {}

impl Returned {
    pub fn value_of(error: &Error) -> Option<Value> {
        let Self(value) = error.source()?.downcast_ref()?;
        Some(value.clone())
    }
}

pub(super) fn install(environment: &mut Environment) {
    environment.add_test("__absent", is_absent);
    environment.add_filter("__keep", keep);
    environment.add_global("return", function(unwind));
}

fn is_absent(value: &Value) -> bool {
    value.downcast_object_ref::<Absent>().is_some()
}

/// The filter through which a template hands a macro to Rust. The first one is the importer.
fn keep(state: &mut State, handed: Value) -> &'static str {
    let imports = imports(state);
    if imports.importer.is_none() {
        imports.importer = Some(handed);
    } else {
        imports.latest = handed;
    }
    ""
}

/// dbt's `return`. Its message is seen only if no call catches it.
fn unwind(_: &mut State, args: Args) -> Outcome {
    let value = args.get(0, "data").unwrap_or_else(none);
    Err(fail("`return` works only inside a macro").with_source(Returned(value)))
}

fn imports<'s>(state: &'s mut State) -> &'s mut Imports {
    state.get_or_insert_extension_with(Imports::default)
}

/// Tells the host of a call that the template makes itself, and not through another macro.
pub(super) fn note_call(state: &mut State, package: &str, name: &str) {
    if imports(state).depth == 0
        && let Ok(context) = Context::of(state)
        && context.mode == Mode::Discover
    {
        context.host.macro_called(&Macro::id_of(package, name));
    }
}

/// Removes an argument from those given by name. Most calls have none, and build no key.
fn take_named(named: &mut Map, name: &str) -> Option<Value> {
    if named.is_empty() {
        return None;
    }
    named.shift_remove(&Value::from(name))
}

impl Macro {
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

        result.or_else(|error| self.catch_return(error))
    }

    fn catch_return(&self, error: Error) -> Outcome {
        let Some(value) = Returned::value_of(&error) else {
            // minijinja stamps the call site on the new error, which gives the chain of calls.
            return Err(Error::from(error.kind()).with_source(error));
        };

        // A `return` in the body of a `call` block ends the called macro. Jinja2 then writes the
        // result as it is, which it can do only with text.
        let is_own_return = || error.name().and_then(|id| id.parse().ok()) == Some(self.id);
        if value.as_str().is_none() && !is_own_return() {
            return Err(fail("a `return` inside a `call` block can give only text"));
        }
        Ok(value)
    }

    /// This macro as a value that the current render can call.
    fn imported(&self, state: &mut State) -> Outcome {
        if let Some(found) = imports(state).by_id.get(&self.id) {
            return Ok(found.clone());
        }

        let importer = imports(state).importer.clone().unwrap_or_default();
        importer.call(state, &[Value::from(self.id.to_string())])?;

        let imports = imports(state);
        let body = std::mem::take(&mut imports.latest);
        imports.by_id.insert(self.id, body.clone());
        Ok(body)
    }

    fn signature(&self) -> Outcome<&Signature> {
        Ok(&self.template.rewritten(Watching::Off)?.signature)
    }

    /// A value for each parameter of one of dbt's own macros: the argument, or else the default.
    fn arguments_in_order(&self, args: Args) -> Outcome<Vec<Value>> {
        let signature = self.signature()?;
        let names: Vec<&str> = signature.names().collect();
        args.only(self.dispatched_name(), &names)?;

        let mut values = vec![];
        for (position, parameter) in signature.parameters.iter().enumerate() {
            values.push(
                match (args.get(position, &parameter.name), &parameter.default) {
                    (Some(given), _) => given,
                    // The defaults of these macros are all literals, and so need no context.
                    (None, Some(default)) => {
                        let literal = &self.template.source()[default.clone()];
                        Environment::empty().compile_expression(literal)?.eval(())?
                    }
                    (None, None) => none(),
                },
            );
        }
        Ok(values)
    }

    /// Matches arguments to parameters as Jinja2 does, and gives one value for each parameter of
    /// the rewritten macro.
    fn bind(&self, state: &State, args: Args) -> Outcome<Vec<Value>> {
        let signature = self.signature()?;
        let count = signature.parameters.len();
        let mut named: Map = args.all_named().into_iter().collect();
        let caller = take_named(&mut named, "caller");
        if caller.is_some() && !signature.caller && !signature.kwargs {
            return Err(fail(format!(
                "the macro `{}` never calls `caller`, so it takes no `call` block",
                self.name
            )));
        }

        let mut bound = Vec::with_capacity(count + 3);
        for (position, parameter) in signature.parameters.iter().enumerate() {
            let given = match args.positional.get(position) {
                Some(value) => Some(value.clone()),
                None => take_named(&mut named, &parameter.name),
            };
            bound.push(match given {
                Some(value) => own(state, value)?,
                None if parameter.default.is_some() => Value::from_object(Absent),
                None => Value::UNDEFINED,
            });
        }

        let extra = args.positional.get(count..).unwrap_or_default();
        if signature.varargs {
            bound.push(own(state, Tuple::from(extra.to_vec()).into())?);
        } else if !extra.is_empty() {
            return Err(fail(format!(
                "the macro `{}` takes at most {count} arguments",
                self.name
            )));
        }

        if signature.kwargs {
            bound.push(own(state, Value::from_object(named))?);
        } else if let Some(name) = named.keys().next() {
            let message = format!("the macro `{}` has no argument `{name}`", self.name);
            let error = Diagnostic::error(message).suggest(&name.to_string(), signature.names());
            return Err(error.into());
        }

        if signature.caller
            && let Some(caller) = caller
        {
            bound.push(Kwargs::from_iter([("caller", caller)]).into());
        }
        Ok(bound)
    }
}

impl Object for Macro {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        note_call(state, &self.package, &self.name);
        self.invoke(state, Args::new(args))
    }

    /// A macro equals itself alone, however a template came by it.
    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        let other = other.downcast_ref::<Self>()?;
        Some(Arc::as_ptr(self).cmp(&std::ptr::from_ref(other)))
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "<macro {}>", self.name)
    }
}

/// One of dbt's macros that dispatches, such as `dbt.dateadd`. It holds the built-in version.
#[derive(Debug)]
pub(super) struct Dispatched(pub Arc<Macro>);

impl Object for Dispatched {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        let context = Context::of(state)?;
        let args = Args::new(args);
        let built_in = &self.0;

        let name = built_in.dispatched_name();
        note_call(state, BUILT_IN, name);
        let chosen = context
            .library()
            .dispatch(name, Some(BUILT_IN), "")
            .unwrap_or(built_in);
        if chosen.is_built_in() {
            return built_in.invoke(state, args);
        }

        // The project may name the parameters of its version freely, so they go by position.
        let mut values = built_in.arguments_in_order(args)?;
        let signature = chosen.signature()?;
        if !signature.varargs {
            values.truncate(signature.parameters.len());
        }
        chosen.invoke(state, Args::new(&values))
    }
}

#[cfg(test)]
mod tests {
    use crate::jinja::Mode;
    use crate::jinja::tests::render;

    const OWN_LISTAGG: &str =
        "{% macro default__listagg(a, b, c, d) %}{{ [a, b, c, d] }}{% endmacro %}";

    #[test]
    fn a_projects_version_of_a_macro_gets_dbts_defaults() {
        let text = render(
            OWN_LISTAGG,
            "{{ dbt.listagg('x', limit_num=2) }}",
            Mode::Execute,
        );
        assert_eq!(text.unwrap(), r#"['x', "','", None, 2]"#);
    }

    #[test]
    fn a_projects_version_may_take_its_arguments_as_varargs() {
        let own = "{% macro default__cast(a) %}{{ a }} {{ varargs }}{% endmacro %}";
        let text = render(own, "{{ dbt.cast('x', 'int') }}", Mode::Execute);
        assert_eq!(text.unwrap(), "x ('int',)");
    }

    #[test]
    fn a_misspelt_argument_does_not_vanish_on_its_way_to_a_projects_version() {
        let error = render(
            OWN_LISTAGG,
            "{{ dbt.listagg('x', limit=2) }}",
            Mode::Execute,
        );
        assert_eq!(
            error.unwrap_err().message,
            "`listagg` has no argument `limit`"
        );
    }
}
