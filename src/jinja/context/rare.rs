//! The rest of dbt's context: names that mostly serve its own materializations.

use minijinja::value::ValueKind;
use minijinja::{State, Value};

use super::members::{lacking, lacking_function};
use super::{column, functions, inspecting};
use crate::jinja::macro_call::Returned;
use crate::jinja::{Args, Fields, Map, Outcome, fail, function, none, python, record};

/// One of these names, for a template whose host has no value of its own for it.
pub(super) fn get(name: &str) -> Option<Value> {
    Some(match name {
        "diff_of_two_dicts" => inspecting("diff_of_two_dicts", diff_of_two_dicts),
        "try_or_compiler_error" => function(try_or_compiler_error),
        "store_raw_result" => function(store_raw_result),
        "validation" => record([("any", function(validate_any))]),
        // It copies SQL to dbt's target folder, which no database reads.
        "write" => function(|_, _| Ok("".into())),

        "column" => column::class(),
        "env" => record([]),
        "sql" | "compiled_code" | "defer_relation" => none(),
        "pre_hooks" | "post_hooks" | "selected_resources" => Vec::<Value>::new().into(),

        "adapter_macro" => function(|_, _| {
            Err(fail(
                "`adapter_macro` is gone from dbt: use `adapter.dispatch`",
            ))
        }),
        "function" | "load_agate_table" | "metric" | "submit_python_job" => lacking_function(name),
        "context_macro_stack" | "sql_now" | "_sql_results" => lacking(name),
        _ => return None,
    })
}

/// For each key of the first dict, the items that the second lacks. Letter case does not count.
fn diff_of_two_dicts(_: &mut State, args: Args) -> Outcome {
    let folded = |value: &Value| value.to_string().to_lowercase();
    let first = dict_argument(args, 0, "dict_a")?;
    let mut second = Map::new();
    for (key, items) in dict_argument(args, 1, "dict_b")? {
        second.insert(folded(&key).into(), items);
    }

    let mut difference = Map::new();
    for (key, items) in first {
        let Some(others) = second.get(&Value::from(folded(&key))) else {
            difference.insert(key, items);
            continue;
        };
        let others: Vec<String> = others.try_iter()?.map(|other| folded(&other)).collect();
        let missing: Vec<Value> = items
            .try_iter()?
            .filter(|item| !others.contains(&folded(item)))
            .collect();
        if !missing.is_empty() {
            difference.insert(key, missing.into());
        }
    }
    Ok(Value::from_object(difference))
}

fn dict_argument(args: Args, position: usize, name: &str) -> Outcome<Vec<(Value, Value)>> {
    let given = args.need(position, name)?;
    if given.kind() != ValueKind::Map {
        return Err(fail(format!("`{name}` must be a dict")));
    }
    Ok(given.entries())
}

/// Calls a function with the remaining arguments, and replaces its error by a message.
fn try_or_compiler_error(state: &mut State, args: Args) -> Outcome {
    let [message, callee, ..] = args.positional else {
        return Err(fail(
            "`try_or_compiler_error` takes a message and a function",
        ));
    };
    let message = python::text(message)?;
    callee
        .call(state, &args.to_vec()[2..])
        .map_err(|error| match Returned::value_of(&error) {
            Some(_) => error,
            None => fail(message.trim()),
        })
}

fn store_raw_result(state: &mut State, args: Args) -> Outcome {
    let given = |position, name| args.get(position, name).unwrap_or_else(none);
    let response = record([
        ("_message", given(1, "message")),
        ("code", given(2, "code")),
        ("rows_affected", given(3, "rows_affected")),
    ]);
    functions::keep_result(
        state,
        &args.text(0, "name")?,
        response,
        given(4, "agate_table"),
    )
}

/// Makes a function that fails for any value but these.
fn validate_any(_: &mut State, args: Args) -> Outcome {
    let allowed = args.positional.to_vec();
    Ok(function(move |_, args| {
        let value = args.need(0, "value")?;
        if allowed.contains(&value) {
            return Ok(none());
        }
        let allowed = python::text(&allowed.clone().into())?;
        Err(fail(format!("expected one of {allowed}, not `{value}`")))
    }))
}
