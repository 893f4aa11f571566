//! Python's arithmetic operators, which it also defines on text, lists, sets and dates.

use minijinja::{Environment, Error, State, Value};

use super::decimal::Decimal;
use super::number::{Number, integer};
use super::sequences::iterate;
use super::timedelta::Delta;
use super::{datetime, formats, printing, strings, tuple, type_name};
use crate::jinja::context::Context;
use crate::jinja::{Outcome, Use, fail};

pub(super) fn install(environment: &mut Environment) {
    environment.add_filter("__add", add);
    environment.add_filter("__subtract", subtract);
    environment.add_filter("__multiply", multiply);
    environment.add_filter("__divide", divide);
    environment.add_filter("__floor_divide", floor_divide);
    environment.add_filter("__modulo", modulo);
    environment.add_filter("__power", power);
    environment.add_filter("__negate", negate);
    environment.add_filter("__concatenate", concatenate);
}

pub(super) fn too_large() -> Error {
    fail("this number is too large for delsert")
}

pub(super) fn division_by_zero() -> Error {
    fail("this divides by zero")
}

fn is_sequence(value: &Value) -> bool {
    matches!(type_name(value), "list" | "tuple" | "sequence")
}

fn concatenate(left: &Value, right: &Value) -> Outcome {
    match (left.as_str(), right.as_str()) {
        (Some(left), Some(right)) => Ok([left, right].concat().into()),
        _ => Ok((printing::text(left)? + &printing::text(right)?).into()),
    }
}

pub(super) fn add(state: &mut State, left: &Value, right: &Value) -> Outcome {
    match (type_name(left), type_name(right)) {
        ("str", "str") => return concatenate(left, right),
        ("list", "tuple") | ("tuple", "list") => return mismatch(state, "+", left, right),
        _ => {}
    }
    if is_sequence(left) && is_sequence(right) {
        let items = [iterate(state, left)?, iterate(state, right)?].concat();
        state.consume_fuel(items.len() as u64)?;
        return Ok(if left.is_tuple() {
            tuple(items)
        } else {
            items.into()
        });
    }
    if let Some(result) = datetime::add(left, right) {
        return result;
    }
    match operands(state, left, right) {
        Operands::Integers(a, b) => whole(a.checked_add(b)),
        Operands::Floats(a, b) => Ok((a + b).into()),
        Operands::Decimals(a, b) => Ok(a.plus(&b)?.into()),
        Operands::Other => mismatch(state, "+", left, right),
    }
}

fn subtract(state: &mut State, left: &Value, right: &Value) -> Outcome {
    if matches!(
        (type_name(left), type_name(right)),
        ("set", "set") | ("dict_keys", _) | (_, "dict_keys")
    ) {
        return super::set(state, left)?.call_method(
            state,
            "difference",
            std::slice::from_ref(right),
        );
    }
    if let Some(result) = datetime::subtract(left, right) {
        return result;
    }
    match operands(state, left, right) {
        Operands::Integers(a, b) => whole(a.checked_sub(b)),
        Operands::Floats(a, b) => Ok((a - b).into()),
        Operands::Decimals(a, b) => Ok(a.minus(&b)?.into()),
        Operands::Other => mismatch(state, "-", left, right),
    }
}

pub(super) fn multiply(state: &mut State, left: &Value, right: &Value) -> Outcome {
    match operands(state, left, right) {
        Operands::Integers(a, b) => whole(a.checked_mul(b)),
        Operands::Floats(a, b) => Ok((a * b).into()),
        Operands::Decimals(a, b) => Ok(a.times(&b)?.into()),
        Operands::Other => match (Number::of(left), Number::of(right)) {
            (None, Some(factor)) if can_be_multiplied(left, &factor) => {
                multiplied(state, left, &factor)
            }
            (Some(factor), None) if can_be_multiplied(right, &factor) => {
                multiplied(state, right, &factor)
            }
            _ => mismatch(state, "*", left, right),
        },
    }
}

fn can_be_multiplied(value: &Value, factor: &Number) -> bool {
    match factor {
        Number::Integer(_) => is_sequence(value) || matches!(type_name(value), "str" | "timedelta"),
        Number::Float(_) => type_name(value) == "timedelta",
        Number::Decimal(_) => false,
    }
}

/// A text, a list or a duration, so many times.
fn multiplied(state: &State, value: &Value, factor: &Number) -> Outcome {
    if let Some(delta) = value.downcast_object_ref::<Delta>() {
        return delta.times(factor);
    }
    let count = usize::try_from(factor.to_integer()?.max(0)).map_err(|_| too_large())?;
    if let Some(text) = value.as_str() {
        return Ok(strings::repeated(text, count)?.into());
    }

    let once = iterate(state, value)?;
    let length = once.len().saturating_mul(count);
    state.consume_fuel(length as u64)?;
    let items = once.iter().cycle().take(length).cloned();
    Ok(if value.is_tuple() {
        tuple(items)
    } else {
        items.collect::<Vec<_>>().into()
    })
}

pub(super) fn divide(state: &mut State, left: &Value, right: &Value) -> Outcome {
    match operands(state, left, right) {
        Operands::Integers(_, 0) | Operands::Floats(_, 0.0) => Err(division_by_zero()),
        Operands::Integers(a, b) => Ok((a as f64 / b as f64).into()),
        Operands::Floats(a, b) => Ok((a / b).into()),
        Operands::Decimals(a, b) => Ok(a.divided(&b)?.into()),
        Operands::Other => match (
            left.downcast_object_ref::<Delta>(),
            right.downcast_object_ref::<Delta>(),
        ) {
            (Some(a), Some(b)) => divide(state, &integer(a.0), &integer(b.0)),
            _ => mismatch(state, "/", left, right),
        },
    }
}

fn floor_divide(state: &mut State, left: &Value, right: &Value) -> Outcome {
    match operands(state, left, right) {
        Operands::Integers(a, b) => {
            let multiple = a.checked_sub(integer_remainder(a, b)?);
            whole(multiple.and_then(|multiple| multiple.checked_div(b)))
        }
        Operands::Floats(a, b) => Ok(((a - float_remainder(a, b)?) / b)
            .round()
            .copysign(a / b)
            .into()),
        Operands::Decimals(a, b) => Ok(a.quotient_and_remainder(&b)?.0.into()),
        Operands::Other => mismatch(state, "//", left, right),
    }
}

pub(super) fn modulo(state: &mut State, left: &Value, right: &Value) -> Outcome {
    if let Some(format) = left.as_str() {
        return Ok(formats::percent(state, format, right)?.into());
    }
    match operands(state, left, right) {
        Operands::Integers(a, b) => Ok(integer(integer_remainder(a, b)?)),
        Operands::Floats(a, b) => Ok(float_remainder(a, b)?.into()),
        Operands::Decimals(a, b) => Ok(a.quotient_and_remainder(&b)?.1.into()),
        Operands::Other => mismatch(state, "%", left, right),
    }
}

/// Python's remainder has the sign of the divisor.
fn integer_remainder(dividend: i128, divisor: i128) -> Outcome<i128> {
    let rest = dividend.checked_rem(divisor).ok_or_else(division_by_zero)?;
    Ok(if rest != 0 && (rest < 0) != (divisor < 0) {
        rest + divisor
    } else {
        rest
    })
}

fn float_remainder(dividend: f64, divisor: f64) -> Outcome<f64> {
    if divisor == 0.0 {
        return Err(division_by_zero());
    }
    let rest = dividend % divisor;
    Ok(if rest != 0.0 && (rest < 0.0) != (divisor < 0.0) {
        rest + divisor
    } else {
        rest.copysign(divisor)
    })
}

pub(super) fn power(state: &mut State, left: &Value, right: &Value) -> Outcome {
    let result = match operands(state, left, right) {
        Operands::Integers(a, b @ 0..) => {
            return whole(u32::try_from(b).ok().and_then(|b| a.checked_pow(b)));
        }
        Operands::Integers(a, b) => (a as f64).powf(b as f64),
        Operands::Floats(a, b) => a.powf(b),
        Operands::Decimals(a, b) => return Ok(a.raised(&b)?.into()),
        Operands::Other => return mismatch(state, "**", left, right),
    };
    if result.is_finite() {
        Ok(result.into())
    } else {
        Err(fail("`**` has no result for these numbers"))
    }
}

fn negate(state: &mut State, value: &Value) -> Outcome {
    match Number::of(value) {
        Some(Number::Decimal(number)) => Ok(number.negated()?.into()),
        Some(_) => multiply(state, value, &(-1).into()),
        None if type_name(value) == "timedelta" => multiply(state, value, &(-1).into()),
        None => Err(fail(format!("cannot use `-` on {}", type_name(value)))),
    }
}

/// Two numbers, brought to one kind.
enum Operands {
    Integers(i128, i128),
    Floats(f64, f64),
    Decimals(Decimal, Decimal),
    Other,
}

fn operands(state: &State, left: &Value, right: &Value) -> Operands {
    let (Some(a), Some(b)) = (Number::of(left), Number::of(right)) else {
        Context::watch(state, Use::Inspect, left);
        Context::watch(state, Use::Inspect, right);
        return Operands::Other;
    };
    match (&a, &b) {
        (Number::Integer(a), Number::Integer(b)) => Operands::Integers(*a, *b),
        (Number::Decimal(_), _) | (_, Number::Decimal(_)) => match (a.exact(), b.exact()) {
            (Some(a), Some(b)) => Operands::Decimals(a, b),
            _ => Operands::Other,
        },
        _ => Operands::Floats(a.to_float(), b.to_float()),
    }
}

fn whole(result: Option<i128>) -> Outcome {
    result.map(integer).ok_or_else(too_large)
}

fn mismatch(state: &State, symbol: &str, left: &Value, right: &Value) -> Outcome {
    if (left.is_undefined() || right.is_undefined()) && Context::is_tentative(state) {
        return Ok(Value::UNDEFINED);
    }
    Err(fail(format!(
        "cannot use `{symbol}` on {} and {}",
        type_name(left),
        type_name(right)
    )))
}
