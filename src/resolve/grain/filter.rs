//! Whether the conditions of a WHERE keep only a part of one of the key's periods.

use sqlparser::ast::{BinaryOperator, Expr};

use super::bound::{Bound, Filtered};
use super::trace::Trace;
use super::{Period, Search};
use crate::resolve::parts::{chain, without_brackets};
use crate::resolve::table::TableId;
use crate::sql::TypeFamily;

/// A part of the key that is a truncated time.
pub(super) struct KeyTime<'a> {
    pub trace: &'a Trace,
    pub period: Period,
}

/// One end of the range of times that a condition keeps.
pub(super) struct Limit<'q> {
    /// The side of the comparison that is the key's time.
    pub subject: &'q Expr,
    pub value: &'q Expr,
    pub is_lower: bool,
    /// The line runs just after the value, as for `>` and `<=`.
    pub is_after: bool,
}

/// A limit on the key's time.
pub(super) struct Judged<'q> {
    pub limit: Limit<'q>,
    /// The SELECT whose WHERE has it.
    pub table: TableId,
    pub is_fixed: bool,
    pub splits: bool,
}

impl<'q> Search<'q> {
    /// The limits on the key's time that every row of the SELECT `table` is within.
    pub(super) fn limits(
        &self,
        condition: &'q Expr,
        table: TableId,
        key: &KeyTime,
    ) -> Vec<Judged<'q>> {
        let mut found = vec![];
        for part in operands(condition, &BinaryOperator::And) {
            let alternatives = operands(part, &BinaryOperator::Or);
            if alternatives.len() > 1 {
                found.extend(self.step(|| self.limit_of_all(&alternatives, table, key)));
                continue;
            }
            for limit in limits_in(part) {
                found.extend(self.judge(limit, table, key));
            }
        }
        found
    }

    /// An alternative may bring back the rest of a period, unless it splits that too or only deals
    /// with NULL.
    fn limit_of_all(
        &self,
        alternatives: &[&'q Expr],
        table: TableId,
        key: &KeyTime,
    ) -> Option<Judged<'q>> {
        let mut first = None;
        for &alternative in alternatives {
            if matches!(alternative, Expr::IsNull(_)) {
                continue;
            }
            let limits = self.limits(alternative, table, key);
            let splitting = deciding(limits).filter(|it| it.limit.is_lower)?;
            first.get_or_insert(splitting);
        }
        first
    }

    /// `None` if the limit is on something else than the key's time.
    fn judge(&self, limit: Limit<'q>, table: TableId, key: &KeyTime) -> Option<Judged<'q>> {
        let [subject] = &self.trace(limit.subject)?[..] else {
            return None;
        };
        if subject.is_mixed || !subject.runs_along(key.trace) {
            return None;
        }

        let resolution = match self.stored_family(&subject.source) {
            Some(TypeFamily::Timestamp) => Period::Instant,
            Some(TypeFamily::Date) => Period::Day,
            // It may hold only dates, unless it is worth truncating to less.
            _ if key.period < Period::Day => Period::Instant,
            _ => Period::Day,
        };
        let step = subject.period.max(resolution);
        let bound = self.bound(
            limit.value,
            Filtered {
                column: &subject.source,
                resolution,
            },
        );
        let is_fixed = matches!(bound, Some(Bound::Fixed(_)));

        // A moving end leaves out only the latest rows, which a later run brings.
        let mut splits = (limit.is_lower || is_fixed)
            && bound.is_some_and(|it| it.splits(key.period, step, limit.is_after));

        // As text, a date is less than its own midnight. So `>` a date may keep the whole day.
        if self.resolver.syntax.times_are_text && step < Period::Day {
            splits &= bound.is_some_and(|it| it.splits(key.period, step, false));
        }
        if subject.is_shifted || key.trace.is_shifted {
            splits &= matches!(bound, Some(Bound::Moving(own)) if own < key.period);
        }
        Some(Judged {
            limit,
            table,
            is_fixed,
            splits,
        })
    }
}

/// Among limits that all hold, one that splits a period. A limit does not count if another at the same
/// end keeps whole periods and may be the tighter one.
pub(super) fn deciding(mut limits: Vec<Judged>) -> Option<Judged> {
    // A fixed limit beside a moving one only says where history starts.
    let may_be_tighter = |other: &Judged, it: &Judged| {
        !other.splits
            && other.limit.is_lower == it.limit.is_lower
            && (it.is_fixed || !other.is_fixed)
    };
    let decides = |it: &Judged| it.splits && !limits.iter().any(|other| may_be_tighter(other, it));

    let moving = limits.iter().position(|it| !it.is_fixed && decides(it));
    let position = moving.or_else(|| limits.iter().position(decides))?;
    Some(limits.swap_remove(position))
}

/// The operands of a chain of one operator, in the order of the text.
fn operands<'q>(expr: &'q Expr, operator: &BinaryOperator) -> Vec<&'q Expr> {
    let links = chain(expr, operator).into_iter();
    links.map(without_brackets).collect()
}

/// Each way to read a comparison as a limit on one of its sides.
fn limits_in(condition: &Expr) -> Vec<Limit<'_>> {
    let limit = |subject, value, is_lower, is_after| Limit {
        subject,
        value,
        is_lower,
        is_after,
    };
    match condition {
        Expr::Between {
            expr,
            negated: false,
            low,
            high,
        } => {
            vec![
                limit(expr, low, true, false),
                limit(expr, high, false, true),
            ]
        }
        Expr::BinaryOp { left, op, right } => {
            let (is_lower, is_after) = match op {
                BinaryOperator::GtEq => (true, false),
                BinaryOperator::Gt => (true, true),
                BinaryOperator::Lt => (false, false),
                BinaryOperator::LtEq => (false, true),
                _ => return vec![],
            };
            vec![
                limit(left, right, is_lower, is_after),
                limit(right, left, !is_lower, !is_after),
            ]
        }
        _ => vec![],
    }
}
