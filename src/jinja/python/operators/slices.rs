//! `a[start:stop:step]`: <https://docs.python.org/3/library/stdtypes.html#common-sequence-operations>.

use minijinja::{State, Value};

use crate::jinja::context::Context;
use crate::jinja::python::containers::{Range, tuple};
use crate::jinja::python::markup;
use crate::jinja::python::numbers::{Number, too_large};
use crate::jinja::python::types::Type;
use crate::jinja::{Outcome, fail};

/// A bound that is left out is `none`.
pub fn slice(state: &State, value: &Value, start: &Value, stop: &Value, step: &Value) -> Outcome {
    let value_type = Type::of(value);
    if value_type != Type::Str && !value_type.is_sequence() && value_type != Type::Range {
        if Context::is_unknown_yet(state, value) {
            return Ok(Value::UNDEFINED);
        }
        return Err(fail(format!("cannot take a slice of {value_type}")));
    }

    let items: Vec<Value> = value.try_iter()?.collect();
    state.consume_fuel(items.len() as u64 / 64)?;
    let positions = positions(
        items.len(),
        bound(state, start)?,
        bound(state, stop)?,
        bound(state, step)?,
    )?;
    if let Some(range) = value.downcast_object_ref::<Range>() {
        let step = i64::try_from(range.step * positions.step).map_err(|_| too_large())?;
        return Ok(Value::from_object(Range {
            start: range.at(positions.start),
            stop: range.at(positions.stop),
            step: step.into(),
        }));
    }

    let chosen = (0..positions.length()).map(|index| &items[positions.at(index as i128) as usize]);
    Ok(match value_type {
        Type::Str => markup::like(
            value,
            chosen.filter_map(Value::as_str).collect::<String>().into(),
        ),
        Type::Tuple => tuple(chosen.cloned()),
        _ => chosen.cloned().collect::<Vec<_>>().into(),
    })
}

fn bound(state: &State, value: &Value) -> Outcome<Option<i128>> {
    match Number::of(value) {
        Some(Number::Integer(number)) => Ok(Some(number.clamp(i64::MIN.into(), i64::MAX.into()))),
        _ if value.is_none() || Context::is_unknown_yet(state, value) => Ok(None),
        _ => Err(fail(format!(
            "a slice takes whole numbers, not {}",
            Type::of(value)
        ))),
    }
}

fn positions(
    length: usize,
    start: Option<i128>,
    stop: Option<i128>,
    step: Option<i128>,
) -> Outcome<Range> {
    let length = length as i128;
    let step = step.unwrap_or(1);
    let (first, past_last) = match step {
        0 => return Err(fail("the step of a slice cannot be zero")),
        1.. => (0, length),
        _ => (length - 1, -1),
    };

    let inside = |index: i128| {
        let from_start = if index < 0 { index + length } else { index };
        from_start.clamp(first.min(past_last), first.max(past_last))
    };
    Ok(Range {
        start: start.map_or(first, inside),
        stop: stop.map_or(past_last, inside),
        step,
    })
}
