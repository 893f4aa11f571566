//! `a.b` and `a[b]`, where Python finds something other than minijinja does.
//!
//! <https://jinja.palletsprojects.com/en/stable/templates/#variables>

use minijinja::{State, UndefinedBehavior, Value};

use super::membership::look_up;
use crate::jinja::python::markup;
use crate::jinja::python::numbers::Number;
use crate::jinja::python::types::Type;
use crate::jinja::{Outcome, function};

/// The methods that templates name without calling them, either to learn a value's type or by
/// mistake for a dict's key.
const METHODS: [(Type, &[&str]); 4] = [
    (
        Type::Dict,
        &[
            "items",
            "keys",
            "values",
            "get",
            "update",
            "pop",
            "copy",
            "clear",
            "setdefault",
            "popitem",
        ],
    ),
    (
        Type::List,
        &[
            "append", "extend", "pop", "copy", "clear", "count", "index", "sort", "insert",
            "remove", "reverse",
        ],
    ),
    (Type::Tuple, &["count", "index"]),
    (
        Type::Str,
        &[
            "upper",
            "lower",
            "split",
            "strip",
            "startswith",
            "endswith",
            "count",
            "index",
            "title",
            "format",
            "replace",
            "join",
            "find",
            "partition",
        ],
    ),
];

/// Whether `a.name` may be a method, for some type of `a`.
pub fn is_method(name: &str) -> bool {
    name == "real" || METHODS.iter().any(|(_, names)| names.contains(&name))
}

/// Whether minijinja may miss `a.name`.
pub fn is_special(name: &str) -> bool {
    name == "value" || is_method(name)
}

/// dbt's statuses are members of an enum that are also texts, and ours are only texts.
fn is_status(value: &Value) -> bool {
    matches!(
        value.as_str(),
        Some("success" | "pass" | "warn" | "fail" | "error" | "skipped")
    )
}

fn has_method(value: &Value, name: &str) -> bool {
    let value_type = Type::of(value);
    METHODS
        .iter()
        .any(|(owner, names)| *owner == value_type && names.contains(&name))
}

/// `value.name`. A method hides a dict's key of the same name.
pub fn attribute(state: &State, value: &Value, name: &str) -> Outcome {
    if name == "value" && is_status(value) {
        return Ok(value.clone());
    }
    if name == "real"
        && let Some(number) = Number::of(value)
    {
        return Ok(number.into());
    }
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
        Type::Str | Type::List | Type::Tuple | Type::Range if Type::of(key) == Type::Float => {
            Ok(Value::UNDEFINED)
        }
        Type::Str => Ok(markup::like(value, value.get_item(key)?)),
        _ => value.get_item(key),
    }
}
