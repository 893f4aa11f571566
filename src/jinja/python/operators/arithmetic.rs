//! Python's arithmetic operators, which it also defines on text, lists, sets and dates.
//!
//! <https://docs.python.org/3/reference/expressions.html#binary-arithmetic-operations>

use minijinja::{State, Value};

use crate::jinja::context::Context;
use crate::jinja::python::containers::{iterate, set, tuple};
use crate::jinja::python::datetime::{self, Timedelta};
use crate::jinja::python::numbers::{Decimal, Number, division_by_zero, integer, too_large};
use crate::jinja::python::types::Type;
use crate::jinja::python::{formats, markup, printing, strings};
use crate::jinja::{Outcome, Use, fail};

/// Two numbers, brought to one kind.
enum Operands {
    Integers(i128, i128),
    Floats(f64, f64),
    Decimals(Decimal, Decimal),
    /// One is no number, or one is a decimal and the other a float.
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

/// Python's integers have no limit. Ours have 128 bits, and an overflow is an error.
fn unless_overflowed(result: Option<i128>) -> Outcome {
    result.map(integer).ok_or_else(too_large)
}

/// Refuses the operands, unless one of them is missing only until a later render.
fn mismatch(state: &State, symbol: &str, left: &Value, right: &Value) -> Outcome {
    if (left.is_undefined() || right.is_undefined()) && Context::is_tentative(state) {
        return Ok(Value::UNDEFINED);
    }
    let left = Type::of(left);
    let right = Type::of(right);
    Err(fail(format!("cannot use `{symbol}` on {left} and {right}")))
}

/// A tuple if `original` is one, and otherwise a list.
fn sequence_like(original: &Value, items: Vec<Value>) -> Value {
    if original.is_tuple() {
        tuple(items)
    } else {
        items.into()
    }
}

/// Jinja's `~`.
pub fn concatenate(left: &Value, right: &Value) -> Outcome {
    let joined = match (left.as_str(), right.as_str()) {
        (Some(left), Some(right)) => [left, right].concat(),
        _ => printing::text(left)? + &printing::text(right)?,
    };
    Ok(joined.into())
}

pub fn add(state: &mut State, left: &Value, right: &Value) -> Outcome {
    match (Type::of(left), Type::of(right)) {
        (Type::Str, Type::Str) if left.is_safe() || right.is_safe() => {
            let left = markup::escape(left)?;
            return Ok(markup::like(
                &left,
                concatenate(&left, &markup::escape(right)?)?,
            ));
        }
        (Type::Str, Type::Str) => return concatenate(left, right),
        (Type::List, Type::Tuple) | (Type::Tuple, Type::List) => {
            return mismatch(state, "+", left, right);
        }
        (a, b) if a.is_sequence() && b.is_sequence() => {
            let mut items = iterate(state, left)?;
            items.extend(iterate(state, right)?);
            state.consume_fuel(items.len() as u64)?;
            return Ok(sequence_like(left, items));
        }
        _ => {}
    }
    if let Some(sum) = datetime::add(left, right) {
        return sum;
    }

    match operands(state, left, right) {
        Operands::Integers(a, b) => unless_overflowed(a.checked_add(b)),
        Operands::Floats(a, b) => Ok((a + b).into()),
        Operands::Decimals(a, b) => Ok(a.plus(&b)?.into()),
        Operands::Other => mismatch(state, "+", left, right),
    }
}

pub fn subtract(state: &mut State, left: &Value, right: &Value) -> Outcome {
    let is_set_difference = matches!(
        (Type::of(left), Type::of(right)),
        (Type::Set, Type::Set) | (Type::DictKeys, _) | (_, Type::DictKeys)
    );
    if is_set_difference {
        return set(state, left)?.call_method(state, "difference", std::slice::from_ref(right));
    }
    if let Some(difference) = datetime::subtract(left, right) {
        return difference;
    }

    match operands(state, left, right) {
        Operands::Integers(a, b) => unless_overflowed(a.checked_sub(b)),
        Operands::Floats(a, b) => Ok((a - b).into()),
        Operands::Decimals(a, b) => Ok(a.minus(&b)?.into()),
        Operands::Other => mismatch(state, "-", left, right),
    }
}

pub fn multiply(state: &mut State, left: &Value, right: &Value) -> Outcome {
    match operands(state, left, right) {
        Operands::Integers(a, b) => unless_overflowed(a.checked_mul(b)),
        Operands::Floats(a, b) => Ok((a * b).into()),
        Operands::Decimals(a, b) => Ok(a.times(&b)?.into()),
        Operands::Other => match (Number::of(left), Number::of(right)) {
            (None, Some(factor)) if can_repeat(left, &factor) => repeat(state, left, &factor),
            (Some(factor), None) if can_repeat(right, &factor) => repeat(state, right, &factor),
            _ => mismatch(state, "*", left, right),
        },
    }
}

fn can_repeat(value: &Value, factor: &Number) -> bool {
    match (Type::of(value), factor) {
        (Type::Timedelta, Number::Integer(_) | Number::Float(_)) => true,
        (other, Number::Integer(_)) => other == Type::Str || other.is_sequence(),
        _ => false,
    }
}

/// Multiplies a text, a sequence or a duration.
fn repeat(state: &State, value: &Value, factor: &Number) -> Outcome {
    if let Some(duration) = value.downcast_object_ref::<Timedelta>() {
        return Ok(duration.times(factor)?.into());
    }
    let count = usize::try_from(factor.to_integer()?.max(0)).map_err(|_| too_large())?;
    if let Some(text) = value.as_str() {
        return Ok(markup::like(value, strings::repeated(text, count)?.into()));
    }

    let once = iterate(state, value)?;
    let length = once.len().saturating_mul(count);
    state.consume_fuel(length as u64)?;
    let items = once.iter().cycle().take(length).cloned().collect();
    Ok(sequence_like(value, items))
}

pub fn divide(state: &mut State, left: &Value, right: &Value) -> Outcome {
    match operands(state, left, right) {
        Operands::Integers(a, b) => exact_quotient(a, b),
        Operands::Floats(a, b) => float_quotient(a, b),
        Operands::Decimals(a, b) => Ok(a.divided(&b)?.into()),
        Operands::Other => {
            if let Some(a) = left.downcast_object_ref::<Timedelta>()
                && let Some(b) = right.downcast_object_ref::<Timedelta>()
            {
                return exact_quotient(a.micros, b.micros);
            }
            if let Some(duration) = left.downcast_object_ref::<Timedelta>()
                && let Some(Number::Integer(divisor)) = Number::of(right)
            {
                return Ok(duration.divided(divisor)?.into());
            }
            mismatch(state, "/", left, right)
        }
    }
}

/// Rounds only once, so long numbers are not first made floats.
fn exact_quotient(dividend: i128, divisor: i128) -> Outcome {
    if dividend == 0 || divisor == 0 {
        return float_quotient(dividend as f64, divisor as f64);
    }
    let sign = (dividend.signum() * divisor.signum()) as f64;
    let divisor = divisor.unsigned_abs();
    let mut quotient = dividend.unsigned_abs() / divisor;
    let mut remainder = dividend.unsigned_abs() % divisor;

    // Long division, to more binary digits than a float has. The last says whether any are left.
    let mut scale = 1.0;
    while quotient < 1 << 64 {
        remainder *= 2;
        quotient = quotient * 2 + remainder / divisor;
        remainder %= divisor;
        scale *= 2.0;
    }
    quotient |= u128::from(remainder != 0);
    Ok((sign * quotient as f64 / scale).into())
}

fn float_quotient(dividend: f64, divisor: f64) -> Outcome {
    if divisor == 0.0 {
        return Err(division_by_zero());
    }
    Ok((dividend / divisor).into())
}

/// Takes the remainder off first, so that the division is exact and agrees with `%`.
pub fn floor_divide(state: &mut State, left: &Value, right: &Value) -> Outcome {
    match operands(state, left, right) {
        Operands::Integers(a, b) => {
            let multiple = a
                .checked_sub(integer_remainder(a, b)?)
                .ok_or_else(too_large)?;
            unless_overflowed(multiple.checked_div(b))
        }
        Operands::Floats(a, b) => {
            let multiple = a - float_remainder(a, b)?;
            let quotient = (multiple / b).round();
            // A zero keeps the sign of the true quotient.
            Ok(quotient.copysign(a / b).into())
        }
        Operands::Decimals(a, b) => {
            let (quotient, _) = a.quotient_and_remainder(&b)?;
            Ok(quotient.into())
        }
        Operands::Other => match (micros(left), micros(right), Type::of(right)) {
            (Some(a), Some(b), _) => floor_divide(state, &a, &b),
            (Some(a), None, Type::Int | Type::Bool) => duration(floor_divide(state, &a, right)?),
            _ => mismatch(state, "//", left, right),
        },
    }
}

pub fn modulo(state: &mut State, left: &Value, right: &Value) -> Outcome {
    if left.is_safe() {
        return Err(fail(
            "delsert cannot use text that is marked as HTML as a format",
        ));
    }
    if let Some(format) = left.as_str() {
        return Ok(formats::percent(state, format, right)?.into());
    }
    match operands(state, left, right) {
        Operands::Integers(a, b) => Ok(integer(integer_remainder(a, b)?)),
        Operands::Floats(a, b) => Ok(float_remainder(a, b)?.into()),
        Operands::Decimals(a, b) => {
            let (_, remainder) = a.quotient_and_remainder(&b)?;
            Ok(remainder.into())
        }
        Operands::Other => match (micros(left), micros(right)) {
            (Some(a), Some(b)) => duration(modulo(state, &a, &b)?),
            _ => mismatch(state, "%", left, right),
        },
    }
}

/// The length of a duration.
fn micros(value: &Value) -> Option<Value> {
    let duration = value.downcast_object_ref::<Timedelta>()?;
    Some(integer(duration.micros))
}

fn duration(micros: Value) -> Outcome {
    let micros = i128::try_from(micros)?;
    Ok(Timedelta { micros }.into())
}

/// Python's remainder has the sign of the divisor, where Rust's has that of the dividend.
fn integer_remainder(dividend: i128, divisor: i128) -> Outcome<i128> {
    let remainder = dividend.checked_rem(divisor).ok_or_else(division_by_zero)?;
    if remainder != 0 && (remainder < 0) != (divisor < 0) {
        return Ok(remainder + divisor);
    }
    Ok(remainder)
}

fn float_remainder(dividend: f64, divisor: f64) -> Outcome<f64> {
    if divisor == 0.0 {
        return Err(division_by_zero());
    }
    let remainder = dividend % divisor;
    if remainder != 0.0 && (remainder < 0.0) != (divisor < 0.0) {
        return Ok(remainder + divisor);
    }
    Ok(remainder.copysign(divisor))
}

/// <https://docs.python.org/3/reference/expressions.html#the-power-operator>
pub fn power(state: &mut State, left: &Value, right: &Value) -> Outcome {
    match operands(state, left, right) {
        Operands::Integers(base, exponent) if exponent >= 0 => {
            let exponent = u32::try_from(exponent).map_err(|_| too_large())?;
            unless_overflowed(base.checked_pow(exponent))
        }
        Operands::Integers(base, exponent) => float_power(base as f64, exponent as f64),
        Operands::Floats(base, exponent) => float_power(base, exponent),
        Operands::Decimals(base, exponent) => Ok(base.raised(&exponent)?.into()),
        Operands::Other => mismatch(state, "**", left, right),
    }
}

fn float_power(base: f64, exponent: f64) -> Outcome {
    let result = base.powf(exponent);
    if !result.is_finite() {
        return Err(fail("`**` has no result for these numbers"));
    }
    Ok(result.into())
}

pub fn negate(state: &mut State, value: &Value) -> Outcome {
    match Number::of(value) {
        Some(Number::Decimal(number)) => Ok(number.negated()?.into()),
        None if Type::of(value) != Type::Timedelta => {
            Err(fail(format!("cannot use `-` on {}", Type::of(value))))
        }
        _ => multiply(state, value, &(-1).into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jinja::python::testing::{printed, refusal};

    #[test]
    fn a_remainder_has_the_sign_of_the_divisor() {
        assert_eq!(integer_remainder(-7, 2).unwrap(), 1);
        assert_eq!(integer_remainder(7, -2).unwrap(), -1);
        assert_eq!(float_remainder(-7.5, 2.0).unwrap(), 0.5);
        assert!(integer_remainder(1, 0).is_err());
    }

    #[test]
    fn floor_division_rounds_down() {
        assert_eq!(printed("7 | __floor_divide(-2)"), "-4");
        assert_eq!(printed("1 | __floor_divide(0.1)"), "9.0");
    }

    #[test]
    fn a_list_and_a_tuple_do_not_add() {
        assert_eq!(
            refusal("[1] | __add((2,))"),
            "cannot use `+` on list and tuple"
        );
    }
}
