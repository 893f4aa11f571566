//! dbt's functions: `ref`, `var`, `log` and the rest.
//!
//! See <https://docs.getdbt.com/reference/dbt-jinja-functions>.

use std::sync::LazyLock;

use minijinja::{ErrorKind, State, Value};
use rustc_hash::FxHashMap;

use super::methods::{self, ITSELF};
use super::{Context, column, config, conversions, inspecting, relation_class};
use crate::diagnostic::{Diagnostic, Level, locked};
use crate::jinja::macro_call::note_call;
use crate::jinja::template::has_tags;
use crate::jinja::{Args, BUILT_IN, Mode, Outcome, RefCall, fail, function, none, python, record};
use crate::settings::variables;

/// The version of dbt whose behaviour we follow.
const DBT_VERSION: &str = "1.11.0";

const EXCEPTIONS: &[&str] = &[
    "column_type_missing",
    "missing_config",
    "missing_materialization",
    "missing_relation",
    "raise_ambiguous_alias",
    "raise_ambiguous_catalog_match",
    "raise_cache_inconsistent",
    "raise_compiler_error",
    "raise_contract_error",
    "raise_database_error",
    "raise_dataclass_not_dict",
    "raise_dep_not_found",
    "raise_dependency_error",
    "raise_duplicate_patch_name",
    "raise_duplicate_resource_name",
    "raise_fail_fast_error",
    "raise_invalid_property_yml_version",
    "raise_not_implemented",
    "relation_wrong_type",
    "warn",
    "warn_snapshot_timestamp_data_types",
];

/// The function or object that dbt gives this name. They hold no state, so all renders share them.
pub(super) fn get(name: &str) -> Option<Value> {
    static ALL: LazyLock<FxHashMap<&str, Value>> = LazyLock::new(all);
    static MODULES: LazyLock<Value> = LazyLock::new(python::modules);

    match name {
        "modules" => Some(MODULES.clone()),
        _ => ALL.get(name).cloned(),
    }
}

fn all() -> FxHashMap<&'static str, Value> {
    let api = record([
        ("Relation", relation_class::class()),
        ("Column", column::class()),
    ]);
    let exceptions = methods::object(exceptions, EXCEPTIONS);

    FxHashMap::from_iter([
        // These ask about the project.
        ("ref", inspecting("ref", reference)),
        ("source", inspecting("source", source)),
        ("function", inspecting("function", sql_function)),
        ("doc", function(doc)),
        ("config", config::object()),
        ("var", methods::object(var, &["has_var"])),
        ("env_var", function(env_var)),
        // These ask about the database.
        ("is_incremental", function(is_incremental)),
        ("api", api),
        ("store_result", function(store_result)),
        ("load_result", function(load_result)),
        // These speak to the user.
        ("exceptions", exceptions),
        ("log", function(log)),
        ("print", function(print)),
        // These compute a value.
        ("render", function(render)),
        ("tojson", inspecting("tojson", conversions::to_json)),
        ("fromjson", inspecting("fromjson", conversions::from_json)),
        ("toyaml", inspecting("toyaml", conversions::to_yaml)),
        ("fromyaml", inspecting("fromyaml", conversions::from_yaml)),
        ("local_md5", inspecting("local_md5", conversions::local_md5)),
        ("zip", function(conversions::zip)),
        ("zip_strict", function(conversions::zip_strict)),
        ("set", function(conversions::set)),
        ("set_strict", function(conversions::set_strict)),
        ("dbt_version", DBT_VERSION.into()),
    ])
}

fn reference(state: &mut State, args: Args) -> Outcome {
    let call = RefCall::from_args(args)?;
    Context::of(state)?.host.reference(call)
}

fn source(state: &mut State, args: Args) -> Outcome {
    let source = args.text(0, "source_name")?;
    let table = args.text(1, "table_name")?;
    Context::of(state)?.host.source(&source, &table)
}

fn sql_function(state: &mut State, args: Args) -> Outcome {
    let call = RefCall::from_args(args)
        .map_err(|_| fail("`function` takes a function's name, or a package's and a function's"))?;
    Context::of(state)?.host.function(call)
}

fn doc(state: &mut State, args: Args) -> Outcome {
    let host = &Context::of(state)?.host;
    match args.positional {
        [package, name] => host.doc(package.as_str(), &name.to_string()),
        _ => host.doc(None, &args.text(0, "name")?),
    }
}

fn is_incremental(state: &mut State, _: Args) -> Outcome {
    // To dbt it is a macro.
    note_call(state, BUILT_IN, "is_incremental");
    Context::of(state)?.host.is_incremental().map(Value::from)
}

fn render(state: &mut State, args: Args) -> Outcome {
    Context::of(state)?.render_nested(state, &args.text(0, "string")?)
}

fn var(context: &Context, state: &mut State, method: &str, args: Args) -> Outcome {
    let name = args.text(0, "var_name")?;
    let vars = &context.engine.globals().vars;
    let found = context
        .host
        .replacement("vars", &name)
        .or_else(|| vars.get(&context.package, &name));

    match (method, found) {
        ("has_var", found) => Ok(found.is_some().into()),
        (ITSELF, Some(value)) => match value.as_str() {
            Some(text) if has_tags(text) => context.render_nested(state, text),
            _ => Ok(value),
        },
        (ITSELF, None) => unset_variable(context, &name, args),
        _ => Err(ErrorKind::UnknownMethod.into()),
    }
}

fn unset_variable(context: &Context, name: &str, args: Args) -> Outcome {
    if let Some(default) = args.get(1, "default") {
        return Ok(default);
    }
    // dbt reports it only once the node runs.
    if context.mode == Mode::Discover {
        return Ok(none());
    }

    let known = context.engine.globals().vars.names(&context.package);
    let error = Diagnostic::error(format!("the variable `{name}` is not defined"))
        .help("set it under `vars:` in dbt_project.yml or with --vars, or give `var` a default")
        .suggest(name, known);
    Err(error.into())
}

fn env_var(state: &mut State, args: Args) -> Outcome {
    let name = args.text(0, "var")?;
    if variables::is_secret(&name) {
        return Err(fail(format!(
            "`{name}` is a secret, and its value would end up in a script"
        )));
    }

    if let Some(mock) = Context::of(state)?.host.replacement("env_vars", &name) {
        return Ok(mock);
    }
    if let Some(value) = variables::for_template(&name) {
        return Ok(value.into());
    }
    args.get(1, "default")
        .ok_or_else(|| fail(format!("the environment variable `{name}` is not set")))
}

/// dbt's `exceptions` has many methods. All but the warnings raise an error.
fn exceptions(context: &Context, _: &mut State, method: &str, args: Args) -> Outcome {
    if !EXCEPTIONS.contains(&method) {
        let error = Diagnostic::error(format!("`exceptions` has no method `{method}`"));
        return Err(error.suggest(method, EXCEPTIONS.iter().copied()).into());
    }

    // A method that takes no message is described by its own name and its first argument.
    let subject = args.optional_text(0, "msg")?.unwrap_or_default();
    let takes_message =
        method == "warn" || method == "raise_not_implemented" || method.ends_with("_error");
    let message = if takes_message && !subject.is_empty() {
        subject
    } else {
        format!("{} {subject}", method.replace('_', " "))
    };

    if !method.starts_with("warn") {
        return Err(fail(message.trim()));
    }
    context
        .host
        .report(Diagnostic::warning(message.trim()).event("JinjaLogWarning"));
    Ok("".into())
}

/// Without `info`, dbt writes only to its log file, and we have none.
fn log(state: &mut State, args: Args) -> Outcome {
    if args.flag(1, "info") {
        return print(state, args);
    }
    Ok("".into())
}

fn print(state: &mut State, args: Args) -> Outcome {
    let message = Diagnostic::new(Level::Info, args.text(0, "msg")?);
    Context::of(state)?.host.report(message);
    Ok("".into())
}

/// Tells the user something on behalf of the template that is being rendered.
pub fn report(state: &State, message: Diagnostic) -> Outcome<()> {
    Context::of(state)?.host.report(message);
    Ok(())
}

fn store_result(state: &mut State, args: Args) -> Outcome {
    let table = args.get(2, "agate_table").unwrap_or_else(none);
    keep_result(
        state,
        &args.text(0, "name")?,
        args.need(1, "response")?,
        table,
    )
}

/// Stores a statement's outcome for `load_result`.
pub(super) fn keep_result(state: &State, name: &str, response: Value, table: Value) -> Outcome {
    let rows = table.get_attr("rows").unwrap_or_default();
    let result = record([("response", response), ("data", rows), ("table", table)]);
    locked(&Context::of(state)?.results).insert(name.into(), result);
    Ok("".into())
}

fn load_result(state: &mut State, args: Args) -> Outcome {
    let name = args.need(0, "name")?;
    let stored = locked(&Context::of(state)?.results).get(&name).cloned();
    Ok(stored.unwrap_or_else(none))
}
