//! Jinja's global functions, where minijinja's differ:
//! <https://jinja.palletsprojects.com/en/stable/templates/#list-of-global-functions>.

use minijinja::{Environment, State, Value};

use super::containers::{given_entries, own};
use super::cycler::cycler;
use super::types::Type;
use crate::jinja::context::Context;
use crate::jinja::{Args, Map, Outcome, fail, function};

pub fn install(environment: &mut Environment) {
    let stock_range = stock_global(environment, "range");
    let strict_range = function(move |state, args| range(state, &stock_range, args));
    environment.add_global("range", strict_range);

    let stock_namespace = stock_global(environment, "namespace");
    let namespace = function(move |state, args| {
        let attributes = dict(state, args)?;
        stock_namespace.call(state, &[attributes])
    });
    environment.add_global("namespace", namespace);

    environment.add_global("dict", function(dict));
    environment.add_global("cycler", function(cycler));
    environment.add_function("joiner", minijinja_contrib::globals::joiner);
    environment.remove_global("debug");
}

fn stock_global(environment: &Environment, wanted: &str) -> Value {
    let found = environment.globals().find(|(name, _)| *name == wanted);
    found.map(|(_, global)| global).unwrap_or_default()
}

/// minijinja takes a float for a bound, where Python raises an error.
fn range(state: &mut State, stock_range: &Value, args: Args) -> Outcome {
    for bound in args.positional {
        let bound_type = Type::of(bound);
        if matches!(bound_type, Type::Int | Type::Bool) {
            continue;
        }
        if Context::excuses(state, bound) {
            return Ok(Vec::<Value>::new().into());
        }
        return Err(fail(format!(
            "`range` takes whole numbers, not {bound_type}"
        )));
    }
    stock_range.call(state, args.positional)
}

fn dict(state: &mut State, args: Args) -> Outcome {
    let mut entries = Map::new();
    for (key, item) in given_entries(args)? {
        entries.insert(key, own(state, item)?);
    }
    Ok(Value::from_object(entries))
}

#[cfg(test)]
mod tests {
    use crate::jinja::python::testing::{printed, refusal};

    #[test]
    fn range_refuses_a_float() {
        assert_eq!(
            refusal("range(2.0)"),
            "`range` takes whole numbers, not float"
        );
    }

    #[test]
    fn dict_takes_pairs_and_names() {
        assert_eq!(printed("dict([('a', 1)], b=2)"), "{'a': 1, 'b': 2}");
    }
}
