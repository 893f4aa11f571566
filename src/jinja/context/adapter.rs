//! `adapter`: what dbt answers from its connection, answered by the host.

use minijinja::{State, Value};

use super::{Context, RelationValue, column_value};
use crate::diagnostic::Diagnostic;
use crate::jinja::{Args, Fields, Mode, Outcome, Use, fail, none, python};
use crate::sql::Relation;

pub(super) const METHODS: &[&str] = &[
    "dispatch",
    "quote",
    "quote_as_configured",
    "type",
    "get_columns_in_relation",
    "get_missing_columns",
    "get_relation",
    "execute",
];

pub(super) fn method(context: &Context, state: &mut State, name: &str, args: Args) -> Outcome {
    let (host, globals) = (&context.host, context.engine.globals());
    if name != "execute" {
        args.positional
            .iter()
            .for_each(|value| drop(Context::watch(state, Use::Inspect, value)));
    }
    let offline = context.mode == Mode::Discover;
    let columns = |position: usize, parameter: &str| {
        let relation = RelationValue::from_argument(context, &args.need(position, parameter)?)?;
        Ok::<_, minijinja::Error>((host.columns(&relation)?, relation))
    };
    match name {
        "dispatch" => {
            let (name, namespace) = (
                args.text(0, "macro_name")?,
                args.optional_text(1, "macro_namespace")?,
            );
            match context
                .library()
                .dispatch(&name, namespace.as_deref(), &context.package)
            {
                Some(found) => Ok(Value::from_dyn_object(found.clone())),
                None => Err(fail(format!(
                    "no macro implements `{name}` for {}: expected `default__{name}`",
                    globals.target.get_attr("type")?
                ))),
            }
        }
        "type" => globals.target.get_attr("type"),
        "quote" => Ok(context
            .syntax()?
            .quoted(&args.text(0, "identifier")?)
            .into()),
        "quote_as_configured" => {
            let quoted = match args.text(1, "quote_key")?.as_str() {
                "database" => globals.quoting.database,
                "schema" => globals.quoting.schema,
                _ => globals.quoting.identifier,
            };
            if quoted {
                method(context, state, "quote", args)
            } else {
                args.need(0, "identifier")
            }
        }
        "get_columns_in_relation" | "get_missing_columns" if offline => {
            Ok(Vec::<Value>::new().into())
        }
        "get_columns_in_relation" | "get_missing_columns" => {
            let (mut found, relation) = columns(
                0,
                if name == "get_missing_columns" {
                    "from_relation"
                } else {
                    "relation"
                },
            )?;
            let syntax = context.syntax()?;
            if name == "get_missing_columns" {
                let (present, _) = columns(1, "to_relation")?;
                found.retain(|column| {
                    !present
                        .iter()
                        .any(|other| syntax.same_name(&other.name, &column.name))
                });
            }
            Ok(found
                .into_iter()
                .map(|column| column_value(column, syntax, Some((host.clone(), relation.clone()))))
                .collect::<Vec<_>>()
                .into())
        }
        "get_relation" if offline => Ok(none()),
        "get_relation" => {
            let part = |position, name| {
                Ok::<_, minijinja::Error>(args.optional_text(position, name)?.unwrap_or_default())
            };
            let relation = Relation {
                database: part(0, "database")?,
                schema: part(1, "schema")?,
                identifier: part(2, "identifier")?,
                quoting: globals.quoting,
            };
            // This is the path of an ephemeral model, which is never in the database.
            if relation.schema.is_empty() && relation.identifier.starts_with("__dbt__cte__") {
                return Ok(none());
            }
            match host.kind_of(&relation)? {
                Some(kind) => Ok(RelationValue::in_context(context, relation)?
                    .of_kind(kind.name())
                    .into()),
                None => Ok(none()),
            }
        }
        "execute" => Ok(python::tuple([
            "OK".into(),
            if offline {
                none()
            } else {
                host.query(&args.text(0, "sql")?)?
            },
        ])),
        "create_schema" | "drop_relation" | "truncate_relation" | "rename_relation" if !offline => {
            let relation = args.need(
                0,
                if name == "rename_relation" {
                    "from_relation"
                } else {
                    "relation"
                },
            )?;
            let kind = relation
                .text("type")
                .unwrap_or("table".into())
                .replace('_', " ");
            // Unlike dbt's, this DROP has no CASCADE.
            host.query(&match name {
                "create_schema" => format!(
                    "create schema if not exists {}",
                    context.syntax()?.quoted(
                        &RelationValue::from_argument(context, &relation)?
                            .stored(context.syntax()?)
                            .schema
                    )
                ),
                "drop_relation" => format!("drop {kind} if exists {relation}"),
                "truncate_relation" => format!("delete from {relation}"),
                _ => {
                    let renamed =
                        RelationValue::from_argument(context, &args.need(1, "to_relation")?)?
                            .stored(context.syntax()?);
                    format!(
                        "alter {kind} {relation} rename to {}",
                        context.syntax()?.quoted(&renamed.identifier)
                    )
                }
            })?;
            Ok("".into())
        }
        "verify_database" | "commit" | "cache_added" | "cache_dropped" => Ok("".into()),
        _ if offline => Ok(none()),
        _ => {
            let error = Diagnostic::error(format!(
                "`adapter.{name}` needs a database connection, which delsert never opens"
            ));
            Err(error
                .help("write what it does as SQL and pass that to `run_query`")
                .suggest(name, METHODS)
                .into())
        }
    }
}
