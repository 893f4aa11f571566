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

fn method(context: &Context, _: &mut State, name: &str, args: Args) -> Outcome {
    let host = &*context.host;
    match name {
        ITSELF => configure(host, args),
        "set" => {
            host.configure(vec![(args.need(0, "name")?, args.need(1, "value")?)]);
            Ok("".into())
        }
        "get" | "require" | "meta_get" | "meta_require" => read(context, name, args),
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

fn read(context: &Context, method: &str, args: Args) -> Outcome {
    let name = args.text(0, "name")?;
    let found = if method.starts_with("meta") {
        context
            .host
            .setting("meta")
            .and_then(|meta| meta.field(&name))
    } else {
        context.host.setting(&name).filter(|value| !value.is_none())
    };

    // During the parse pass the config is not complete yet, so nothing is required of it.
    if found.is_none() && method.ends_with("require") && context.executes() {
        return Err(fail(format!("the config `{name}` is required")));
    }
    or_default(args, found)
}

fn persists_docs(host: &dyn Host, part: &str) -> Value {
    let setting = host
        .setting("persist_docs")
        .and_then(|docs| docs.field(part));
    setting.unwrap_or(false.into())
}
