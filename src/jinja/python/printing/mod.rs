//! Values as text: Python's `str` and `repr`, and JSON.

mod literals;
mod pretty;
mod printer;

use std::cmp::Ordering;

use minijinja::value::ValueKind;
use minijinja::{State, Value};
use serde_json::Value as Json;

use super::numbers::Number;
use super::types::Type;
use crate::jinja::context::Context;
use crate::jinja::{Map, Outcome, none};
pub use pretty::pretty;
use printer::Style;

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Python,
    Json,
}

/// The order in which a dict's keys are printed.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyOrder {
    AsInserted,
    Sorted,
}

/// Python's `str`.
pub fn text(value: &Value) -> Outcome<String> {
    match value.kind() {
        ValueKind::String => Ok(value.as_str().unwrap_or_default().to_owned()),
        ValueKind::Undefined => Ok(String::new()),
        ValueKind::Plain => Ok(value.to_string()),
        _ => repr(value),
    }
}

/// <https://docs.python.org/3/library/functions.html#repr>
pub fn repr(value: &Value) -> Outcome<String> {
    Style::PYTHON.print(value)
}

/// Python's `ascii`.
pub fn ascii(value: &Value) -> Outcome<String> {
    Ok(repr(value)?.chars().map(literals::in_ascii).collect())
}

/// The order of sorted keys. Where Python has none, `pprint` goes by the name of the type.
pub fn key_order(left: &Value, right: &Value) -> Ordering {
    match (Number::of(left), Number::of(right)) {
        (Some(left), Some(right)) => left.compare(&right).unwrap_or(Ordering::Equal),
        _ => left.cmp(right),
    }
}

/// Whether Python can sort these entries by their keys.
pub fn are_ordered(entries: &[(Value, Value)]) -> bool {
    let family = |key: &Value| match Type::of(key) {
        Type::Bool | Type::Float | Type::Decimal => Type::Int,
        other => other,
    };
    entries
        .windows(2)
        .all(|pair| family(&pair[0].0) == family(&pair[1].0))
}

/// As Python's `json.dumps`, but a date or another object that JSON lacks becomes its text.
pub fn json(value: &Value, key_order: KeyOrder, indent: Option<usize>) -> Outcome<String> {
    let style = Style {
        key_order,
        indent,
        ..Style::JSON
    };
    style.print(value)
}

/// Python's `json.dumps`, for a template: <https://docs.python.org/3/library/json.html#json.dumps>.
pub fn strict_json(
    state: &State,
    value: &Value,
    key_order: KeyOrder,
    indent: Option<usize>,
) -> Outcome<String> {
    let is_strict = !Context::is_tentative(state);
    let style = Style {
        key_order,
        indent,
        is_strict,
        ..Style::JSON
    };
    style.print(value)
}

pub fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => none(),
        Json::Bool(truth) => (*truth).into(),
        Json::Number(number) => match number.as_i128() {
            Some(whole) => whole.into(),
            None => number.as_f64().into(),
        },
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => items.iter().map(from_json).collect::<Vec<_>>().into(),
        Json::Object(object) => {
            let mut entries = Map::new();
            for (key, item) in object {
                entries.insert(key.as_str().into(), from_json(item));
            }
            Value::from_object(entries)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jinja::python::testing::{printed, refusal};

    #[test]
    fn containers_print_as_in_python() {
        assert_eq!(
            printed("[(1,), none, {'a': true}]"),
            "[(1,), None, {'a': True}]"
        );
        assert_eq!(printed("{'a': 1}.items()"), "dict_items([('a', 1)])");
    }

    #[test]
    fn indented_json_keeps_empty_containers_on_one_line() {
        let value = from_json(&serde_json::json!({"b": [], "a": [1, null]}));
        let expected = "{\n \"a\": [\n  1,\n  null\n ],\n \"b\": []\n}";
        assert_eq!(json(&value, KeyOrder::Sorted, Some(1)).unwrap(), expected);
    }

    #[test]
    fn a_template_cannot_write_a_date_as_json() {
        assert_eq!(
            refusal("datetime.date(2024, 1, 2) | tojson"),
            "JSON has no date value"
        );
    }
}
