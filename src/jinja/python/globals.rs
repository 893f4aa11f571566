//! Jinja's global functions, where minijinja's differ:
//! <https://jinja.palletsprojects.com/en/stable/templates/#list-of-global-functions>.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use minijinja::value::{Object, ObjectRepr};
use minijinja::{Environment, ErrorKind, State, Value};

use super::containers::{Range, checked_key, given_entries, iterate, own};
use super::cycler::cycler;
use super::types::Type;
use crate::jinja::context::Context;
use crate::jinja::{Args, Map, Outcome, Use, fail, function, none};

/// The limit of the sandbox in which dbt renders.
const LONGEST_RANGE: usize = 100_000;

pub fn install(environment: &mut Environment) {
    environment.add_global("range", function(range));

    let stock_namespace = stock_global(environment, "namespace");
    let namespace = function(move |state, args| {
        let attributes = dict(state, args)?;
        if attributes.try_iter()?.any(|name| name.as_str().is_none()) {
            return Err(fail("the names in a namespace must be text"));
        }
        stock_namespace.call(state, &[attributes])
    });
    environment.add_global("namespace", namespace);

    environment.add_global("dict", Value::from_object(DictClass));
    environment.add_global("cycler", function(cycler));
    environment.add_global("joiner", function(joiner));
    environment.remove_global("debug");
}

fn stock_global(environment: &Environment, wanted: &str) -> Value {
    let found = environment.globals().find(|(name, _)| *name == wanted);
    found.map(|(_, global)| global).unwrap_or_default()
}

fn range(state: &mut State, args: Args) -> Outcome {
    args.only_positional("range", 3)?;
    let mut bounds = vec![];
    for bound in args.positional {
        match Type::of(bound) {
            Type::Int | Type::Bool => bounds.push(i128::from(i64::try_from(bound.clone())?)),
            _ if Context::is_unknown_yet(state, bound) => return Ok(Vec::<Value>::new().into()),
            other => return Err(fail(format!("`range` takes whole numbers, not {other}"))),
        }
    }

    let range = match bounds[..] {
        [stop] => Range {
            start: 0,
            stop,
            step: 1,
        },
        [start, stop] => Range {
            start,
            stop,
            step: 1,
        },
        [start, stop, step] if step != 0 => Range { start, stop, step },
        _ => return Err(fail("`range` needs an end, and a step other than zero")),
    };
    if range.length() > LONGEST_RANGE {
        return Err(fail(format!("a range has at most {LONGEST_RANGE} numbers")));
    }
    Ok(Value::from_object(range))
}

fn joiner(_: &mut State, args: Args) -> Outcome {
    args.only("joiner", &["sep"])?;
    let separator = args.get(0, "sep").unwrap_or(", ".into());
    let was_called = AtomicBool::new(false);
    Ok(function(move |_, _| {
        if was_called.swap(true, Relaxed) {
            return Ok(separator.clone());
        }
        Ok("".into())
    }))
}

/// The name `dict`, which has a method besides being called.
#[derive(Debug)]
pub struct DictClass;

impl Object for DictClass {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        dict(state, Args::new(args))
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        if method != "fromkeys" {
            return Err(ErrorKind::UnknownMethod.into());
        }
        let args = Args::new(args);
        args.only_positional(method, 2)?;
        let keys = Context::watch(state, Use::Inspect, &args.need(0, "iterable")?);
        let item = own(state, args.get(1, "value").unwrap_or_else(none))?;

        let mut entries = Map::new();
        for key in iterate(state, &keys)? {
            entries.insert(checked_key(state, &key)?, item.clone());
        }
        Ok(Value::from_object(entries))
    }
}

fn dict(state: &mut State, args: Args) -> Outcome {
    let mut entries = Map::new();
    for (key, item) in given_entries(state, args)? {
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
