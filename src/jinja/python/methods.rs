//! The methods that a value's own type does not answer: those of text and of frozen containers,
//! and those that all containers share.

use minijinja::value::ValueKind;
use minijinja::{ErrorKind, State, UndefinedBehavior, Value};

use super::containers::{Part, View, checked_key, is_frozen, list, own};
use super::operators::membership::look_up;
use super::types::Type;
use super::{PASTED, inspect_all, markup, strings};
use crate::jinja::context::Context;
use crate::jinja::{Args, Fields, Map, Outcome, Use, fail, none, readable};

/// The methods that change a list or a dict.
pub const MUTATING: [&str; 11] = [
    "popitem",
    "append",
    "extend",
    "insert",
    "pop",
    "remove",
    "clear",
    "reverse",
    "sort",
    "update",
    "setdefault",
];

pub fn call(state: &mut State, value: &Value, method: &str, args: &[Value]) -> Outcome {
    let is_absent = value.is_undefined() || value.is_none();
    if is_absent && state.undefined_behavior() == UndefinedBehavior::Chainable {
        return Ok(Value::UNDEFINED);
    }

    match value.kind() {
        ValueKind::String => on_string(state, value, method, args),
        ValueKind::Map => on_mapping(state, value, method, args),
        ValueKind::Seq | ValueKind::Iterable => on_sequence(state, value, method, args),
        ValueKind::Number if method == "is_integer" && !value.is_integer() => {
            Ok((f64::try_from(value.clone())?.fract() == 0.0).into())
        }
        _ => Err(ErrorKind::UnknownMethod.into()),
    }
}

fn on_string(state: &mut State, value: &Value, method: &str, args: &[Value]) -> Outcome {
    // A script can strip spaces from a value that it fetches, but not other characters.
    let how = if method == "strip" && !args.is_empty() {
        Use::Inspect
    } else {
        Use::Method(method)
    };
    let value = Context::watch(state, how, value);

    for argument in args {
        let is_pasted = method == "format" || (method == "join" && argument.as_str().is_none());
        let how = if is_pasted { PASTED } else { Use::Inspect };
        Context::watch(state, how, argument);
    }

    let text = value.as_str().unwrap_or_default();
    // While parsing, `config.get` gives an empty text for any value, even a dict or a list.
    if text.is_empty() && is_of_container(method) && Context::is_tentative(state) {
        return Ok(Value::UNDEFINED);
    }
    if !value.is_safe() {
        return strings::method(state, text, method, Args::new(args));
    }

    let mut args = args.to_vec();
    match (method, args.get_mut(1)) {
        ("format" | "format_map" | "join", _) => {
            return Err(fail(format!(
                "delsert has no `{method}` for text that is marked as HTML"
            )));
        }
        ("replace" | "ljust" | "rjust" | "center", Some(added)) => *added = markup::escape(added)?,
        _ => {}
    }
    Ok(markup::like(
        &value,
        strings::method(state, text, method, Args::new(&args))?,
    ))
}

fn is_of_container(method: &str) -> bool {
    MUTATING.contains(&method) || matches!(method, "get" | "items" | "keys" | "values" | "copy")
}

fn on_mapping(state: &mut State, mapping: &Value, method: &str, args: &[Value]) -> Outcome {
    match method {
        "keys" => Ok(View::of(mapping, Part::Keys).into()),
        "values" => Ok(View::of(mapping, Part::Values).into()),
        "items" => Ok(View::of(mapping, Part::Items).into()),
        "get" => get(state, mapping, Args::new(args)),
        "copy" => {
            let entries: Map = mapping.entries().into_iter().collect();
            own(state, Value::from_object(entries))
        }
        _ => on_temporary(state, mapping, method, args),
    }
}

fn get(state: &State, mapping: &Value, args: Args) -> Outcome {
    // dbt's own mappings take `default` by name, which a dict does not.
    if Type::of(mapping) == Type::Dict {
        args.only_positional("get", 2)?;
    }
    let key = checked_key(state, &args.need(0, "key")?)?;
    let found = look_up(state, mapping, &key);
    readable(
        found
            .or_else(|| args.get(1, "default"))
            .unwrap_or_else(none),
    )
}

fn on_sequence(state: &mut State, sequence: &Value, method: &str, args: &[Value]) -> Outcome {
    match (Type::of(sequence), method) {
        (Type::List, _)
        | (Type::Tuple | Type::Range | Type::Sequence, "index" | "count")
        | (Type::Sequence, "copy") => {}
        _ => return Err(ErrorKind::UnknownMethod.into()),
    }
    let search = match method {
        "index" => list::index,
        "count" => list::count,
        "copy" => return own(state, sequence.items().into()),
        _ => return on_temporary(state, sequence, method, args),
    };
    Context::watch(state, Use::Inspect, sequence);
    inspect_all(state, args);
    Ok(search(state, sequence, Args::new(args))?.into())
}

/// A container that has no name yet is still frozen, as in `'a.b'.split('.').pop()`. Nothing else
/// can see it, so the method may change a copy.
fn on_temporary(state: &mut State, container: &Value, method: &str, args: &[Value]) -> Outcome {
    if !is_frozen(container) || !MUTATING.contains(&method) {
        return Err(ErrorKind::UnknownMethod.into());
    }
    own(state, container.clone())?.call_method(state, method, args)
}

#[cfg(test)]
mod tests {
    use crate::jinja::python::testing::{printed, refusal};

    #[test]
    fn a_temporary_can_be_changed() {
        assert_eq!(printed("'a.b'.split('.').pop()"), "b");
    }

    #[test]
    fn a_list_lacks_the_methods_of_a_dict() {
        assert!(refusal("[1].update([2])").contains("no method named update"));
    }
}
