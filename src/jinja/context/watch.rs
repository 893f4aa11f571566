//! Showing the host how a template uses its values.

use minijinja::value::{Rest, ValueOrKwargs};
use minijinja::{Environment, State, Value};

use super::Context;
use crate::jinja::{Args, Mode, Outcome, Use, function};

pub(in crate::jinja) fn install(environment: &mut Environment) {
    environment.add_function("__watch", watch);
    environment.add_filter("__watch", watch);
    environment.add_filter("__match", matches);
    environment.add_function("__run", interpreter);
    environment.add_filter("__apply", apply);
}

fn interpreter(state: &State) -> Outcome {
    Ok(Context::of(state)?.host.interpreter())
}

/// `value|__apply('name', ...)`: the host's interpreter applies the filter of that name.
fn apply(state: &mut State, value: &Value, name: &Value, rest: Rest<ValueOrKwargs>) -> Outcome {
    let mut all = vec![name.clone(), value.clone()];
    all.extend(rest.into_values());
    interpreter(state)?.call_method(state, "apply", &all)
}

/// The rewriter puts a call of this around each value whose content matters. `detail` is the name
/// of the filter or test, or the constant that the value is compared with.
fn watch(state: &mut State, value: &Value, how: &str, detail: Rest<Value>) -> Value {
    let detail = detail.first().cloned().unwrap_or_default();
    let how = match how {
        "inspect" => Use::Inspect,
        "condition" => Use::Condition,
        "filter" => Use::Filter(detail.as_str().unwrap_or_default()),
        "test" => Use::Test(detail.as_str().unwrap_or_default()),
        operator => Use::Compare {
            operator,
            constant: &detail,
        },
    };
    match Context::of(state) {
        Ok(context) if context.mode == Mode::Symbolic => context.host.watch_operand(how, value),
        Ok(context) if context.mode == Mode::Watch => context.host.watch(how, value),
        _ => value.clone(),
    }
}

/// `==`, `!=`, `in` or `not in`, of which the host sees each side together with the other.
fn matches(state: &mut State, left: &Value, operator: &str, right: &Value) -> Outcome {
    let with = |constant| Use::Compare { operator, constant };
    let left = Context::watch(state, with(right), left);
    let right = match operator {
        "==" | "!=" => Context::watch(state, with(&left), right),
        _ => Context::watch(state, Use::Inspect, right),
    };
    state.apply_filter("__compare", &[left, operator.into(), right])
}

/// A function whose result depends on the content of its arguments.
pub(in crate::jinja) fn inspecting(
    name: &'static str,
    body: impl Fn(&mut State, Args) -> Outcome + Send + Sync + 'static,
) -> Value {
    function(move |state, args| {
        inspect_arguments(state, name, args);
        body(state, args)
    })
}

/// Tells the host that a result depends on the content of each argument, positional or named.
pub(super) fn inspect_arguments(state: &State, callee: &str, args: Args) {
    for value in args.positional {
        Context::watch(state, Use::Argument(callee), value);
    }
    for (_, value) in args.all_named() {
        Context::watch(state, Use::Argument(callee), &value);
    }
}
