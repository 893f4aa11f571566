//! DuckDB's rules for types. Where its versions differ, there is no answer.

mod functions;
mod names;
mod numbers;
mod value;

use crate::sql::{Call, Choice, ColumnType, Operand, RelationKind, Typing};
use names::{
    BIGINT, BOOLEAN, DATE, DECIMAL, INTERVAL, JSON, TIME, TIMESTAMP, TIMESTAMP_TZ, VARCHAR,
};
use value::{Value, is_constant, marked_if, may_be_constant_null};

#[derive(Debug)]
pub(super) struct Types;

impl Typing for Types {
    fn listed(&self, written: &str) -> Option<ColumnType> {
        names::listed(written)
    }

    fn cast(&self, value: &Operand, written: &str) -> Option<ColumnType> {
        Some(marked_if(
            may_be_constant_null(value),
            names::listed(written)?,
        ))
    }

    fn try_cast(&self, value: &Operand, written: &str) -> Option<ColumnType> {
        Some(marked_if(is_constant(value), names::listed(written)?))
    }

    fn predicate(&self) -> Option<ColumnType> {
        Some(BOOLEAN.into())
    }

    fn prefix_operator(&self, symbol: &str, operand: &Operand) -> Option<ColumnType> {
        let result = match (symbol, Value::of(operand)?) {
            ("-", Value::Whole(value)) => value.checked_neg()?.to_string().into(),
            ("-" | "+", Value::Other(INTERVAL)) => INTERVAL.into(),
            ("-" | "+", value) => value.number()?.name(),
            _ => return None,
        };
        unless_folded(result, may_be_constant_null(operand))
    }

    fn operator(&self, left: &Operand, symbol: &str, right: &Operand) -> Option<ColumnType> {
        let has_null = may_be_constant_null(left) || may_be_constant_null(right);
        let result = match symbol {
            "->>" if functions::is_one_path(right) => VARCHAR.into(),
            "~~" | "!~~" | "~~*" | "!~~*" | "~" | "!~" | "^@" => BOOLEAN.into(),
            "||" if has_null => return None,
            _ => operation(Value::of(left)?, symbol, Value::of(right)?)?,
        };
        unless_folded(result, has_null || is_division_by_zero(symbol, right))
    }

    fn call(&self, call: &Call) -> Option<ColumnType> {
        functions::result(call)
    }

    fn common(&self, choice: Choice, alternatives: &[Operand]) -> Option<ColumnType> {
        match (choice, alternatives) {
            (Choice::Case, [results @ .., otherwise]) => {
                let shared = value::common([otherwise].into_iter().chain(results))?;
                let is_null = alternatives.iter().all(is_constant)
                    && alternatives.iter().any(may_be_constant_null);
                Some(marked_if(is_null, shared))
            }
            (Choice::SetOperation, [left, right]) => {
                united(Value::of(left)?.settled(), Value::of(right)?.settled())
            }
            (Choice::Recursion, [first, _]) => {
                Some(Value::of(first).filter(|it| *it != Value::Null)?.name())
            }
            (Choice::Values, _) => {
                let mut shared = Value::Null;
                for cell in alternatives {
                    shared = shared.common(Value::of(cell)?)?;
                }
                (shared != Value::Null).then(|| shared.name())
            }
            // Between unequal types, the kind of the join decides.
            (Choice::Join, [left, right]) => {
                let left = Value::of(left)?;
                (left == Value::of(right)?).then(|| left.name())
            }
            _ => None,
        }
    }

    fn column(&self, value: &Operand) -> Option<ColumnType> {
        match (value, Value::of(value)?) {
            (Operand::Typed(data_type), found) if found == found.settled() => {
                Some(data_type.clone())
            }
            (_, literal) => Some(literal.name()),
        }
    }

    fn stored(&self, data_type: &ColumnType, _: RelationKind) -> Option<ColumnType> {
        match value::unmarked(data_type) {
            value::NULL => None,
            name if name == data_type.as_str() => Some(data_type.clone()),
            name => Some(name.into()),
        }
    }
}

/// The result of a function that gives NULL for NULL. DuckDB 1.5 has not yet chosen a decimal's size
/// when it sees that an argument is a constant NULL, and so gives it the type of NULL.
fn unless_folded(result: ColumnType, has_null: bool) -> Option<ColumnType> {
    if has_null && result.as_str().starts_with(DECIMAL) {
        return None;
    }
    Some(marked_if(has_null, result))
}

/// Such a division gives NULL.
fn is_division_by_zero(symbol: &str, divisor: &Operand) -> bool {
    let is_zero = matches!(divisor, Operand::Number(digits) if digits.parse() == Ok(0.0));
    is_zero && matches!(symbol, "//" | "%")
}

/// A column of a set operation, where text takes in any other plain type.
fn united(left: Value, right: Value) -> Option<ColumnType> {
    let has_text = [left, right].contains(&Value::Other(VARCHAR));
    if has_text && left.is_plain() && right.is_plain() {
        return Some(VARCHAR.into());
    }
    Some(left.common(right)?.name())
}

fn operation(left: Value, symbol: &str, right: Value) -> Option<ColumnType> {
    if symbol == "||" {
        let is_text = |side: Value| side.is_plain() || side == Value::Other(JSON);
        if is_text(left) && is_text(right) {
            return Some(VARCHAR.into());
        }
        return (left == right && left.element().is_some()).then(|| left.name());
    }

    match left.numbers(right) {
        Some((left, right)) => Some(left.operate(symbol, right)?.name()),
        None => on_times(left.settled(), symbol, right.settled()).map(ColumnType::new),
    }
}

/// <https://duckdb.org/docs/stable/sql/functions/date>
fn on_times<'a>(left: Value<'a>, symbol: &str, right: Value<'a>) -> Option<&'a str> {
    use Value::{Number, Other};

    Some(match (left, symbol, right) {
        (Other(DATE), "+" | "-", Number(days)) | (Number(days), "+", Other(DATE)) => {
            days.is_whole().then_some(DATE)?
        }
        (Other(time), "+" | "-", Other(INTERVAL)) | (Other(INTERVAL), "+", Other(time)) => {
            match time {
                DATE => TIMESTAMP,
                TIMESTAMP | TIMESTAMP_TZ | TIME | INTERVAL => time,
                _ => return None,
            }
        }
        (Other(DATE), "+", Other(TIME)) | (Other(TIME), "+", Other(DATE)) => TIMESTAMP,
        (Other(DATE), "-", Other(DATE)) => BIGINT,
        (Other(DATE | TIMESTAMP | TIMESTAMP_TZ), "-", Other(DATE | TIMESTAMP | TIMESTAMP_TZ))
        | (Other(INTERVAL), "*" | "/", Number(_))
        | (Number(_), "*", Other(INTERVAL)) => INTERVAL,
        _ => return None,
    })
}
