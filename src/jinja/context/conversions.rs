//! dbt's functions that turn one value into another, such as `tojson` and `zip`.
//!
//! Most of them give their `default` argument where Python would raise an error.

use minijinja::{State, Value};

use super::Context;
use crate::diagnostic::SourceFile;
use crate::jinja::{Args, Outcome, fail, none, python, yaml};
use crate::sql;

/// The parameters of `tojson` and `toyaml`.
const WRITING: &[&str] = &["value", "default", "sort_keys"];

/// The value if there is one, or else the call's second argument.
pub(super) fn or_default(args: Args, value: Option<Value>) -> Outcome {
    Ok(value
        .or_else(|| args.get(1, "default"))
        .unwrap_or_else(none))
}

pub(super) fn to_json(state: &mut State, args: Args) -> Outcome {
    args.only("tojson", WRITING)?;
    let value = args.need(0, "value")?;
    Ok(python::strict_json(state, &value, key_order(args), None)?.into())
}

fn key_order(args: Args) -> python::KeyOrder {
    if args.flag(2, "sort_keys") {
        python::KeyOrder::Sorted
    } else {
        python::KeyOrder::AsInserted
    }
}

pub(super) fn from_json(_: &mut State, args: Args) -> Outcome {
    or_default(args, python::parse_json(&args.string(0, "string")?)?)
}

pub(super) fn to_yaml(state: &mut State, args: Args) -> Outcome {
    args.only("toyaml", WRITING)?;
    let value = args.need(0, "value")?;
    Context::refuse_undefined(state, &value)?;
    let text = yaml::write(&value, key_order(args))?;
    or_default(args, text.map(Value::from))
}

pub(super) fn from_yaml(state: &mut State, args: Args) -> Outcome {
    let value = args.need(0, "value")?;
    if value.as_str().is_none() && Context::is_unknown_yet(state, &value) {
        return or_default(args, None);
    }
    if value.is_safe() {
        return Err(fail("`fromyaml` takes no text that is marked as HTML"));
    }
    let file = SourceFile::new("", args.string(0, "value")?);
    or_default(args, yaml::read(&file).ok())
}

pub(super) fn local_md5(_: &mut State, args: Args) -> Outcome {
    Ok(sql::digest(args.string(0, "value")?).into())
}

pub(super) fn zip(state: &mut State, args: Args) -> Outcome {
    zip_strict(state, args).or_else(|_| Ok(args.named("default").unwrap_or_else(none)))
}

pub(super) fn zip_strict(state: &mut State, args: Args) -> Outcome {
    python::zip(state, args.positional)
}

pub(super) fn set(state: &mut State, args: Args) -> Outcome {
    let value = args.need(0, "value")?;
    or_default(args, python::set(state, &value).ok())
}

pub(super) fn set_strict(state: &mut State, args: Args) -> Outcome {
    python::set(state, &args.need(0, "value")?)
}
