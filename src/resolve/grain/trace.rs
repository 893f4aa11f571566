//! The stored columns that a value is made from, and how each is truncated on its way.

use sqlparser::ast::Expr;

use super::operation::{Operation, peel};
use super::{Period, Search};
use crate::resolve::follow::Definition;
use crate::resolve::parts::{arguments, push_parts};
use crate::resolve::table::{Read, TableId};

/// One path from a stored column up to a value.
#[derive(Debug, Clone)]
pub(super) struct Trace {
    pub source: Read,
    /// Each table on the way, from the source up, with the period that the value has there.
    pub tables: Vec<(TableId, Period)>,
    pub period: Period,
    /// It has been moved, so its periods may start at other times than the source's.
    pub is_shifted: bool,
    /// It has become a part of some other value, such as a hash.
    pub is_mixed: bool,
}

impl Trace {
    fn apply(&mut self, operation: Operation) {
        if self.is_mixed {
            return;
        }
        match operation {
            Operation::Truncate(period) => self.period = self.period.max(period),
            Operation::Shift(..) | Operation::Rezone => self.is_shifted = true,
            Operation::ToWeekday => {
                self.period = self.period.max(Period::Week);
                self.is_shifted = true;
            }
        }
    }

    /// Whether it comes from the same rows of the same column as `other`, as far as it goes.
    pub fn runs_along(&self, other: &Self) -> bool {
        let mut pairs = self.tables.iter().zip(&other.tables);
        self.source == other.source && pairs.all(|(own, others)| own.0 == others.0)
    }
}

impl<'q> Search<'q> {
    /// `None` if the column may depend on more than one row, or on anything unknown.
    pub(super) fn trace_column(&self, column: &Read) -> Option<Vec<Trace>> {
        let mut traces = self.step(|| match self.resolver.definition(column) {
            Definition::Stored => Some(vec![Trace {
                source: column.clone(),
                tables: vec![],
                period: Period::Instant,
                is_shifted: false,
                is_mixed: false,
            }]),
            Definition::Copied(source) => self.trace_column(&source),
            Definition::Computed(expr) => self.trace(expr),
            Definition::Combined(sources) => self.trace_columns(&sources),
            Definition::Unknown => None,
        })?;

        let table = column.table();
        for trace in &mut traces {
            // An item that reads an alias passes its own table twice.
            trace.tables.pop_if(|last| last.0 == table);
            trace.tables.push((table, trace.period));
        }
        Some(traces)
    }

    pub(super) fn trace_columns(&self, columns: &[Read]) -> Option<Vec<Trace>> {
        let mut traces = vec![];
        for column in columns {
            traces.extend(self.trace_column(column)?);
        }
        Some(traces)
    }

    pub(super) fn trace(&self, expr: &'q Expr) -> Option<Vec<Trace>> {
        self.step(|| {
            if let Some((time, operations)) = peel(expr) {
                let mut traces = self.trace(time)?;
                for trace in &mut traces {
                    for &operation in &operations {
                        trace.apply(operation);
                    }
                }
                return Some(traces);
            }

            let mut traces = match expr {
                Expr::Identifier(_) | Expr::CompoundIdentifier(_) => {
                    match &self.resolver.columns_meant(expr)[..] {
                        [] => return None,
                        [only] => return self.trace_column(only),
                        several => self.trace_columns(several)?,
                    }
                }
                _ => self.trace_parts(expr)?,
            };
            for trace in &mut traces {
                trace.is_mixed = true;
            }
            Some(traces)
        })
    }

    fn trace_parts(&self, expr: &'q Expr) -> Option<Vec<Trace>> {
        let is_of_one_row = match expr {
            // With no arguments, it may give a new value each time.
            Expr::Function(it) => {
                it.over.is_none() && !arguments(it).is_empty() && !self.is_aggregate(expr)
            }
            Expr::Subquery(_) | Expr::Exists { .. } => false,
            _ => true,
        };
        if !is_of_one_row {
            return None;
        }

        let mut parts = vec![];
        push_parts(expr, &mut parts);
        let mut traces = vec![];
        for part in parts {
            traces.extend(self.trace(part)?);
        }
        Some(traces)
    }
}
