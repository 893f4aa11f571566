//! Python's equality, order and membership. minijinja orders any two values, where Python raises an error.

use std::cmp::Ordering;

use minijinja::value::ValueKind;
use minijinja::{Environment, State, Value};

use super::containers::is_hashable;
use super::generator::Generator;
use super::number::Number;
use super::{datetime, type_name};
use crate::diagnostic::Diagnostic;
use crate::jinja::context::Context;
use crate::jinja::{Fields, Mode, Outcome, fail};
use crate::limits;

/// In `a < b < c`, the value of `b`, which is computed once and compared twice.
#[derive(Default)]
struct Middle(Value);

pub(super) fn install(environment: &mut Environment) {
    environment.add_filter("__compare", holds);
    environment.add_filter(
        "__link",
        |state: &mut State, left: &Value, operator: &str, right: &Value| {
            state.get_or_insert_extension_with(Middle::default).0 = right.clone();
            holds(state, left, operator, right)
        },
    );
    environment.add_function("__middle", |state: &State| {
        state.get_extension::<Middle>().map(|it| it.0.clone())
    });
}

pub(super) fn holds(state: &State, left: &Value, operator: &str, right: &Value) -> Outcome<bool> {
    let accepts = match operator {
        "==" => return Ok(equals(left, right)),
        "!=" => return Ok(!equals(left, right)),
        "in" => return contains(state, right, left),
        "not in" => return Ok(!contains(state, right, left)?),
        "<" => Ordering::is_lt,
        "<=" => Ordering::is_le,
        ">" => Ordering::is_gt,
        _ => Ordering::is_ge,
    };
    Ok(order(state, left, right)?.is_some_and(accepts))
}

fn is_set(type_name: &str) -> bool {
    matches!(type_name, "set" | "dict_keys" | "dict_items")
}

pub(super) fn equals(left: &Value, right: &Value) -> bool {
    equals_at(left, right, 0)
}

fn equals_at(left: &Value, right: &Value, depth: usize) -> bool {
    if let (Some(left), Some(right)) = (Number::of(left), Number::of(right)) {
        return left.compare(&right) == Some(Ordering::Equal);
    }
    if left.as_object().is_none() || right.as_object().is_none() || depth > limits::VALUE_DEPTH {
        return left == right;
    }
    let same = |left: &Value, right: &Value| equals_at(left, right, depth + 1);
    match (type_name(left), type_name(right)) {
        (a, b) if is_set(a) && is_set(b) => inclusion(left, right) == Some(Ordering::Equal),
        ("list", "list")
        | ("tuple", "tuple")
        | ("sequence", "list" | "tuple")
        | ("list" | "tuple", "sequence") => {
            let left = left.items();
            let right = right.items();
            left.len() == right.len() && left.iter().zip(&right).all(|(a, b)| same(a, b))
        }
        ("dict", "dict") => {
            let is_shared = |(key, item): &(Value, Value)| {
                entry(right, key).is_some_and(|other| same(item, &other))
            };
            left.len() == right.len() && left.entries().iter().all(is_shared)
        }
        ("datetime", "datetime") => datetime::order(left, right) == Some(Ordering::Equal),
        (a, b) => a == b && left == right,
    }
}

/// Sets are ordered by inclusion, so that two may have no order.
fn inclusion(left: &Value, right: &Value) -> Option<Ordering> {
    let members = |set: &Value| {
        set.items()
            .iter()
            .map(canonical)
            .collect::<indexmap::IndexSet<Value>>()
    };
    let left = members(left);
    let right = members(right);
    (left.is_subset(&right) || right.is_subset(&left)).then(|| left.len().cmp(&right.len()))
}

/// `None` where the two are neither less, equal nor greater.
fn order(state: &State, left: &Value, right: &Value) -> Outcome<Option<Ordering>> {
    if let (Some(left), Some(right)) = (Number::of(left), Number::of(right)) {
        return Ok(left.compare(&right));
    }
    match (type_name(left), type_name(right)) {
        ("str", "str") | ("timedelta", "timedelta") => return Ok(Some(left.cmp(right))),
        (a, b) if is_set(a) && is_set(b) => return Ok(inclusion(left, right)),
        ("list", "list") | ("tuple", "tuple") => {
            let left = left.items();
            let right = right.items();
            return match left.iter().zip(&right).find(|(a, b)| !equals(a, b)) {
                Some((a, b)) => order(state, a, b),
                None => Ok(Some(left.len().cmp(&right.len()))),
            };
        }
        _ => {}
    }
    if let Some(order) = datetime::order(left, right) {
        return Ok(Some(order));
    }
    if Context::excuses(state, left) || Context::excuses(state, right) {
        return Ok(None);
    }

    let error = match (type_name(left), type_name(right)) {
        ("datetime", "datetime") => {
            Diagnostic::error("cannot order a time that has a zone against one that has none")
        }
        (a, b) => Diagnostic::error(format!("cannot order {a} against {b}")),
    };
    if [left, right].iter().any(|side| side.as_str().is_some())
        && (left.is_number() || right.is_number())
    {
        return Err(error
            .help("convert the text with `| int` or `| float`")
            .into());
    }
    Err(error.into())
}

pub(super) fn is_less(state: &State, left: &Value, right: &Value) -> Outcome<bool> {
    Ok(order(state, left, right)? == Some(Ordering::Less))
}

/// Sorts items by the key that stands before each. Equal ones keep their order, in either direction.
pub(super) fn sorted(
    state: &State,
    mut keyed: Vec<(Value, Value)>,
    reverse: bool,
) -> Outcome<Vec<(Value, Value)>> {
    // A merge sort, because the standard library's sorts cannot fail, and may panic on a partial order.
    if keyed.len() < 2 {
        return Ok(keyed);
    }
    state.consume_fuel(keyed.len() as u64 / 8)?;
    let mut merged = Vec::with_capacity(keyed.len());
    let later = keyed.split_off(keyed.len() / 2);
    let mut later = sorted(state, later, reverse)?.into_iter().peekable();

    for item in sorted(state, keyed, reverse)? {
        while let Some((key, _)) = later.peek() {
            let goes_first = if reverse {
                is_less(state, &item.0, key)?
            } else {
                is_less(state, key, &item.0)?
            };
            if !goes_first {
                break;
            }
            merged.extend(later.next());
        }
        merged.push(item);
    }
    merged.extend(later);
    Ok(merged)
}

fn contains(state: &State, container: &Value, item: &Value) -> Outcome<bool> {
    if let Some(generator) = container.downcast_object_ref::<Generator>() {
        return Ok(std::iter::from_fn(|| generator.next()).any(|member| equals(&member, item)));
    }
    match (container.kind(), container.as_str(), item.as_str()) {
        (_, Some(text), Some(part)) => {
            state.consume_fuel(text.len() as u64 / 64)?;
            Ok(text.contains(part))
        }
        (ValueKind::Undefined, ..) => Ok(false),
        (ValueKind::Map, ..) if !is_hashable(item) => Err(fail("a list or dict cannot be a key")),
        (ValueKind::Map, ..) => Ok(look_up(state, container, item).is_some()),
        (ValueKind::Seq | ValueKind::Iterable, ..) => {
            let position = container
                .try_iter()?
                .position(|member| equals(&member, item));
            state.consume_fuel(position.or(container.len()).unwrap_or(0) as u64 / 8)?;
            Ok(position.is_some())
        }
        _ if Context::excuses(state, container) || Context::excuses(state, item) => Ok(false),
        _ => Err(fail(format!(
            "cannot look for {} in {}",
            type_name(item),
            type_name(container)
        ))),
    }
}

/// A value that hashes alike for all that are equal. minijinja does not know that a decimal is a number.
pub(super) fn canonical(value: &Value) -> Value {
    let Some(decimal @ Number::Decimal(_)) = Number::of(value) else {
        return value.clone();
    };
    let candidates = [
        decimal.to_integer().ok().map(Number::Integer),
        Some(Number::Float(decimal.to_float())),
    ];
    let equal = candidates
        .into_iter()
        .flatten()
        .find(|other| decimal.compare(other) == Some(Ordering::Equal));
    match equal {
        Some(number) => number.into(),
        None => super::tuple([decimal.to_float().into(), value.clone()]),
    }
}

fn entry(dict: &Value, key: &Value) -> Option<Value> {
    let dict = dict.as_object()?;
    dict.get_value(key)
        .or_else(|| dict.get_value(&canonical(key)))
}

/// The item of a dict. Only a render that has a query's result can have made a decimal one of its keys.
pub(super) fn look_up(state: &State, dict: &Value, key: &Value) -> Option<Value> {
    let found = entry(dict, key);
    if found.is_none()
        && key.is_number()
        && Context::of(state).is_ok_and(|context| context.mode == Mode::Watch)
    {
        return dict
            .entries()
            .into_iter()
            .find(|(other, _)| equals(other, key))
            .map(|(_, item)| item);
    }
    found
}
