//! dbt's functions: `ref`, `var`, `config`, `log` and the rest.

use std::sync::LazyLock;

use minijinja::{ErrorKind, State, Value};
use rustc_hash::FxHashMap;

use super::{Context, Methods, adapter, column, inspecting, relation};
use crate::diagnostic::{Diagnostic, Level, SourceFile, locked};
use crate::jinja::yaml;
use crate::jinja::{Args, Fields, Mode, Outcome, RefCall, fail, function, none, python, record};

/// Environment variables with this prefix hold secrets, which nothing that we write may contain.
const SECRET_PREFIX: &str = "DBT_ENV_SECRET";
/// The version of dbt whose behaviour we follow.
const DBT_VERSION: &str = "1.11.0";

pub(super) fn get(name: &str) -> Option<Value> {
    static ALL: LazyLock<FxHashMap<&str, Value>> = LazyLock::new(all);
    static MODULES: LazyLock<Value> = LazyLock::new(python::modules);
    match name {
        "modules" => Some(MODULES.clone()),
        "builtins" => Some(Value::from_pairs(
            ALL.iter()
                .map(|(name, value)| (*name, value.clone()))
                .collect::<std::collections::BTreeMap<_, _>>(),
        )),
        _ => ALL.get(name).cloned(),
    }
}

fn all() -> FxHashMap<&'static str, Value> {
    let methods = |body, names| Value::from_object(Methods(body, names));
    FxHashMap::from_iter([
        (
            "ref",
            inspecting(|state, args| {
                Context::of(state)?
                    .host
                    .reference(RefCall::from_args(args)?)
            }),
        ),
        (
            "source",
            inspecting(|state, args| {
                Context::of(state)?
                    .host
                    .source(&args.text(0, "source_name")?, &args.text(1, "table_name")?)
            }),
        ),
        ("doc", function(doc)),
        (
            "config",
            methods(
                config,
                &["get", "require", "set", "meta_get", "meta_require"],
            ),
        ),
        ("var", methods(var, &["has_var"])),
        ("env_var", function(env_var)),
        (
            "is_incremental",
            function(|state, _| Context::of(state)?.host.is_incremental().map(Value::from)),
        ),
        ("adapter", methods(adapter::method, adapter::METHODS)),
        (
            "api",
            record([("Relation", relation::class()), ("Column", column::class())]),
        ),
        (
            "exceptions",
            methods(exceptions, &["raise_compiler_error", "warn"]),
        ),
        (
            "log",
            function(|state, args| say(state, args, args.flag(1, "info"))),
        ),
        ("print", function(|state, args| say(state, args, true))),
        (
            "render",
            function(|state, args| {
                Context::of(state)?.render_nested(state, &args.text(0, "string")?)
            }),
        ),
        ("store_result", function(store_result)),
        (
            "load_result",
            function(|state, args| {
                Ok(locked(&Context::of(state)?.results)
                    .get(&args.need(0, "name")?)
                    .cloned()
                    .unwrap_or_else(none))
            }),
        ),
        (
            "tojson",
            inspecting(|state, args| {
                Ok(python::strict_json(
                    state,
                    &args.need(0, "value")?,
                    args.flag(2, "sort_keys"),
                    None,
                )?
                .into())
            }),
        ),
        (
            "fromjson",
            inspecting(|_, args| {
                or_default(
                    args,
                    serde_json::from_str(&args.string(0, "string")?)
                        .ok()
                        .as_ref()
                        .map(python::from_json),
                )
            }),
        ),
        (
            "toyaml",
            inspecting(|_, args| {
                or_default(
                    args,
                    yaml::write(&python::json(
                        &args.need(0, "value")?,
                        args.flag(2, "sort_keys"),
                        None,
                    )?)
                    .map(Value::from),
                )
            }),
        ),
        (
            "fromyaml",
            inspecting(|_, args| {
                or_default(
                    args,
                    yaml::read(&SourceFile::new("", args.text(0, "value")?)).ok(),
                )
            }),
        ),
        (
            "local_md5",
            inspecting(|_, args| Ok(crate::sql::digest(args.string(0, "value")?).into())),
        ),
        (
            "zip",
            function(|state, args| {
                python::zip(state, args.positional)
                    .or_else(|_| Ok(args.named("default").unwrap_or_else(none)))
            }),
        ),
        (
            "zip_strict",
            function(|state, args| python::zip(state, args.positional)),
        ),
        (
            "set",
            function(|state, args| {
                or_default(args, python::set(state, &args.need(0, "value")?).ok())
            }),
        ),
        (
            "set_strict",
            function(|state, args| python::set(state, &args.need(0, "value")?)),
        ),
        ("dbt_version", DBT_VERSION.into()),
        ("thread_id", "MainThread".into()),
    ])
}

fn or_default(args: Args, value: Option<Value>) -> Outcome {
    Ok(value.or(args.get(1, "default")).unwrap_or_else(none))
}

fn doc(state: &mut State, args: Args) -> Outcome {
    match args.positional {
        [package, name] => Context::of(state)?
            .host
            .doc(package.as_str(), &name.to_string()),
        _ => Context::of(state)?.host.doc(None, &args.text(0, "name")?),
    }
}

fn config(context: &Context, _: &mut State, method: &str, args: Args) -> Outcome {
    let host = &context.host;
    match method {
        "" => {
            if args.positional.iter().any(|given| given.as_str().is_some()) {
                return Err(fail(
                    "`config` takes named arguments or a dict, as in `config(materialized='table')`",
                ));
            }
            let given = args
                .positional
                .iter()
                .map(python::pairs)
                .collect::<Outcome<Vec<_>>>()?;
            host.configure(
                given
                    .into_iter()
                    .flatten()
                    .chain(args.all_named())
                    .collect(),
            );
            Ok("".into())
        }
        "set" => {
            host.configure(vec![(args.need(0, "name")?, args.need(1, "value")?)]);
            Ok("".into())
        }
        "get" | "require" | "meta_get" | "meta_require" => {
            let name = args.text(0, "name")?;
            let found = if method.starts_with("meta") {
                host.setting("meta").and_then(|meta| meta.field(&name))
            } else {
                host.setting(&name)
            };
            match found.filter(|value| !value.is_none()) {
                Some(value) => Ok(value),
                None if method.ends_with("require") && context.executes() => {
                    Err(fail(format!("the config `{name}` is required")))
                }
                None => or_default(args, None),
            }
        }
        "persist_relation_docs" | "persist_column_docs" => {
            let part = if method.contains("relation") {
                "relation"
            } else {
                "columns"
            };
            Ok(host
                .setting("persist_docs")
                .and_then(|docs| docs.field(part))
                .unwrap_or(false.into()))
        }
        _ => Err(ErrorKind::UnknownMethod.into()),
    }
}

fn var(context: &Context, state: &mut State, method: &str, args: Args) -> Outcome {
    let (vars, name) = (&context.engine.globals().vars, args.text(0, "var_name")?);
    let found = context
        .host
        .replacement("vars", &name)
        .or_else(|| vars.get(&context.package, &name));
    match (method, found) {
        ("has_var", found) => Ok(found.is_some().into()),
        ("", Some(value)) => match value.as_str() {
            Some(text) if text.contains("{{") || text.contains("{%") => {
                context.render_nested(state, text)
            }
            _ => Ok(value),
        },
        ("", None) => match args.get(1, "default") {
            Some(default) => Ok(default),
            // dbt reports it only once the node runs.
            None if context.mode == Mode::Discover => Ok(none()),
            None => {
                let error = Diagnostic::error(format!("the variable `{name}` is not defined"));
                let error =
                    error.help("set it under `vars:` in dbt_project.yml or with --vars, or give `var` a default");
                Err(error.suggest(&name, vars.names(&context.package)).into())
            }
        },
        _ => Err(ErrorKind::UnknownMethod.into()),
    }
}

fn env_var(state: &mut State, args: Args) -> Outcome {
    let name = args.text(0, "var")?;
    if name.to_ascii_uppercase().starts_with(SECRET_PREFIX) {
        return Err(fail(format!(
            "`{name}` is a secret, and its value would end up in a script"
        )));
    }
    let set = Context::of(state)?
        .host
        .replacement("env_vars", &name)
        .or_else(|| crate::variables::for_template(&name).map(Value::from));
    set.or(args.get(1, "default"))
        .ok_or_else(|| fail(format!("the environment variable `{name}` is not set")))
}

fn exceptions(context: &Context, _: &mut State, method: &str, args: Args) -> Outcome {
    let message = args
        .optional_text(0, "msg")?
        .unwrap_or_else(|| method.replace('_', " "));
    if !method.starts_with("warn") {
        return Err(fail(message.trim()));
    }
    context.host.report(Diagnostic::warning(message.trim()));
    Ok("".into())
}

fn say(state: &mut State, args: Args, shown: bool) -> Outcome {
    if shown {
        Context::of(state)?
            .host
            .report(Diagnostic::new(Level::Info, args.text(0, "msg")?));
    }
    Ok("".into())
}

fn store_result(state: &mut State, args: Args) -> Outcome {
    let table = args.get(2, "agate_table").unwrap_or_else(none);
    let rows = table.get_attr("rows").unwrap_or_default();
    let result = record([
        ("response", args.need(1, "response")?),
        ("data", rows),
        ("table", table),
    ]);
    let name = Value::from(args.text(0, "name")?);
    locked(&Context::of(state)?.results).insert(name, result);
    Ok("".into())
}
