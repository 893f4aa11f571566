//! Values that behave as Python's do: mutable, with its methods, operators, printing and modules.

mod arithmetic;
mod attributes;
mod comparison;
mod containers;
mod cycler;
pub mod datetime;
mod decimal;
mod filters;
mod formats;
mod generator;
mod itertools;
mod number;
mod predicates;
mod printing;
mod re;
mod sequences;
mod set;
mod strings;
mod timedelta;
mod zone;

use minijinja::value::{Tuple, ValueKind};
use minijinja::{Environment, State, UndefinedBehavior, Value};

pub(super) use attributes::is_method;
use containers::named_tuple;
pub use containers::{dict, own, pairs};
pub use decimal::Decimal;
pub use number::integer;
pub use printing::{from_json, json, repr, strict_json, text};
pub use sequences::zip;
pub use set::set;

use super::context::Context;
use super::{Args, Fields, Map, Outcome, Use, fail, function, record};

pub(super) fn install(environment: &mut Environment) {
    environment.set_unknown_method_callback(method);
    environment.set_formatter(|output, _, value| match value.as_str() {
        Some(text) => Ok(output.write_str(text)?),
        None => Ok(output.write_str(&text(value)?)?),
    });
    environment.add_filter("__own", |state: &mut State, value: Value| own(state, value));
    environment.add_filter("__looped", sequences::looped);
    arithmetic::install(environment);
    attributes::install(environment);
    comparison::install(environment);
    filters::install(environment);
    predicates::install(environment);

    environment.remove_global("debug");
    let range = stock_global(environment, "range");
    let of_integers = move |state: &mut State, args: Args| match args
        .positional
        .iter()
        .find(|bound| !matches!(type_name(bound), "int" | "bool"))
    {
        Some(bound) if Context::excuses(state, bound) => Ok(Vec::<Value>::new().into()),
        Some(bound) => Err(fail(format!(
            "`range` takes whole numbers, not {}",
            type_name(bound)
        ))),
        None => range.call(state, args.positional),
    };
    environment.add_global("range", function(of_integers));

    let namespace = stock_global(environment, "namespace");
    let owned = |state: &State, args: Args| {
        let entries = args
            .positional
            .iter()
            .map(pairs)
            .collect::<Outcome<Vec<_>>>()?
            .into_iter()
            .flatten()
            .chain(args.all_named());
        entries
            .map(|(key, value)| Ok((key, own(state, value)?)))
            .collect::<Outcome<Map>>()
            .map(Value::from_object)
    };
    environment.add_global(
        "namespace",
        function(move |state, args| namespace.call(state, &[owned(state, args)?])),
    );
    environment.add_global("dict", function(move |state, args| owned(state, args)));
    environment.add_global(
        "cycler",
        function(|_, args| cycler::cycler(args.positional)),
    );
    environment.add_function("joiner", minijinja_contrib::globals::joiner);
}

fn stock_global(environment: &Environment, wanted: &str) -> Value {
    environment
        .globals()
        .find(|(name, _)| *name == wanted)
        .map(|(_, stock)| stock)
        .unwrap_or_default()
}

/// Python's name for a value's type. dbt's own objects are a `sequence`, a `mapping` or an `object`.
fn type_name(value: &Value) -> &'static str {
    match value.kind() {
        ValueKind::Undefined => "undefined",
        ValueKind::None => "none",
        ValueKind::Bool => "bool",
        ValueKind::Number if value.is_integer() => "int",
        ValueKind::Number => "float",
        ValueKind::String => "str",
        ValueKind::Seq | ValueKind::Iterable | ValueKind::Map => containers::type_name(value),
        _ if value.downcast_object_ref::<Decimal>().is_some() => "Decimal",
        _ if value.downcast_object_ref::<timedelta::Delta>().is_some() => "timedelta",
        _ => value
            .downcast_object_ref::<datetime::Moment>()
            .map_or("object", datetime::Moment::type_name),
    }
}

/// dbt's `modules`.
pub(super) fn modules() -> Value {
    record([
        ("datetime", datetime::module()),
        ("pytz", zone::module()),
        ("re", re::module()),
        ("itertools", itertools::module()),
    ])
}

/// The value that text spells as a Python literal.
pub(super) fn literal(text: &str) -> Option<Value> {
    minijinja::machinery::parse_expr(text.trim())
        .ok()?
        .as_const()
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
                if name == "strip" && !all.is_empty() {
                    Use::Inspect
                } else {
                    Use::Method(name)
                },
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
            if let Some(result) =
                strings::method(state, value.as_str().unwrap_or_default(), name, all)?
            {
                return Ok(result);
            }
            return minijinja_contrib::pycompat::unknown_method_callback(state, &value, name, all);
        }
        (ValueKind::Map, "keys" | "values" | "items") => return Ok(containers::view(value, name)),
        (ValueKind::Map, "get") => {
            if type_name(value) == "dict" {
                args.only_positional("get", 2)?;
            }
            let key = Context::watch(state, Use::Inspect, &args.need(0, "key")?);
            return Ok(comparison::look_up(state, value, &key)
                .or(args.get(1, "default"))
                .unwrap_or(().into()));
        }
        (ValueKind::Map, "copy") => {
            return own(
                state,
                Value::from_object(value.entries().into_iter().collect::<Map>()),
            );
        }
        (ValueKind::Seq | ValueKind::Iterable, "copy") => return own(state, value.items().into()),
        (ValueKind::Seq | ValueKind::Iterable, "index" | "count") => {
            [value]
                .into_iter()
                .chain(all)
                .for_each(|value| drop(Context::watch(state, Use::Inspect, value)));
            return containers::search(state, value, name, args);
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
