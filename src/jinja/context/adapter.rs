//! `adapter`: what dbt answers from its connection, answered by the host.
//!
//! See <https://docs.getdbt.com/reference/dbt-jinja-functions/adapter>.

use std::fmt;
use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr};
use minijinja::{State, Value};

use super::column::{ColumnOrigin, column_value};
use super::members::{bound_method, is_among, lack_of, lacking, lacking_function};
use super::relation_class::EPHEMERAL_PREFIX;
use super::{Context, RelationValue, inspect_arguments};
use crate::diagnostic::Diagnostic;
use crate::jinja::{Args, Fields, Mode, Outcome, fail, none, python};
use crate::sql::{Column, Relation};

/// The methods that dbt's adapter has for every engine.
const METHODS: &str = "\
    add_query already_exists assert_valid_snapshot_target_given_strategy build_catalog_relation cache_added \
    cache_dropped cache_renamed check_schema_exists commit convert_type create_schema dispatch drop_relation \
    drop_schema execute expand_target_column_types get_catalog_integration get_column_schema_from_query \
    get_columns_in_relation get_columns_in_table get_hard_deletes_behavior get_incremental_strategy_macro \
    get_missing_columns get_partitions_metadata get_pseudocolumns_for_relation get_relation quote \
    quote_as_configured quote_seed_column rename_relation render_raw_columns_constraints \
    render_raw_model_constraints run_sql_for_tests standardize_grants_dict truncate_relation type \
    valid_snapshot_target";

#[derive(Debug)]
pub(super) struct Adapter(pub Arc<Context>);

impl Object for Adapter {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str()? {
            "behavior" => Some(self.0.engine.globals().invocation.behavior.clone()),
            "config" => Some(self.0.engine.globals().config.clone()),
            "Relation" => Some(super::relation_class::class()),
            name if has_method(&self.0, name) => {
                Some(bound_method(Value::from_dyn_object(self.clone()), name))
            }
            _ => None,
        }
    }

    fn call_method(self: &Arc<Self>, state: &mut State, name: &str, args: &[Value]) -> Outcome {
        method(&self.0, state, name, Args::new(args))
    }
}

fn has_method(context: &Context, name: &str) -> bool {
    let is_own = context
        .facts()
        .is_ok_and(|facts| is_among(facts.adapter.adapter_members, name));
    is_own || is_among(METHODS, name)
}

fn method(context: &Context, state: &mut State, name: &str, args: Args) -> Outcome {
    // The SQL of a query may hold placeholders, which the host deals with itself.
    if !matches!(
        name,
        "execute" | "add_query" | "get_column_schema_from_query"
    ) {
        inspect_arguments(state, name, args);
    }

    match name {
        "dispatch" => dispatch(context, args),
        "type" => context.engine.globals().target.get_attr("type"),
        "quote" => quote(context, &args.text(0, "identifier")?),
        "quote_as_configured" => quote_as_configured(context, args),
        "quote_seed_column" => match args.given(1, "quote_config") {
            Some(is_quoted) if !is_quoted.is_true() => args.need(0, "column"),
            _ => quote(context, &args.text(0, "column")?),
        },
        // A script has no connection to check and no cache of relations to keep.
        "verify_database" | "commit" | "cache_added" | "cache_dropped" | "cache_renamed" => {
            Ok("".into())
        }
        _ if context.mode == Mode::Discover => Ok(empty_answer(name)),
        _ => database_method(context, state, name, args),
    }
}

/// During dbt's parse pass, nothing reaches the database.
fn empty_answer(name: &str) -> Value {
    match name {
        "get_columns_in_relation"
        | "get_columns_in_table"
        | "get_missing_columns"
        | "get_column_schema_from_query" => Vec::<Value>::new().into(),
        "already_exists" | "check_schema_exists" => false.into(),
        "execute" => python::tuple(["".into(), none()]),
        _ => none(),
    }
}

fn database_method(context: &Context, state: &mut State, name: &str, args: Args) -> Outcome {
    match name {
        "get_columns_in_relation" => {
            let relation = RelationValue::from_argument(context, &args.need(0, "relation")?)?;
            columns_in(context, &relation)
        }
        "get_columns_in_table" => {
            columns_in(context, &in_own_database(context, args, "identifier")?)
        }
        "get_missing_columns" => missing_columns(context, args),
        "get_column_schema_from_query" => columns_of_query(context, state, args),

        "get_relation" => get_relation(context, args),
        "already_exists" => {
            let relation = in_own_database(context, args, "name")?;
            Ok(context.host.kind_of(&relation)?.is_some().into())
        }
        "check_schema_exists" => {
            let values = [args.need(0, "database")?, args.need(1, "schema")?];
            call_macro(context, state, "delsert_has_schema", &values)
        }

        "execute" => execute(context, args),
        "add_query" => add_query(context, args),
        "create_schema" | "drop_schema" | "drop_relation" | "truncate_relation" => {
            change_relations(context, state, name, args, &["relation"])
        }
        "rename_relation" => change_relations(
            context,
            state,
            name,
            args,
            &["from_relation", "to_relation"],
        ),
        _ => Err(unavailable(context, name).into()),
    }
}

/// As in dbt, such a method calls the macro of its name. Each of its parameters is a relation.
fn change_relations(
    context: &Context,
    state: &mut State,
    method: &str,
    args: Args,
    parameters: &[&str],
) -> Outcome {
    let mut relations = vec![];
    for (position, parameter) in parameters.iter().enumerate() {
        let given = args.need(position, parameter)?;
        relations.push(RelationValue::value_of_argument(context, given)?);
    }
    call_macro(context, state, method, &relations)?;
    Ok("".into())
}

fn call_macro(context: &Context, state: &mut State, name: &str, values: &[Value]) -> Outcome {
    let found = context
        .built_in(name)
        .unwrap_or_else(|| lacking_function(name));
    found.call(state, values)
}

fn unavailable(context: &Context, name: &str) -> Diagnostic {
    if !has_method(context, name) {
        let error = Diagnostic::error(format!("`adapter` has no method `{name}`"));
        return error.suggest(name, METHODS.split(' '));
    }
    lack_of(&format!("adapter.{name}"))
        .help("write what it does as SQL and pass that to `run_query`")
}

/// What the database says of a statement, which only a connection could hear.
#[derive(Debug)]
struct Response;

impl Object for Response {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        is_among("_message code rows_affected query_id", name)
            .then(|| lacking(&format!("response.{name}")))
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("OK")
    }
}

fn execute(context: &Context, args: Args) -> Outcome {
    if args.flag(3, "limit") {
        return Err(fail(
            "`adapter.execute` takes no `limit` in a script: write it into the SQL",
        ));
    }
    let table = context.host.query(&args.text(0, "sql")?)?;
    Ok(python::tuple([Value::from_object(Response), table]))
}

fn add_query(context: &Context, args: Args) -> Outcome {
    if args.flag(2, "bindings") {
        return Err(fail(
            "`adapter.add_query` takes no `bindings` in a script: write the values into the SQL",
        ));
    }
    context.host.query(&args.text(0, "sql")?)?;
    Ok(python::tuple(["connection", "cursor"].map(lacking)))
}

fn dispatch(context: &Context, args: Args) -> Outcome {
    let name = args.text(0, "macro_name")?;
    let namespace = args.optional_text(1, "macro_namespace")?;
    let library = context.library();
    if let Some(found) = library.dispatch(&name, namespace.as_deref(), &context.package) {
        library.check_dispatched(found, &context.package)?;
        return Ok(Value::from_dyn_object(found.clone()));
    }
    if context.dbt_dispatches(&name) {
        return Ok(lacking_function(&name));
    }

    let engine = context.engine.globals().target.get_attr("type")?;
    Err(fail(format!(
        "no macro implements `{name}` for {engine}: expected `default__{name}`"
    )))
}

fn quote(context: &Context, name: &str) -> Outcome {
    Ok(context.syntax()?.quoted(name).into())
}

fn quote_as_configured(context: &Context, args: Args) -> Outcome {
    let quoting = context.engine.globals().quoting;
    let is_quoted = match args.text(1, "quote_key")?.as_str() {
        "database" => quoting.database,
        "schema" => quoting.schema,
        "identifier" => quoting.identifier,
        _ => false,
    };
    if is_quoted {
        quote(context, &args.text(0, "identifier")?)
    } else {
        args.need(0, "identifier")
    }
}

/// The relation that a schema and the argument after it name.
fn in_own_database(context: &Context, args: Args, parameter: &str) -> Outcome<Relation> {
    let globals = context.engine.globals();
    Ok(Relation {
        database: globals.target.text("database").unwrap_or_default(),
        schema: args.text(0, "schema")?,
        identifier: args.text(1, parameter)?,
        quoting: globals.quoting,
    })
}

fn columns_in(context: &Context, relation: &Relation) -> Outcome {
    column_list(context, relation, context.host.columns(relation)?)
}

/// Only the names are known. A template that reads a type fails.
fn columns_of_query(context: &Context, state: &mut State, args: Args) -> Outcome {
    let names = call_macro(
        context,
        state,
        "get_columns_in_query",
        &[args.need(0, "sql")?],
    )?;
    let mut columns = vec![];
    for name in names.items() {
        let column = Column::new(&python::text(&name)?, None);
        columns.push(column_value(column, context.facts()?, None));
    }
    Ok(columns.into())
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
    let mut values = vec![];
    for column in columns {
        let origin = ColumnOrigin {
            host: context.host.clone(),
            relation: relation.clone(),
        };
        values.push(column_value(column, context.facts()?, Some(origin)));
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
    if relation.schema.is_empty() && relation.identifier.starts_with(EPHEMERAL_PREFIX) {
        return Ok(none());
    }

    let Some(kind) = context.host.kind_of(&relation)? else {
        return Ok(none());
    };
    Ok(RelationValue::in_context(context, relation)?
        .of_kind(kind.name())
        .into())
}
