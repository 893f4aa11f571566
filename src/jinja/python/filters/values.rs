//! The filters that take a value of any type, dbt's `as_bool` and its kin among them.

use minijinja::{Environment, State, Value};

use super::add;
use crate::jinja::python::operators::attributes;
use crate::jinja::python::types::Type;
use crate::jinja::python::{KeyOrder, markup, printing};
use crate::jinja::{Args, Outcome};

pub fn install(environment: &mut Environment) {
    add(environment, "string", &[], string);
    add(environment, "pprint", &[], pprint);
    add(environment, "tojson", &["indent"], tojson);
    add(
        environment,
        "default",
        &["default_value", "boolean"],
        default,
    );
    add(environment, "d", &["default_value", "boolean"], default);
    add(environment, "attr", &["name"], attr);

    // These convert only in a YAML value, where they get other names.
    for name in ["as_text", "as_bool", "as_number", "as_native"] {
        add(environment, name, &[], |_, value, _| Ok(value.clone()));
    }
    add(environment, "is_list", &[], is_list);
}

fn string(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(markup::like(value, printing::text(value)?.into()))
}

fn pprint(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(printing::pretty(value)?.into())
}

/// Unlike dbt's function of this name, Jinja2's filter sorts keys and is safe to put in HTML.
fn tojson(state: &mut State, value: &Value, args: Args) -> Outcome {
    let indent = match args.given(0, "indent") {
        Some(_) => Some(args.integer(0, "indent", 0)?.max(0) as usize),
        None => None,
    };
    let json = printing::strict_json(state, value, KeyOrder::Sorted, indent)?
        .replace('<', "\\u003c")
        .replace('>', "\\u003e")
        .replace('&', "\\u0026")
        .replace('\'', "\\u0027");
    Ok(Value::from_safe_string(json))
}

fn default(_: &mut State, value: &Value, args: Args) -> Outcome {
    let replaces_false = args.flag(1, "boolean");
    if value.is_undefined() || (replaces_false && !value.is_true()) {
        return Ok(args.get(0, "default_value").unwrap_or("".into()));
    }
    Ok(value.clone())
}

/// Unlike `a.b`, it never finds the key of a dict.
fn attr(state: &mut State, value: &Value, args: Args) -> Outcome {
    let name = args.string(0, "name")?;
    if Type::of(value) == Type::Dict && !attributes::is_method(&name) {
        return Ok(Value::UNDEFINED);
    }
    attributes::attribute(state, value, &name)
}

fn is_list(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok((Type::of(value) == Type::List).into())
}
