//! `+`, `-` and `%`, which Python also defines on dates, lists and format strings.

use minijinja::formatting::{self, FormatStyle};
use minijinja::value::ValueKind;
use minijinja::{State, UndefinedBehavior, Value};

use super::{datetime, printing, strings, tuple};
use crate::jinja::context::Context;
use crate::jinja::{Fields, Outcome, Use, fail};

fn is_list(value: &Value) -> bool {
    matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable)
}

pub(super) fn add(state: &mut State, left: &Value, right: &Value) -> Outcome {
    if let (Some(left), Some(right)) = (left.as_str(), right.as_str()) {
        return Ok([left, right].concat().into());
    }
    if is_list(left) && is_list(right) {
        let charged = |item: Value| state.consume_fuel(1).map(|()| item);
        let items = left.try_iter()?.chain(right.try_iter()?).map(charged).collect::<Outcome<Vec<_>>>()?;
        return Ok(if left.is_tuple() { tuple(items) } else { items.into() });
    }
    datetime::add(left, right).unwrap_or_else(|| numeric(state, "+", left, right, i128::checked_add, |a, b| a + b))
}

pub(super) fn subtract(state: &mut State, left: &Value, right: &Value) -> Outcome {
    if is_list(left) && is_list(right) {
        return super::set(state, left)?.call_method(state, "difference", std::slice::from_ref(right));
    }
    datetime::subtract(left, right).unwrap_or_else(|| numeric(state, "-", left, right, i128::checked_sub, |a, b| a - b))
}

pub(super) fn modulo(state: &mut State, left: &Value, right: &Value) -> Outcome {
    let Some(format) = left.as_str() else {
        let whole = |a: i128, b: i128| a.checked_rem(b)?.checked_add(b)?.checked_rem(b);
        return numeric(state, "%", left, right, whole, |a, b| a - b * (a / b).floor());
    };
    let mut values = if right.is_tuple() { right.items() } else { vec![right.clone()] };
    // minijinja has no `%r`.
    let (mut plain, mut position, mut pieces) = (String::new(), 0, format.split('%'));
    plain.extend(pieces.next());
    while let Some(piece) = pieces.next() {
        plain.push('%');
        if piece.is_empty() {
            plain.extend(pieces.next().into_iter().flat_map(|literal| ["%", literal]));
            continue;
        }
        strings::refuse_huge_width(piece.split(char::is_alphabetic).next().unwrap_or_default())?;
        if let Some(value) = values.get_mut(position) {
            *value = Context::watch(
                state,
                if piece.starts_with('s') { Use::Method("__pasted") } else { Use::Inspect },
                value,
            );
            if piece.trim_start_matches(|c: char| c.is_ascii_digit() || "+- ".contains(c)).starts_with(['d', 'i'])
                && value.is_number()
                && !value.is_integer()
            {
                *value = (f64::try_from(value.clone())? as i64).into();
            }
            if piece.starts_with(['r', 's']) {
                *value = if piece.starts_with('r') { printing::repr(value)? } else { printing::text(value)? }.into();
            }
        }
        plain.extend(piece.strip_prefix('r').map_or(["", piece], |rest| ["s", rest]));
        position += 1;
    }
    formatting::format(FormatStyle::Printf, &plain, &values).map(Value::from)
}

fn numeric(
    state: &State,
    symbol: &str,
    left: &Value,
    right: &Value,
    whole: fn(i128, i128) -> Option<i128>,
    real: fn(f64, f64) -> f64,
) -> Outcome {
    let [left, right] = [left, right].map(|side| match side.kind() {
        ValueKind::Bool => Value::from(i64::from(side.is_true())),
        _ => Context::watch(state, Use::Inspect, side),
    });
    if left.is_integer() && right.is_integer() {
        let result = whole(left.try_into()?, right.try_into()?)
            .ok_or_else(|| fail(format!("`{symbol}` has no result for these numbers")))?;
        Ok(i64::try_from(result).map_or(result.into(), Value::from))
    } else if left.is_number() && right.is_number() {
        Ok(real(left.try_into()?, right.try_into()?).into())
    } else if state.undefined_behavior() == UndefinedBehavior::Chainable
        && (left.is_undefined() || right.is_undefined())
    {
        Ok(Value::UNDEFINED)
    } else {
        Err(fail(format!("cannot use `{symbol}` on {} and {}", left.kind(), right.kind())))
    }
}
