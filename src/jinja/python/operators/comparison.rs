//! Python's equality and order. minijinja orders any two values, where Python raises an error.
//!
//! <https://docs.python.org/3/reference/expressions.html#value-comparisons>

use std::cmp::Ordering;

use indexmap::IndexSet;
use minijinja::{Error, State, Value};

use super::membership::{canonical, contains, entry};
use crate::diagnostic::Diagnostic;
use crate::jinja::context::Context;
use crate::jinja::python::datetime;
use crate::jinja::python::numbers::Number;
use crate::jinja::python::types::Type;
use crate::jinja::{Fields, Outcome};
use crate::limits;

/// Whether `left operator right` is true.
pub fn holds(state: &State, left: &Value, operator: &str, right: &Value) -> Outcome<bool> {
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

/// In `a < b < c`, the value of `b`, which is computed once and compared twice.
#[derive(Default)]
struct Middle(Value);

/// Compares as [`holds`] does, and keeps `right` for the next comparison of the chain.
pub fn link(state: &mut State, left: &Value, operator: &str, right: &Value) -> Outcome<bool> {
    *state.get_or_insert_extension_with(Middle::default) = Middle(right.clone());
    holds(state, left, operator, right)
}

/// The operand that [`link`] kept last.
pub fn middle(state: &State) -> Option<Value> {
    let Middle(value) = state.get_extension()?;
    Some(value.clone())
}

pub fn equals(left: &Value, right: &Value) -> bool {
    equals_at(left, right, 0)
}

fn equals_at(left: &Value, right: &Value, depth: usize) -> bool {
    if let (Some(left), Some(right)) = (Number::of(left), Number::of(right)) {
        return left.compare(&right) == Some(Ordering::Equal);
    }
    if left.as_object().is_none() || right.as_object().is_none() || depth > limits::VALUE_DEPTH {
        return left == right;
    }

    match (Type::of(left), Type::of(right)) {
        (a, b) if a.is_set_like() && b.is_set_like() => {
            inclusion(left, right) == Some(Ordering::Equal)
        }
        (Type::List, Type::List)
        | (Type::Tuple, Type::Tuple)
        | (Type::Range, Type::Range)
        | (Type::Sequence, Type::List | Type::Tuple)
        | (Type::List | Type::Tuple, Type::Sequence) => have_equal_items(left, right, depth + 1),
        (Type::Dict, Type::Dict) => have_equal_entries(left, right, depth + 1),
        (Type::DateTime, Type::DateTime) => datetime::order(left, right) == Some(Ordering::Equal),
        (a, b) => a == b && left == right,
    }
}

fn have_equal_items(left: &Value, right: &Value, depth: usize) -> bool {
    let left = left.items();
    let right = right.items();
    left.len() == right.len() && left.iter().zip(&right).all(|(a, b)| equals_at(a, b, depth))
}

fn have_equal_entries(left: &Value, right: &Value, depth: usize) -> bool {
    if left.len() != right.len() {
        return false;
    }
    left.entries()
        .iter()
        .all(|(key, item)| match entry(right, key) {
            Some(other) => equals_at(item, &other, depth),
            None => false,
        })
}

/// Sets are ordered by inclusion, so two of them may have no order.
fn inclusion(left: &Value, right: &Value) -> Option<Ordering> {
    let left: IndexSet<Value> = left.items().iter().map(canonical).collect();
    let right: IndexSet<Value> = right.items().iter().map(canonical).collect();
    if left.is_subset(&right) || right.is_subset(&left) {
        Some(left.len().cmp(&right.len()))
    } else {
        None
    }
}

pub fn is_less(state: &State, left: &Value, right: &Value) -> Outcome<bool> {
    Ok(order(state, left, right)? == Some(Ordering::Less))
}

/// `None` where the two are neither less, equal nor greater.
fn order(state: &State, left: &Value, right: &Value) -> Outcome<Option<Ordering>> {
    if let (Some(left), Some(right)) = (Number::of(left), Number::of(right)) {
        return Ok(left.compare(&right));
    }

    match (Type::of(left), Type::of(right)) {
        (Type::Str, Type::Str) | (Type::Timedelta, Type::Timedelta) => Ok(Some(left.cmp(right))),
        (Type::List, Type::List) | (Type::Tuple, Type::Tuple) => {
            order_items(state, &left.items(), &right.items())
        }
        (a, b) if a.is_set_like() && b.is_set_like() => Ok(inclusion(left, right)),
        _ => match datetime::order(left, right) {
            Some(order) => Ok(Some(order)),
            None if Context::is_unknown_yet(state, left)
                || Context::is_unknown_yet(state, right) =>
            {
                Ok(None)
            }
            None => Err(unordered(left, right)),
        },
    }
}

/// The first items that differ decide. If there are none, the shorter sequence is less.
fn order_items(state: &State, left: &[Value], right: &[Value]) -> Outcome<Option<Ordering>> {
    for (a, b) in left.iter().zip(right) {
        if !equals(a, b) {
            return order(state, a, b);
        }
    }
    Ok(Some(left.len().cmp(&right.len())))
}

fn unordered(left: &Value, right: &Value) -> Error {
    let mut error = match (Type::of(left), Type::of(right)) {
        (Type::DateTime, Type::DateTime) => {
            Diagnostic::error("cannot order a time that has a zone against one that has none")
        }
        (a, b) => Diagnostic::error(format!("cannot order {a} against {b}")),
    };

    let has_text = left.as_str().is_some() || right.as_str().is_some();
    let has_number = left.is_number() || right.is_number();
    if has_text && has_number {
        error = error.help("convert the text with `| int` or `| float`");
    }
    error.into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jinja::python::testing::{printed, refusal};
    use crate::jinja::python::tuple;

    #[test]
    fn numbers_are_equal_across_kinds_but_sequences_are_not() {
        assert!(equals(
            &vec![Value::from(1)].into(),
            &vec![Value::from(1.0)].into()
        ));
        assert!(equals(&true.into(), &1.into()));
        assert!(!equals(&vec![Value::from(1)].into(), &tuple([1.into()])));
    }

    #[test]
    fn two_sets_may_have_no_order() {
        assert_eq!(
            inclusion(&vec![1].into(), &vec![2, 1].into()),
            Some(Ordering::Less)
        );
        assert_eq!(inclusion(&vec![1].into(), &vec![2, 3].into()), None);
    }

    #[test]
    fn only_like_values_have_an_order() {
        assert_eq!(printed("[1, 'a'] is lt([2, 0])"), "True");
        assert_eq!(refusal("'1' is lt(2)"), "cannot order str against int");
    }
}
