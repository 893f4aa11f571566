//! The result of a call: by the table of functions, or by a rule that only a few functions share.
//!
//! <https://www.postgresql.org/docs/current/typeconv-func.html>

use super::alternatives::{common, of_nullif};
use super::base::Base::{
    self, Array, Bigint, Bytea, Char, Date, Double, Integer, Interval, Jsonb, Money, Name, Numeric,
    Real, Smallint, Text, Time, TimeTz, Timestamp, TimestampTz, Untyped, Varchar,
};
use super::base::{array_of, element_of, type_of, unmodified};
use super::functions::{FUNCTIONS, Group, Rule};
use super::operators::{arithmetic, longer_array, power};
use super::spelling::with_modifier;
use crate::sql::{Call, ColumnType, Operand};

/// The units that an interval's modifier may name.
const INTERVAL_FIELDS: [&str; 6] = ["year", "month", "day", "hour", "minute", "second"];

pub fn result(call: &Call) -> Option<ColumnType> {
    if let Some(rule) = FUNCTIONS.rule(call.name) {
        return by_rule(rule, call.arguments);
    }

    let bases: Vec<Base> = call.arguments.iter().map(Base::of).collect();
    let scalar = of_numbers(call.name, &bases)
        .or_else(|| of_times(call.name, &bases))
        .or_else(|| of_strings(call.name, &bases));
    match scalar {
        Some(base) => base.data_type(),
        None => of_any_type(call).or_else(|| of_arrays(call.name, call.arguments)),
    }
}

fn by_rule(rule: &Rule, arguments: &[Operand]) -> Option<ColumnType> {
    let first = arguments.first().map(Base::of);
    let result = match rule {
        Rule::Always(result) => *result,
        Rule::Takes(group, result) => group.has(first?).then_some(*result)?,
        Rule::Splits => return Group::Strings.has(first?).then(|| "text[]".into()),
        Rule::Passes => return passed(arguments.first()?),
        Rule::Cuts => match first? {
            Bytea => Bytea,
            // An untyped literal follows the other arguments.
            Untyped if arguments.iter().any(|it| Base::of(it) == Bytea) => Bytea,
            other => as_text(other)?,
        },
        Rule::Mathematical => mathematical(first?)?,
        Rule::Statistical => statistical(first?)?,
        Rule::Clock(result) => match arguments {
            [] => *result,
            [Operand::Number(digits)] if digits.parse::<u8>().ok()? <= 6 => {
                let name = result.data_type()?;
                return Some(with_modifier(name.as_str(), &format!("({digits})")).into());
            }
            _ => return None,
        },
    };
    result.data_type()
}

/// A function's result never has a modifier.
fn passed(value: &Operand) -> Option<ColumnType> {
    Some(unmodified(&type_of(value)?))
}

fn as_text(argument: Base) -> Option<Base> {
    (argument.is_string() || argument == Untyped).then_some(Text)
}

fn mathematical(argument: Base) -> Option<Base> {
    match argument {
        Numeric => Some(Numeric),
        _ => argument.is_number().then_some(Double),
    }
}

fn statistical(argument: Base) -> Option<Base> {
    match argument {
        Real | Double => Some(Double),
        _ => argument.is_exact().then_some(Numeric),
    }
}

fn of_numbers(name: &str, arguments: &[Base]) -> Option<Base> {
    match (name, arguments) {
        ("sum", [Smallint | Integer]) => Some(Bigint),
        ("sum", [Bigint]) => Some(Numeric),
        ("sum", [Money]) => Some(Money),
        ("sum" | "avg", [only]) if only.is_span() => Some(Interval),
        ("avg", [only]) => statistical(*only),
        ("sum" | "abs" | "bit_and" | "bit_or" | "bit_xor", [only]) if only.is_number() => {
            Some(*only)
        }

        ("round" | "trunc" | "log", [only]) => mathematical(*only),
        ("round" | "trunc" | "log", [first, _]) if first.is_exact() => Some(Numeric),
        ("power" | "pow", [left, right]) => power(*left, *right),
        ("mod", [left, right]) => arithmetic(*left, *right).filter(|it| it.is_exact()),
        ("gcd" | "lcm", [_, _]) | ("generate_series", [_, _, ..]) => {
            let widest = *arguments.iter().max()?;
            widest.is_exact().then_some(widest.max(Integer))
        }
        ("random", []) => Some(Double),
        _ => None,
    }
}

/// `extract` is not here: it gives `double precision` in version 13, and `numeric` from 14 on.
fn of_times(name: &str, arguments: &[Base]) -> Option<Base> {
    match (name, arguments) {
        ("date_part", [_, value]) if Group::Times.has(*value) => Some(Double),

        // A date prefers the overload that has a time zone.
        ("date_trunc", [_, Date | TimestampTz] | [_, Date | Timestamp | TimestampTz, _]) => {
            Some(TimestampTz)
        }
        ("date_trunc", [_, Timestamp]) => Some(Timestamp),
        ("date_trunc", [_, Interval | Time]) => Some(Interval),
        ("generate_series", [first, second, _]) | ("date_bin", [_, first, second]) => {
            match *first.max(second) {
                Timestamp => Some(Timestamp),
                Date | TimestampTz => Some(TimestampTz),
                _ => None,
            }
        }

        ("at time zone", [value, _]) | ("timezone", [_, value]) => match value {
            Timestamp => Some(TimestampTz),
            TimestampTz | Date => Some(Timestamp),
            Time | TimeTz => Some(TimeTz),
            _ => None,
        },
        _ => None,
    }
}

/// These have other results for ranges and shapes, so the argument's type has to be known.
fn of_strings(name: &str, arguments: &[Base]) -> Option<Base> {
    match (name, arguments) {
        ("lower" | "upper", [only]) => as_text(*only),
        ("length", [Bytea, ..]) => Some(Integer),
        ("length", [only]) => as_text(*only).and(Some(Integer)),
        _ => None,
    }
}

/// The functions and the forms whose result is of an argument's type.
fn of_any_type(call: &Call) -> Option<ColumnType> {
    match (call.name, call.arguments, call.sorted) {
        ("coalesce" | "greatest" | "least", all, _) => common(all),
        ("nullif", [value, other], _) => of_nullif(value, other),
        ("subquery" | "collate", [Operand::Typed(only)], _) => Some(only.clone()),

        ("min" | "max", [only], _) => match Base::of(only) {
            Varchar | Name | Untyped => Text.data_type(),
            Text | Char | Money | Array => passed(only),
            base if base.is_number() || Group::Times.has(base) => passed(only),
            _ => None,
        },
        ("lag" | "lead", [value] | [value, _], _) | ("mode", [], [value]) => passed(value),
        ("lag" | "lead", [value, _, default], _) => Some(unmodified(&common([value, default])?)),

        ("percentile_disc", [fraction], [key]) => of_percentile(fraction, passed(key)?),
        ("percentile_cont", [fraction], [key]) => {
            let result = match Base::of(key) {
                key if key.is_span() => Interval,
                key => key.is_number().then_some(Double)?,
            };
            of_percentile(fraction, result.data_type()?)
        }

        ("interval", [_], _) => Interval.data_type(),
        ("interval", [_, Operand::String(unit)], _) => {
            let is_modifier = unit.split(" to ").all(|it| INTERVAL_FIELDS.contains(&it));
            is_modifier.then(|| format!("interval {unit}").into())
        }
        _ => None,
    }
}

/// An array of fractions gives an array of values.
fn of_percentile(fraction: &Operand, value: ColumnType) -> Option<ColumnType> {
    match Base::of(fraction) {
        Array => Some(array_of(&value)),
        other => other.is_number().then_some(value),
    }
}

fn of_arrays(name: &str, arguments: &[Operand]) -> Option<ColumnType> {
    // A domain may be an array already.
    let collected = |element: ColumnType| {
        (Base::named(element.as_str()) != Base::Custom).then(|| array_of(&element))
    };

    match (name, arguments) {
        ("array", [_, ..]) => collected(common(arguments)?),
        ("array of query", [only]) => collected(type_of(only)?),
        ("array_agg", [only]) => collected(passed(only)?),

        ("subscript", [only]) if Base::of(only) == Jsonb => Jsonb.data_type(),
        ("subscript", [array]) => element_of(&type_of(array)?),
        ("slice", [array]) => type_of(array).filter(ColumnType::is_array),
        ("unnest", [array]) => element_of(&passed(array)?),
        ("array_append" | "array_prepend" | "array_cat" | "array_remove", [left, right]) => {
            longer_array(left, right)
        }
        _ => None,
    }
}
