//! The results of the built-in operators. None of them has a modifier.
//!
//! - <https://www.postgresql.org/docs/current/typeconv-oper.html>
//! - <https://www.postgresql.org/docs/current/functions-datetime.html>

use super::alternatives;
use super::base::Base::{
    self, Array, Boolean, Bytea, Date, Double, Integer, Interval, Json, Jsonb, Money, Numeric,
    Other, Real, Text, Time, TimeTz, Timestamp, TimestampTz, Untyped,
};
use super::base::{array_of, type_of, unmodified};
use crate::sql::{ColumnType, Operand};

pub fn prefix(symbol: &str, operand: &Operand) -> Option<Base> {
    let base = Base::of(operand);
    match (symbol, operand) {
        // The sign becomes a part of the literal. A second sign would change this type again.
        ("-", Operand::Number("2147483648" | "9223372036854775808")) => None,
        ("-", _) if base.is_span() => Some(Interval),
        ("-" | "+" | "@" | "~", _) if base.is_number() => Some(base),
        ("|/" | "||/", _) if base.is_number() => Some(Double),
        _ => None,
    }
}

pub fn infix(left: &Operand, symbol: &str, right: &Operand) -> Option<ColumnType> {
    let first = Base::of(left);
    let second = Base::of(right);
    let result = match symbol {
        "+" => sum(first, second).or_else(|| sum(second, first))?,
        "-" => difference(first, second)?,
        "*" => product(first, second).or_else(|| product(second, first))?,
        "/" if matches!((first, second), (Money, Money | Untyped)) => Double,
        "/" => product(first, second)?,
        "%" => arithmetic(first, second).filter(|it| it.is_exact())?,
        "^" => power(first, second)?,
        "&" | "|" | "#" => arithmetic(first, second).filter(|it| it.is_integer())?,
        "<<" | ">>" if first.is_integer() => first,

        "||" if first == Array || second == Array => return longer_array(left, right),
        "||" => concatenation(first, second)?,

        "->" | "#>" | "#-" if matches!(first, Json | Jsonb) => first,
        "->>" | "#>>" => Text,

        "&&" if first == Array || second == Array => Boolean,
        "~" | "~*" | "!~" | "!~*" | "~~" | "~~*" | "!~~" | "!~~*" | "^@" | "@>" | "<@" | "@@"
        | "@?" | "?" | "?|" | "?&" | "OVERLAPS" => Boolean,
        _ => return None,
    };
    result.data_type()
}

/// For two numbers, of which one may be an untyped literal.
pub fn arithmetic(left: Base, right: Base) -> Option<Base> {
    let wider = left.max(right);
    let narrower = left.min(right);
    match (narrower, wider) {
        _ if !wider.is_number() => None,
        // A `real` stays one only beside another.
        (_, Real) if narrower.is_exact() => Some(Double),
        _ => Some(wider),
    }
}

/// It exists only for `numeric` and `double precision`, and integers prefer the latter.
pub fn power(left: Base, right: Base) -> Option<Base> {
    match arithmetic(left, right)? {
        Numeric => Some(Numeric),
        _ => Some(Double),
    }
}

/// For one order of the operands.
fn sum(left: Base, right: Base) -> Option<Base> {
    match (left, right) {
        (Date, _) if right.is_integer() => Some(Date),
        (Date, Interval | Time) => Some(Timestamp),
        (Date, TimeTz) => Some(TimestampTz),
        (Timestamp | TimestampTz, Interval | Time | Untyped)
        | (Time | TimeTz, Interval)
        | (Interval, Interval | Untyped)
        | (Money, Money | Untyped) => Some(left),
        _ => arithmetic(left, right),
    }
}

fn difference(left: Base, right: Base) -> Option<Base> {
    match (left, right) {
        (Date, Date | Untyped) | (Untyped, Date) => Some(Integer),
        (Date, _) if right.is_integer() => Some(Date),
        (Date, Interval | Time) => Some(Timestamp),
        (Timestamp | TimestampTz | TimeTz, Interval | Time)
        | (Time, Interval)
        | (Money, Money | Untyped) => Some(left),
        (Jsonb, _) => Some(Jsonb),

        (Timestamp | TimestampTz | Time | Interval, Untyped)
        | (Untyped, Timestamp | TimestampTz | Time | Interval)
        | (Time | Interval, Time)
        | (Interval, Interval) => Some(Interval),
        _ if left.is_moment() && right.is_moment() => Some(Interval),
        _ => arithmetic(left, right),
    }
}

/// For one order of the operands. An interval can be scaled only by a number, whatever its type.
fn product(left: Base, right: Base) -> Option<Base> {
    match left {
        Interval | Time => Some(Interval),
        Money if right.is_number() => Some(Money),
        _ => arithmetic(left, right),
    }
}

fn concatenation(left: Base, right: Base) -> Option<Base> {
    match (left, right) {
        _ if left.is_opaque() || right.is_opaque() => None,
        _ if left.is_string() || right.is_string() => Some(Text),
        (Jsonb | Bytea, _) | (_, Jsonb | Bytea) => Some(left.max(right)),
        // Some of those have a `||` of their own.
        (Other, _) | (_, Other) => None,
        (Untyped, _) | (_, Untyped) => Some(Text),
        _ => None,
    }
}

/// An array joined with another, or with an element.
pub fn longer_array(left: &Operand, right: &Operand) -> Option<ColumnType> {
    let mut arrays = vec![];
    for side in [left, right] {
        match Base::of(side) {
            Untyped => {}
            base if base.is_opaque() => return None,
            _ => arrays.push(Operand::Typed(array_of(&unmodified(&type_of(side)?)))),
        }
    }
    alternatives::common(&arrays).filter(ColumnType::is_array)
}
