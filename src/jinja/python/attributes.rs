//! `a.b` and `a[b]`, where Python finds something else than minijinja.

use minijinja::{Environment, State, UndefinedBehavior, Value};

use super::{comparison, type_name};
use crate::jinja::context::Context;
use crate::jinja::{Outcome, fail, function};

/// The methods that templates name without calling them, to learn a value's type or by mistake for a dict's key.
const METHODS: [(&str, &[&str]); 3] = [
    (
        "dict",
        &[
            "items", "keys", "values", "get", "update", "pop", "copy", "clear",
        ],
    ),
    ("list", &["append", "extend", "pop", "copy", "clear"]),
    (
        "str",
        &["upper", "lower", "split", "strip", "startswith", "endswith"],
    ),
];

pub fn is_method(name: &str) -> bool {
    METHODS.iter().any(|(_, names)| names.contains(&name))
}

pub(super) fn install(environment: &mut Environment) {
    environment.add_filter("__attribute", attribute);
    environment.add_filter("__item", item);
    environment.add_filter("__sliced", sliced);
}

/// A method hides a dict's key of the same name.
pub(super) fn attribute(state: &State, value: &Value, name: &str) -> Outcome {
    if !METHODS
        .iter()
        .any(|(owner, names)| *owner == type_name(value) && names.contains(&name))
    {
        return item(state, value, &name.into());
    }
    let owner = value.clone();
    let name = name.to_owned();
    Ok(function(move |state, args| {
        owner.call_method(state, &name, &args.to_vec())
    }))
}

/// minijinja takes a slice of none, or of a generator, where Python raises an error.
fn sliced(state: &State, value: &Value) -> Outcome {
    match type_name(value) {
        "str" | "list" | "tuple" | "sequence" => Ok(value.clone()),
        _ if Context::excuses(state, value) => Ok(Value::UNDEFINED),
        other => Err(fail(format!("cannot take a slice of {other}"))),
    }
}

fn item(state: &State, value: &Value, key: &Value) -> Outcome {
    match type_name(value) {
        "undefined" if state.undefined_behavior() == UndefinedBehavior::Chainable => {
            Ok(Value::UNDEFINED)
        }
        "dict" => Ok(comparison::look_up(state, value, key).unwrap_or_default()),
        _ => value.get_item(key),
    }
}
