//! `adapter`: what dbt answers from its connection, answered by the host.
//!
//! See <https://docs.getdbt.com/reference/dbt-jinja-functions/adapter>.

use minijinja::{State, Value};

use super::column::{ColumnOrigin, column_value};
use super::{Context, RelationValue, methods};
use crate::diagnostic::Diagnostic;
use crate::jinja::{Args, Fields, Mode, Outcome, Use, fail, none, python};
use crate::sql::{Column, Relation};

const METHODS: &[&str] = &[
    "dispatch",
    "quote",
    "quote_as_configured",
    "type",
    "get_columns_in_relation",
    "get_missing_columns",
    "get_relation",
    "execute",
];

pub(super) fn object() -> Value {
    methods::object(method, METHODS)
}

fn method(context: &Context, state: &mut State, name: &str, args: Args) -> Outcome {
    // The SQL of a query may hold placeholders, which the host deals with itself.
    if name != "execute" {
        for value in args.positional {
            Context::watch(state, Use::Inspect, value);
        }
    }

    match name {
        "dispatch" => dispatch(context, args),
        "type" => context.engine.globals().target.get_attr("type"),
        "quote" => quote(context, args),
        "quote_as_configured" => quote_as_configured(context, args),
        // A script has no connection to check and no cache of relations to keep.
        "verify_database" | "commit" | "cache_added" | "cache_dropped" => Ok("".into()),
        _ if context.mode == Mode::Discover => Ok(empty_answer(name)),
        _ => database_method(context, name, args),
    }
}

/// During dbt's parse pass, nothing reaches the database.
fn empty_answer(name: &str) -> Value {
    match name {
        "get_columns_in_relation" | "get_missing_columns" => Vec::<Value>::new().into(),
        "execute" => response(none()),
        _ => none(),
    }
}

fn database_method(context: &Context, name: &str, args: Args) -> Outcome {
    let statement = match name {
        "get_columns_in_relation" => return columns_in_relation(context, args),
        "get_missing_columns" => return missing_columns(context, args),
        "get_relation" => return get_relation(context, args),
        "execute" => return context.host.query(&args.text(0, "sql")?).map(response),

        "create_schema" => create_schema(context, args)?,
        "drop_relation" => drop_relation(args)?,
        "truncate_relation" => format!("delete from {}", args.need(0, "relation")?),
        "rename_relation" => rename_relation(context, args)?,
        _ => return Err(needs_connection(name).into()),
    };
    context.host.query(&statement)?;
    Ok("".into())
}

fn needs_connection(name: &str) -> Diagnostic {
    Diagnostic::error(format!(
        "`adapter.{name}` needs a database connection, which delsert never opens"
    ))
    .help("write what it does as SQL and pass that to `run_query`")
    .suggest(name, METHODS)
}

/// What `execute` gives: a status and the table of results.
fn response(table: Value) -> Value {
    python::tuple(["OK".into(), table])
}

fn dispatch(context: &Context, args: Args) -> Outcome {
    let name = args.text(0, "macro_name")?;
    let namespace = args.optional_text(1, "macro_namespace")?;
    let library = context.library();
    let Some(found) = library.dispatch(&name, namespace.as_deref(), &context.package) else {
        let engine = context.engine.globals().target.get_attr("type")?;
        return Err(fail(format!(
            "no macro implements `{name}` for {engine}: expected `default__{name}`"
        )));
    };
    Ok(Value::from_dyn_object(found.clone()))
}

fn quote(context: &Context, args: Args) -> Outcome {
    let syntax = context.syntax()?;
    Ok(syntax.quoted(&args.text(0, "identifier")?).into())
}

fn quote_as_configured(context: &Context, args: Args) -> Outcome {
    let quoting = context.engine.globals().quoting;
    let is_quoted = match args.text(1, "quote_key")?.as_str() {
        "database" => quoting.database,
        "schema" => quoting.schema,
        _ => quoting.identifier,
    };
    if is_quoted {
        quote(context, args)
    } else {
        args.need(0, "identifier")
    }
}

fn columns_in_relation(context: &Context, args: Args) -> Outcome {
    let relation = RelationValue::from_argument(context, &args.need(0, "relation")?)?;
    let columns = context.host.columns(&relation)?;
    column_list(context, &relation, columns)
}

fn missing_columns(context: &Context, args: Args) -> Outcome {
    let from = RelationValue::from_argument(context, &args.need(0, "from_relation")?)?;
    let mut columns = context.host.columns(&from)?;
    let to = RelationValue::from_argument(context, &args.need(1, "to_relation")?)?;
    let present = context.host.columns(&to)?;

    let syntax = context.syntax()?;
    columns.retain(|column| {
        !present
            .iter()
            .any(|other| syntax.same_name(&other.name, &column.name))
    });
    column_list(context, &from, columns)
}

fn column_list(context: &Context, relation: &Relation, columns: Vec<Column>) -> Outcome {
    let syntax = context.syntax()?;
    let mut values = vec![];
    for column in columns {
        let origin = ColumnOrigin {
            host: context.host.clone(),
            relation: relation.clone(),
        };
        values.push(column_value(column, syntax, Some(origin)));
    }
    Ok(values.into())
}

fn get_relation(context: &Context, args: Args) -> Outcome {
    let relation = Relation {
        database: args.optional_text(0, "database")?.unwrap_or_default(),
        schema: args.optional_text(1, "schema")?.unwrap_or_default(),
        identifier: args.optional_text(2, "identifier")?.unwrap_or_default(),
        quoting: context.engine.globals().quoting,
    };
    // This is the path of an ephemeral model, which is never in the database.
    if relation.schema.is_empty() && relation.identifier.starts_with("__dbt__cte__") {
        return Ok(none());
    }

    let Some(kind) = context.host.kind_of(&relation)? else {
        return Ok(none());
    };
    Ok(RelationValue::in_context(context, relation)?
        .of_kind(kind.name())
        .into())
}

fn create_schema(context: &Context, args: Args) -> Outcome<String> {
    let syntax = context.syntax()?;
    let relation = RelationValue::from_argument(context, &args.need(0, "relation")?)?;
    let schema = syntax.quoted(&relation.stored(syntax).schema);
    Ok(format!("create schema if not exists {schema}"))
}

/// Unlike dbt's, this DROP has no CASCADE.
fn drop_relation(args: Args) -> Outcome<String> {
    let relation = args.need(0, "relation")?;
    Ok(format!(
        "drop {} if exists {relation}",
        kind_in_sql(&relation)
    ))
}

fn rename_relation(context: &Context, args: Args) -> Outcome<String> {
    let syntax = context.syntax()?;
    let from = args.need(0, "from_relation")?;
    let to = RelationValue::from_argument(context, &args.need(1, "to_relation")?)?;
    let name = syntax.quoted(&to.stored(syntax).identifier);
    Ok(format!(
        "alter {} {from} rename to {name}",
        kind_in_sql(&from)
    ))
}

fn kind_in_sql(relation: &Value) -> String {
    match relation.text("type") {
        Some(kind) => kind.replace('_', " "),
        None => "table".into(),
    }
}
