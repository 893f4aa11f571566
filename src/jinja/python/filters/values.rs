//! The filters that take a value of any type, dbt's `as_bool` and its kin among them.

use minijinja::value::ValueKind;
use minijinja::{Environment, State, Value};

use super::add;
use crate::jinja::context::Context;
use crate::jinja::python::operators::attributes;
use crate::jinja::python::types::Type;
use crate::jinja::python::{KeyOrder, literal, printing};
use crate::jinja::{Args, Mode, Outcome, fail};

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

    add(environment, "as_text", &[], string);
    add(environment, "as_bool", &[], as_bool);
    add(environment, "as_number", &[], as_number);
    add(environment, "as_native", &[], as_native);
    add(environment, "is_list", &[], is_list);
}

fn string(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(printing::text(value)?.into())
}

fn pprint(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(printing::pretty(value)?.into())
}

/// Unlike dbt's function of this name, Jinja2's filter sorts keys and is safe to put in HTML.
fn tojson(state: &mut State, value: &Value, args: Args) -> Outcome {
    let indent = args.given(0, "indent").and_then(|width| width.as_usize());
    let json = printing::strict_json(state, value, KeyOrder::Sorted, indent)?
        .replace('<', "\\u003c")
        .replace('>', "\\u003e")
        .replace('&', "\\u0026")
        .replace('\'', "\\u0027");
    Ok(json.into())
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

fn as_bool(state: &mut State, value: &Value, _: Args) -> Outcome {
    native(state, value, Some(ValueKind::Bool))
}

fn as_number(state: &mut State, value: &Value, _: Args) -> Outcome {
    native(state, value, Some(ValueKind::Number))
}

fn as_native(state: &mut State, value: &Value, _: Args) -> Outcome {
    native(state, value, None)
}

/// In a YAML value, this reads text as a Python literal. In SQL, it does nothing.
///
/// <https://docs.getdbt.com/reference/dbt-jinja-functions/as_native>
fn native(state: &State, value: &Value, wanted: Option<ValueKind>) -> Outcome {
    if Context::of(state)?.mode != Mode::Setting {
        return Ok(value.clone());
    }
    let converted = value
        .as_str()
        .and_then(literal)
        .unwrap_or_else(|| value.clone());
    match wanted {
        Some(kind) if converted.kind() != kind => {
            Err(fail(format!("{converted:?} is not a {kind}")))
        }
        _ => Ok(converted),
    }
}
