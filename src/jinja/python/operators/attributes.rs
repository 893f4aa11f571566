//! `a.b` and `a[b]`, where Python finds something other than minijinja does.
//!
//! <https://jinja.palletsprojects.com/en/stable/templates/#variables>

use minijinja::{State, UndefinedBehavior, Value};

use super::membership::look_up;
use crate::jinja::context::Context;
use crate::jinja::python::types::Type;
use crate::jinja::{Outcome, fail, function};

/// The methods that templates name without calling them, either to learn a value's type or by
/// mistake for a dict's key.
const METHODS: [(Type, &[&str]); 3] = [
    (
        Type::Dict,
        &[
            "items", "keys", "values", "get", "update", "pop", "copy", "clear",
        ],
    ),
    (Type::List, &["append", "extend", "pop", "copy", "clear"]),
    (
        Type::Str,
        &["upper", "lower", "split", "strip", "startswith", "endswith"],
    ),
];

/// Whether `a.name` may be a method, for some type of `a`.
pub fn is_method(name: &str) -> bool {
    METHODS.iter().any(|(_, names)| names.contains(&name))
}

fn has_method(value: &Value, name: &str) -> bool {
    let value_type = Type::of(value);
    METHODS
        .iter()
        .any(|(owner, names)| *owner == value_type && names.contains(&name))
}

/// `value.name`. A method hides a dict's key of the same name.
pub fn attribute(state: &State, value: &Value, name: &str) -> Outcome {
    if !has_method(value, name) {
        return item(state, value, &name.into());
    }
    let owner = value.clone();
    let name = name.to_owned();
    Ok(function(move |state, args| {
        owner.call_method(state, &name, &args.to_vec())
    }))
}

/// `value[key]`.
pub fn item(state: &State, value: &Value, key: &Value) -> Outcome {
    match Type::of(value) {
        Type::Undefined if state.undefined_behavior() == UndefinedBehavior::Chainable => {
            Ok(Value::UNDEFINED)
        }
        Type::Dict => Ok(look_up(state, value, key).unwrap_or_default()),
        _ => value.get_item(key),
    }
}

/// Checks the operand of a slice. minijinja takes a slice of none, or of a generator, where Python
/// raises an error.
pub fn sliced(state: &State, value: &Value) -> Outcome {
    let value_type = Type::of(value);
    if value_type == Type::Str || value_type.is_sequence() {
        Ok(value.clone())
    } else if Context::excuses(state, value) {
        Ok(Value::UNDEFINED)
    } else {
        Err(fail(format!("cannot take a slice of {value_type}")))
    }
}
