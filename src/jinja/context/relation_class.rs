//! `api.Relation`, and the members that every relation shares with it.

use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::members::{is_among, lacking, lacks};
use super::{inspecting, relation};
use crate::jinja::{Args, Outcome, fail, function};

/// What dbt puts before an ephemeral model's name, to name its CTE.
pub(super) const EPHEMERAL_PREFIX: &str = "__dbt__cte__";

/// Each kind of relation: the name of its constant, and its value.
const KINDS: [(&str, &str); 7] = [
    ("Table", "table"),
    ("View", "view"),
    ("CTE", "cte"),
    ("MaterializedView", "materialized_view"),
    ("External", "external"),
    ("Function", "function"),
    ("PointerTable", "pointer_table"),
];

/// The members that serve dbt's Python code and its materializations.
const LACKING: &str = "\
    ADDITIONAL_PROPERTIES Config can_be_renamed can_be_replaced create_ephemeral_from create_from from_dict \
    from_msgpack get_default_include_policy get_default_quote_policy get_function_config get_function_macro_name \
    json_schema render_event_time_filtered render_limited renameable_relations replace replaceable_relations \
    scd_args to_dict to_msgpack validate";

#[derive(Debug)]
struct Class;

pub(super) fn class() -> Value {
    Value::from_object(Class)
}

impl Object for Class {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        member(key.as_str()?)
    }

    fn call_method(self: &Arc<Self>, state: &mut State, name: &str, args: &[Value]) -> Outcome {
        call(state, name, args)
    }
}

/// The value of a constant such as `Table`.
fn kind_constant(name: &str) -> Option<Value> {
    let (_, kind) = KINDS.iter().find(|(constant, _)| *constant == name)?;
    Some((*kind).into())
}

pub(super) fn member(name: &str) -> Option<Value> {
    match name {
        "create" => Some(inspecting("create", relation::create)),
        "add_ephemeral_prefix" => Some(function(add_ephemeral_prefix)),
        "get_relation_type" => Some(Value::from_object(Kinds)),
        _ if is_among(LACKING, name) => Some(lacking(&format!("Relation.{name}"))),
        _ => kind_constant(name),
    }
}

pub(super) fn call(state: &mut State, name: &str, args: &[Value]) -> Outcome {
    if is_among(LACKING, name) {
        return Err(lacks(&format!("Relation.{name}")));
    }
    match member(name) {
        Some(method) => method.call(state, args),
        None => Err(ErrorKind::UnknownMethod.into()),
    }
}

fn add_ephemeral_prefix(_: &mut State, args: Args) -> Outcome {
    Ok(format!("{EPHEMERAL_PREFIX}{}", args.text(0, "name")?).into())
}

/// dbt's enumeration of the kinds. Calling it checks the name of one.
#[derive(Debug)]
struct Kinds;

impl Object for Kinds {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        kind_constant(key.as_str()?)
    }

    fn call(self: &Arc<Self>, _: &mut State, args: &[Value]) -> Outcome {
        let name = Args::new(args).text(0, "value")?;
        if !KINDS.iter().any(|(_, kind)| *kind == name) {
            return Err(fail(format!("`{name}` is not a kind of relation")));
        }
        Ok(name.into())
    }
}
