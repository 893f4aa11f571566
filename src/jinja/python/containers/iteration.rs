//! Iteration as Python has it: `None` is not iterable, and a generator can be read only once.

use minijinja::value::ValueKind;
use minijinja::{State, Value};

use super::{Generator, own};
use crate::diagnostic::Diagnostic;
use crate::jinja::context::Context;
use crate::jinja::python::types::{Type, is};
use crate::jinja::{Outcome, fail};

pub fn is_iterable(value: &Value) -> bool {
    match value.kind() {
        ValueKind::Undefined | ValueKind::String | ValueKind::Seq | ValueKind::Iterable => true,
        ValueKind::Map => Type::of(value) != Type::Namespace,
        _ => false,
    }
}

/// The items that a loop would see. A generator has none left afterwards.
pub fn iterate(state: &State, value: &Value) -> Outcome<Vec<Value>> {
    if let Some(generator) = value.downcast_object_ref::<Generator>() {
        return Ok(generator.drain());
    }
    if !is_iterable(value) {
        if Context::is_unknown_yet(state, value) {
            return Ok(vec![]);
        }
        let error = Diagnostic::error(format!("cannot loop over {}", Type::of(value)))
            .help("give it a list; an empty one is written `[]`");
        return Err(error.into());
    }

    let items: Vec<Value> = value.try_iter()?.collect();
    state.consume_fuel(items.len() as u64 / 4)?;

    // minijinja's iterators report an error as an item.
    match items.iter().find(|item| item.kind() == ValueKind::Invalid) {
        Some(invalid) => Err(fail(invalid.to_string())),
        None => Ok(items),
    }
}

/// What a `for` runs over. A list stays itself, so that the loop sees what is added to it.
pub fn looped(state: &mut State, value: Value) -> Outcome {
    // minijinja does not know the length of a loop over text.
    if is_iterable(&value) && !is::<Generator>(&value) && value.as_str().is_none() {
        return own(state, value);
    }
    let items = iterate(state, &value)?;
    own(state, items.into())
}

#[cfg(test)]
mod tests {
    use minijinja::Environment;

    use super::*;
    use crate::jinja::python::containers::generator;

    #[test]
    fn a_generator_is_read_once() {
        let environment = Environment::new();
        let state = environment.empty_state();
        let once = generator(vec![1.into()]);

        assert_eq!(iterate(&state, &once).unwrap(), [Value::from(1)]);
        assert!(iterate(&state, &once).unwrap().is_empty());
    }
}
