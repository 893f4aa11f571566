//! `config`: setting and reading a node's config.
//!
//! See <https://docs.getdbt.com/reference/dbt-jinja-functions/config>.

use minijinja::{ErrorKind, State, Value};

use super::Context;
use super::conversions::or_default;
use super::methods::{self, ITSELF};
use crate::jinja::{Args, Fields, Host, Outcome, fail, python};

pub(super) fn object() -> Value {
    methods::object(
        method,
        &["get", "require", "set", "meta_get", "meta_require"],
    )
}

fn method(context: &Context, state: &mut State, name: &str, args: Args) -> Outcome {
    let host = &*context.host;
    match name {
        ITSELF => configure(host, args),
        "set" => {
            host.configure(vec![(args.need(0, "name")?, args.need(1, "value")?)]);
            Ok("".into())
        }
        "get" | "require" | "meta_get" | "meta_require" if host.is_parsing() => Ok("".into()),
        "get" | "require" | "meta_get" | "meta_require" => read(host, state, name, args),
        "persist_relation_docs" => Ok(persists_docs(host, "relation")),
        "persist_column_docs" => Ok(persists_docs(host, "columns")),
        _ => Err(ErrorKind::UnknownMethod.into()),
    }
}

fn configure(host: &dyn Host, args: Args) -> Outcome {
    if args.positional.iter().any(|given| given.as_str().is_some()) {
        return Err(fail(
            "`config` takes named arguments or a dict, as in `config(materialized='table')`",
        ));
    }

    let mut settings = vec![];
    for dict in args.positional {
        settings.extend(python::pairs(dict)?);
    }
    settings.extend(args.all_named());
    host.configure(settings);
    Ok("".into())
}

/// A key that is there gives its value even if that is none, and not the default.
fn read(host: &dyn Host, state: &mut State, method: &str, args: Args) -> Outcome {
    let name = args.text(0, "name")?;
    let found = if method.starts_with("meta") {
        let in_meta = host
            .setting("meta")
            .and_then(|meta| meta.get_attr(&name).ok());
        in_meta.filter(|value| !value.is_undefined())
    } else {
        host.setting(&name)
    };

    let (value, validator) = if method.ends_with("require") {
        let value = found.ok_or_else(|| fail(format!("the config `{name}` is required")))?;
        (value, args.get(1, "validator"))
    } else {
        // dbt's `get` passes over the validator unless there is a default.
        let has_default = args.get(1, "default").is_some_and(|it| !it.is_none());
        let validator = args.get(2, "validator").filter(|_| has_default);
        (or_default(args, found)?, validator)
    };
    if let Some(validator) = validator.filter(|it| !it.is_none() && !it.is_undefined()) {
        validator.call(state, std::slice::from_ref(&value))?;
    }
    Ok(value)
}

fn persists_docs(host: &dyn Host, part: &str) -> Value {
    let setting = host
        .setting("persist_docs")
        .and_then(|docs| docs.field(part));
    setting.unwrap_or(false.into())
}
