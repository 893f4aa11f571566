//! Values that behave as Python's do: mutable, with its methods, operators, printing and modules.

mod arithmetic;
mod containers;
pub mod datetime;
mod filters;
mod itertools;
mod printing;
mod re;
mod set;
mod strings;
mod timedelta;

use minijinja::value::{Tuple, ValueKind};
use minijinja::{Environment, State, UndefinedBehavior, Value};

pub use containers::{dict, own, pairs};
pub use printing::{from_json, json, repr, text};
pub use set::set;

use super::context::Context;
use super::{Args, Fields, Map, Outcome, Use, function, record};

pub(super) fn install(environment: &mut Environment) {
    environment.set_unknown_method_callback(method);
    environment.set_formatter(|output, _, value| match value.as_str() {
        Some(text) => Ok(output.write_str(text)?),
        None => Ok(output.write_str(&text(value)?)?),
    });
    environment.add_filter("__own", |state: &mut State, value: Value| own(state, value));
    environment.add_function("__add", arithmetic::add);
    environment.add_function("__subtract", arithmetic::subtract);
    environment.add_function("__modulo", arithmetic::modulo);
    filters::install(environment);

    let namespace =
        environment.globals().find(|(name, _)| *name == "namespace").map(|(_, stock)| stock).unwrap_or_default();
    let owned = |state: &State, args: Args| {
        let entries = args
            .positional
            .iter()
            .map(pairs)
            .collect::<Outcome<Vec<_>>>()?
            .into_iter()
            .flatten()
            .chain(args.all_named());
        entries.map(|(key, value)| Ok((key, own(state, value)?))).collect::<Outcome<Map>>().map(Value::from_object)
    };
    environment.add_global("namespace", function(move |state, args| namespace.call(state, &[owned(state, args)?])));
    environment.add_global("dict", function(move |state, args| owned(state, args)));
    environment.add_global("cycler", function(|_, args| minijinja_contrib::globals::cycler(args.positional.to_vec())));
    environment.add_function("joiner", minijinja_contrib::globals::joiner);
}

/// dbt's `modules`.
pub(super) fn modules() -> Value {
    record([
        ("datetime", datetime::module()),
        ("pytz", datetime::pytz()),
        ("re", re::module()),
        ("itertools", itertools::module()),
    ])
}

/// The value that text spells as a Python literal.
pub(super) fn literal(text: &str) -> Option<Value> {
    minijinja::machinery::parse_expr(text.trim()).ok()?.as_const()
}

pub fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
    Tuple::from(items.into_iter().collect::<Vec<_>>()).into()
}

/// The methods that a value's own type does not answer.
fn method(state: &mut State, value: &Value, name: &str, all: &[Value]) -> Outcome {
    let args = Args::new(all);
    let absent = value.is_undefined() || value.is_none();
    if absent && state.undefined_behavior() == UndefinedBehavior::Chainable {
        return Ok(Value::UNDEFINED);
    }
    match (value.kind(), name) {
        (ValueKind::String, _) => {
            let value = Context::watch(
                state,
                if name == "strip" && !all.is_empty() { Use::Inspect } else { Use::Method(name) },
                value,
            );
            for argument in all {
                Context::watch(
                    state,
                    if name == "format" || name == "join" && argument.as_str().is_none() {
                        Use::Method("__pasted")
                    } else {
                        Use::Inspect
                    },
                    argument,
                );
            }
            if let Some(result) = strings::method(state, value.as_str().unwrap_or_default(), name, all)? {
                return Ok(result);
            }
            return minijinja_contrib::pycompat::unknown_method_callback(state, &value, name, all);
        }
        (ValueKind::Map, "keys" | "values" | "items") => return Ok(containers::view(value, name)),
        (ValueKind::Map, "get") => {
            let key = Context::watch(state, Use::Inspect, &args.need(0, "key")?);
            return Ok(value
                .as_object()
                .and_then(|map| map.get_value(&key))
                .or(args.get(1, "default"))
                .unwrap_or(().into()));
        }
        (ValueKind::Map, "copy") => {
            return own(state, Value::from_object(value.entries().into_iter().collect::<Map>()));
        }
        (ValueKind::Seq | ValueKind::Iterable, "copy") => return own(state, value.items().into()),
        (ValueKind::Seq | ValueKind::Iterable, "index" | "count") => {
            [value].into_iter().chain(all).for_each(|value| drop(Context::watch(state, Use::Inspect, value)));
            return containers::search(state, value, name, &args.need(0, "value")?);
        }
        // A temporary, as in `'a.b'.split('.').pop()`.
        (ValueKind::Seq | ValueKind::Iterable | ValueKind::Map, _)
            if containers::is_frozen(value) && containers::mutates(name) =>
        {
            return own(state, value.clone())?.call_method(state, name, all);
        }
        _ => {}
    }
    Err(minijinja::ErrorKind::UnknownMethod.into())
}
