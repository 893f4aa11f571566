//! The engines' ways to truncate and to shift a time, and those that dbt's macros expand to.
//!
//! No spelling here means one thing on one engine and another on the next, so all are read alike.

use sqlparser::ast::{self, BinaryOperator, Expr, UnaryOperator};

use super::Period;
use super::bound::literal_time;
use crate::resolve::parts::{argument_expression, arguments, contains, without_brackets};
use crate::resolve::resolver::with_more_stack;
use crate::sql::{ColumnType, TypeFamily, number_literal};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Truncate(Period),
    /// By so many units, in either direction.
    Shift(i64, Period),
    /// To another time zone.
    Rezone,
    /// To the next given day of the week.
    ToWeekday,
}

/// A time, and what is done to it, in order.
pub(super) type Applied<'q> = (&'q Expr, Vec<Operation>);

/// Takes the outermost layer off an expression, if it only converts, truncates or shifts a time.
pub(super) fn peel(expr: &Expr) -> Option<Applied<'_>> {
    match expr {
        Expr::Nested(inner) => Some((inner, vec![])),
        Expr::AtTimeZone { timestamp, .. } => Some((timestamp, vec![Operation::Rezone])),
        Expr::Cast {
            expr, data_type, ..
        } => {
            let target = ColumnType::new(&data_type.to_string());
            match target.family() {
                TypeFamily::Date => truncated(expr, Period::Day),
                TypeFamily::Timestamp => Some((expr, vec![])),
                TypeFamily::Text if target.size().is_empty() => Some((expr, vec![])),
                _ => None,
            }
        }
        Expr::Substring {
            expr,
            substring_from: Some(from),
            substring_for: Some(length),
            ..
        } if integer(from) == Some(1) => prefix(expr, length),
        Expr::BinaryOp { left, op, right } => match op {
            BinaryOperator::Minus => shifted(left, right),
            BinaryOperator::Plus => shifted(left, right).or_else(|| shifted(right, left)),
            BinaryOperator::StringConcat if is_fraction_of_second(right) => Some((left, vec![])),
            _ => None,
        },
        Expr::Function(_) => peel_call(expr),
        _ => None,
    }
}

fn peel_call(expr: &Expr) -> Option<Applied<'_>> {
    let (name, operands) = call(expr)?;
    match (name.as_str(), &operands[..]) {
        ("date_trunc" | "datetrunc", &[part, time]) => truncated(time, unit(part)?),
        ("left", &[time, length]) => prefix(time, length),
        ("timestamp", &[time]) => Some((time, vec![])),
        ("timezone", &[_, time]) | ("convert_tz", &[time, _, _]) | ("at_timezone", &[time, _]) => {
            Some((time, vec![Operation::Rezone]))
        }

        ("date", &[time, ref modifiers @ ..]) => modified(time, modifiers, Period::Day),
        ("datetime", &[time, ref modifiers @ ..]) => modified(time, modifiers, Period::Instant),
        ("strftime", &[format, time, ref modifiers @ ..])
            if text(format).is_some_and(|it| it.contains('%')) =>
        {
            modified(time, modifiers, Period::of_format(text(format)?)?)
        }
        ("strftime" | "to_char" | "date_format" | "format_datetime", &[time, format]) => {
            truncated(time, Period::of_format(text(format)?)?)
        }

        ("date_add" | "date_sub" | "adddate" | "subdate", &[time, amount]) => shifted(time, amount),
        ("date_add" | "dateadd" | "timestampadd", &[part, count, time]) => match integer(count) {
            Some(count) => Some((time, vec![Operation::Shift(count, unit(part)?)])),
            None => whole_units_since(time, unit(part)?, count),
        },

        // Where times are text, `dateadd` cuts off a fraction of a second, and keeps within a month.
        (
            "iif",
            &[
                _,
                Expr::Substring {
                    expr,
                    substring_for: Some(length),
                    ..
                },
                time,
            ],
        ) if **expr == *time && integer(length) == Some(19) => Some((time, vec![])),
        ("min", &[time, last_day])
            if contains(last_day, |part| text(part) == Some("start of month")) =>
        {
            Some((time, vec![]))
        }
        _ => None,
    }
}

fn truncated(time: &Expr, period: Period) -> Option<Applied<'_>> {
    Some((time, vec![Operation::Truncate(period)]))
}

/// The first characters of a time in the ISO form.
fn prefix<'q>(time: &'q Expr, length: &Expr) -> Option<Applied<'q>> {
    match integer(length)? {
        7 => truncated(time, Period::Month),
        10 => truncated(time, Period::Day),
        13 => truncated(time, Period::Hour),
        _ => None,
    }
}

fn shifted<'q>(time: &'q Expr, amount: &Expr) -> Option<Applied<'q>> {
    // A plain number that is added to a date counts days.
    let (count, unit) = interval(amount).or_else(|| Some((integer(amount)?, Period::Day)))?;
    Some((time, vec![Operation::Shift(count, unit)]))
}

/// `timestampadd(day, timestampdiff(day, origin, time), origin)`, from the origin of `date_trunc`.
fn whole_units_since<'q>(origin: &Expr, period: Period, count: &'q Expr) -> Option<Applied<'q>> {
    let (name, operands) = call(count)?;
    let &[part, start, time] = &operands[..] else {
        return None;
    };
    let is_truncation = name == "timestampdiff"
        && unit(part) == Some(period)
        && start == origin
        && period.may_start_at(literal_time(origin)?);
    truncated(time, period).filter(|_| is_truncation)
}

/// <https://www.sqlite.org/lang_datefunc.html#modifiers>
fn modified<'q>(time: &'q Expr, modifiers: &[&Expr], shown: Period) -> Option<Applied<'q>> {
    let mut operations: Vec<Operation> = modifiers
        .iter()
        .map(|it| modifier(it))
        .collect::<Option<_>>()?;
    operations.push(Operation::Truncate(shown));
    Some((time, operations))
}

fn modifier(expr: &Expr) -> Option<Operation> {
    if let Expr::BinaryOp {
        left,
        op: BinaryOperator::StringConcat,
        right,
    } = without_brackets(expr)
    {
        return Some(Operation::Shift(
            integer(left)?,
            Period::named(text(right)?.trim())?,
        ));
    }

    let words = text(expr)?;
    if let Some(period) = words.strip_prefix("start of ") {
        return Period::named(period).map(Operation::Truncate);
    }
    if words.starts_with("weekday ") {
        return Some(Operation::ToWeekday);
    }
    if matches!(words, "localtime" | "utc") {
        return Some(Operation::Rezone);
    }
    let (count, unit) = counted_unit(words)?;
    Some(Operation::Shift(count, unit))
}

/// `iif(..., substr(time, 20), '')`
fn is_fraction_of_second(expr: &Expr) -> bool {
    let Some((name, operands)) = call(expr) else {
        return false;
    };
    name == "iif"
        && matches!(&operands[..], [_, Expr::Substring { substring_from: Some(from), .. }, _]
            if integer(from) == Some(20))
}

/// The count and the unit of a constant interval.
fn interval(expr: &Expr) -> Option<(i64, Period)> {
    match without_brackets(expr) {
        Expr::Interval(ast::Interval {
            value,
            leading_field,
            last_field: None,
            ..
        }) => match leading_field {
            None => counted_unit(text(value)?),
            Some(field) => {
                let count = integer(value).or_else(|| text(value)?.trim().parse().ok())?;
                Some((count, Period::named(&field.to_string())?))
            }
        },
        Expr::Cast {
            expr,
            data_type: ast::DataType::Interval { .. },
            ..
        } => counted_unit(text(expr)?),
        Expr::BinaryOp {
            left,
            op: BinaryOperator::Multiply,
            right,
        } => {
            let (factor, step) = match integer(right) {
                Some(factor) => (factor, left),
                None => (integer(left)?, right),
            };
            let (count, unit) = with_more_stack(|| interval(step))?;
            Some((count.checked_mul(factor)?, unit))
        }
        _ => None,
    }
}

/// Reads `-3 days`.
fn counted_unit(words: &str) -> Option<(i64, Period)> {
    let (count, unit) = words.trim().split_once(' ')?;
    Some((count.parse().ok()?, Period::named(unit.trim())?))
}

/// The value of a whole number, or of a product of such.
fn integer(expr: &Expr) -> Option<i64> {
    let mut product: i64 = 1;
    let mut factors = vec![expr];
    while let Some(factor) = factors.pop() {
        match without_brackets(factor) {
            Expr::UnaryOp {
                op: UnaryOperator::Minus,
                expr,
            } => {
                product = product.checked_neg()?;
                factors.push(expr);
            }
            Expr::BinaryOp {
                left,
                op: BinaryOperator::Multiply,
                right,
            } => factors.extend([&**left, right]),
            other => product = product.checked_mul(number_literal(other)?.parse().ok()?)?,
        }
    }
    Some(product)
}

fn unit(expr: &Expr) -> Option<Period> {
    match expr {
        Expr::Identifier(word) => Period::named(&word.value),
        _ => Period::named(text(expr)?),
    }
}

pub(super) fn text(expr: &Expr) -> Option<&str> {
    let Expr::Value(literal) = without_brackets(expr) else {
        return None;
    };
    match &literal.value {
        ast::Value::SingleQuotedString(text) | ast::Value::DoubleQuotedString(text) => Some(text),
        _ => None,
    }
}

/// The name, in lower case, and the arguments of a call that has no window.
pub(super) fn call(expr: &Expr) -> Option<(String, Vec<&Expr>)> {
    let Expr::Function(call @ ast::Function { over: None, .. }) = expr else {
        return None;
    };
    let operands = arguments(call).iter().filter_map(argument_expression);
    Some((
        call.name.to_string().to_ascii_lowercase(),
        operands.collect(),
    ))
}
