//! `in`, and finding a key in a dict.
//!
//! <https://docs.python.org/3/reference/expressions.html#membership-test-operations>

use std::cmp::Ordering;

use minijinja::value::ValueKind;
use minijinja::{State, Value};

use super::comparison::equals;
use crate::jinja::context::Context;
use crate::jinja::python::containers::{Generator, is_hashable, tuple, unhashable_key};
use crate::jinja::python::numbers::Number;
use crate::jinja::python::types::Type;
use crate::jinja::{Fields, Outcome, fail};

pub fn contains(state: &State, container: &Value, item: &Value) -> Outcome<bool> {
    // As in Python, the search uses up a generator as far as the item.
    if let Some(generator) = container.downcast_object_ref::<Generator>() {
        while let Some(member) = generator.next() {
            if equals(&member, item) {
                return Ok(true);
            }
        }
        return Ok(false);
    }
    if let (Some(text), Some(part)) = (container.as_str(), item.as_str()) {
        state.consume_fuel(text.len() as u64 / 64)?;
        return Ok(text.contains(part));
    }

    match container.kind() {
        ValueKind::Undefined => Ok(false),
        ValueKind::Map if !is_hashable(item) => Err(unhashable_key()),
        _ if matches!(
            (Type::of(container), Type::of(item)),
            (Type::Set | Type::DictKeys, Type::List | Type::Dict)
        ) =>
        {
            Err(unhashable_key())
        }
        ValueKind::Map => match look_up(state, container, item) {
            // One of dbt's objects may give none for a key that it lacks.
            Some(found) if found.is_none() && Type::of(container) == Type::Mapping => {
                Ok(container.try_iter()?.any(|key| equals(&key, item)))
            }
            found => Ok(found.is_some()),
        },
        ValueKind::Seq | ValueKind::Iterable => {
            let position = container
                .try_iter()?
                .position(|member| equals(&member, item));
            let searched = position.or(container.len()).unwrap_or(0);
            state.consume_fuel(searched as u64 / 8)?;
            Ok(position.is_some())
        }
        _ if Context::is_unknown_yet(state, container) || Context::is_unknown_yet(state, item) => {
            Ok(false)
        }
        _ => {
            let item = Type::of(item);
            let container = Type::of(container);
            Err(fail(format!("cannot look for {item} in {container}")))
        }
    }
}

/// A value that hashes alike for all that are equal. minijinja does not know that a decimal is a
/// number, so a decimal becomes the integer or the float that it equals.
pub fn canonical(value: &Value) -> Value {
    let Some(decimal @ Number::Decimal(_)) = Number::of(value) else {
        return value.clone();
    };
    let is_same = |other: &Number| decimal.compare(other) == Some(Ordering::Equal);

    if let Ok(whole) = decimal.to_integer().map(Number::Integer)
        && is_same(&whole)
    {
        return whole.into();
    }
    let nearest = Number::Float(decimal.to_float());
    if is_same(&nearest) {
        return nearest.into();
    }
    // The float spreads the hashes, and the decimal tells apart those that share a float.
    tuple([nearest.into(), value.clone()])
}

/// The item of a dict that the hash of a key leads to.
pub fn entry(dict: &Value, key: &Value) -> Option<Value> {
    let dict = dict.as_object()?;
    dict.get_value(key)
        .or_else(|| dict.get_value(&canonical(key)))
}

/// The item of a dict whose key equals `key`.
pub fn look_up(state: &State, dict: &Value, key: &Value) -> Option<Value> {
    if let Some(item) = entry(dict, key) {
        return Some(item);
    }

    // The hash of a number does not lead to a key that is a decimal. Only a render that has a
    // query's result can have made such a key, so the others are spared the search.
    let may_equal_decimal =
        key.is_number() && Context::of(state).is_ok_and(|context| context.mode.watches());
    if !may_equal_decimal {
        return None;
    }
    let (_, item) = dict
        .entries()
        .into_iter()
        .find(|(other, _)| equals(other, key))?;
    Some(item)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jinja::python::Decimal;

    fn key(decimal: &str) -> Value {
        canonical(&Decimal::parse(decimal).unwrap().into())
    }

    #[test]
    fn a_decimal_is_the_same_key_as_the_number_that_it_equals() {
        assert_eq!(key("2.00"), Value::from(2));
        assert_eq!(key("0.50"), Value::from(0.5));
        assert_eq!(key("0.10"), key("0.1"));
        assert_ne!(key("0.1"), Value::from(0.1));
    }
}
