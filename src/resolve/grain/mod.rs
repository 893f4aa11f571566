//! Filters that are finer than an aggregate's key.
//!
//! A query that groups by day and keeps the last 72 hours has only a part of its first day. Loaded
//! by the key `day`, that part replaces the whole. To show this takes three things:
//!
//! 1. A part of the key is a stored time, truncated to a period ([`trace`]).
//! 2. On its way to the grouping, a WHERE compares that time with a value ([`filter`]).
//! 3. The value can fall inside a period ([`bound`]).
//!
//! Whatever is not understood ends the search, with nothing found.

mod bound;
mod filter;
mod operation;
mod period;
#[cfg(test)]
mod tests;
mod trace;

pub use period::Period;

use std::cell::Cell;
use std::ops::Range;

use rustc_hash::FxHashSet;
use sqlparser::ast::{Expr, Select};

use super::Resolved;
use super::functions::is_aggregate;
use super::parts::{contains, item_expression, push_parts};
use super::resolver::{Resolver, span_of, with_more_stack};
use super::table::{Kind, Read, TableId, Value, Values};
use crate::sql::{TypeFamily, has_group_by};
use filter::{Judged, KeyTime, deciding};
use operation::call;
use trace::Trace;

/// The paths through a query can double at each CTE, and can run in a circle.
const MOST_STEPS: usize = 5_000;

/// A condition that keeps only a part of one of the key's periods.
#[derive(Debug, Clone)]
pub struct FinerFilter {
    /// The place of the column that it compares.
    pub span: Range<usize>,
    pub period: Period,
    /// Its two sides, as the parser prints them.
    pub comparison: String,
    /// It is the start of the range that is kept, and not the end.
    pub is_lower: bool,
}

/// What the caller knows of stored relations, given the parts of their names.
pub trait Tables {
    /// Whether the query is loaded into it.
    fn is_target(&self, name: &[String]) -> bool;

    /// Whether a column is known to hold times of day, though its type does not say so.
    fn holds_times(&self, name: &[String], column: &str) -> bool;

    /// The coarsest period that the models upstream may have truncated a column to.
    fn truncation(&self, name: &[String], column: &str) -> Period;

    /// Whether the project says that no two rows share a column's value.
    fn is_unique(&self, name: &[String], column: &str) -> bool;
}

/// A stored column that an output column is made from.
pub struct Origin {
    pub relation: Vec<String>,
    pub column: String,
    /// What it has been truncated to by the time it is output.
    pub period: Period,
}

impl Resolved<'_> {
    /// The filters that are provably finer than a key of output columns.
    pub fn finer_filters(&self, key: &[String], tables: &dyn Tables) -> Vec<FinerFilter> {
        let resolver = &self.resolver;
        if !selects(resolver).any(|(_, select)| has_group_by(select)) {
            return vec![];
        }
        self.search(tables).finer_filters(key).unwrap_or_default()
    }

    /// Empty if the column's way through the query is not understood.
    pub fn origins(&self, column: &str, tables: &dyn Tables) -> Vec<Origin> {
        self.search(tables).origins(column).unwrap_or_default()
    }

    fn search<'s>(&'s self, tables: &'s dyn Tables) -> Search<'s> {
        Search {
            resolver: &self.resolver,
            output: self.output,
            tables,
            steps: Cell::new(0),
        }
    }
}

struct Search<'q> {
    resolver: &'q Resolver<'q>,
    output: TableId,
    tables: &'q dyn Tables,
    steps: Cell<usize>,
}

impl<'q> Search<'q> {
    fn finer_filters(&self, key: &[String]) -> Option<Vec<FinerFilter>> {
        let named = |name: &String| self.resolver.column_named(self.output, name);
        let columns: Vec<Read> = key.iter().map(named).collect::<Option<_>>()?;
        let traces = self.trace_columns(&columns)?;

        let mut found = vec![];
        for trace in &traces {
            // Of a day and an hour of the same time, the hour is the key's grain.
            let is_finer =
                |other: &Trace| other.source == trace.source && other.period < trace.period;
            // A group has one time if the key picks out the row that the time is from.
            let picks_its_row = |other: &Trace| {
                other.source.table() == trace.source.table()
                    && other.period == Period::Instant
                    && self
                        .stored_name(&other.source)
                        .is_some_and(|(name, column)| self.tables.is_unique(name, column))
            };
            if !traces.iter().any(is_finer) && !traces.iter().any(picks_its_row) {
                found.extend(self.finer_filter(trace));
            }
        }

        // A search that was cut short may have missed what makes a filter harmless.
        (self.steps.get() <= MOST_STEPS).then_some(found)
    }

    fn origins(&self, column: &str) -> Option<Vec<Origin>> {
        let column = self.resolver.column_named(self.output, column)?;
        let mut origins = vec![];
        for trace in self.trace_column(&column)? {
            let (relation, column) = self.stored_name(&trace.source)?;
            let period = match self.stored_family(&trace.source) {
                Some(TypeFamily::Date) => trace.period.max(Period::Day),
                _ => trace.period,
            };
            origins.push(Origin {
                relation: relation.to_vec(),
                column: column.to_owned(),
                period,
            });
        }
        Some(origins)
    }

    fn finer_filter(&self, trace: &Trace) -> Option<FinerFilter> {
        let groups = |table| self.select_of(table).is_some_and(has_group_by);
        let last_grouping = trace.tables.iter().rposition(|(table, _)| groups(*table))?;
        let path = &trace.tables[..=last_grouping];
        let period = path[last_grouping].1;
        if period == Period::Instant {
            return None;
        }

        let key = KeyTime { trace, period };
        let mut limits = vec![];
        for &(table, _) in path {
            if let Some(condition) = self.select_of(table).and_then(|it| it.selection.as_ref())
                && !self.joins_table_to_itself(table)
            {
                limits.extend(self.limits(condition, table, &key));
            }
        }
        let Judged { limit, table, .. } = deciding(limits)?;

        let used = self.used_values();
        let filtered_at = path.iter().position(|step| step.0 == table)?;
        if !self.is_summed_up(&path[filtered_at..], trace, &used) || self.may_add_stored_rows(&used)
        {
            return None;
        }

        // This comes last, since it reads other models' queries.
        let (name, column) = self.stored_name(&trace.source)?;
        if self.tables.truncation(name, column).starts_with(period) {
            return None;
        }
        Some(FinerFilter {
            span: Self::place_of(limit.subject)?,
            period,
            comparison: format!("{}, {}", limit.subject, limit.value),
            is_lower: limit.is_lower,
        })
    }

    /// Whether the result has an aggregate of the filtered rows. They may instead only make a list
    /// of the periods to compute again.
    fn is_summed_up(
        &self,
        path: &[(TableId, Period)],
        time: &Trace,
        used: &FxHashSet<Read>,
    ) -> bool {
        let merges_rows = |select: &Select| has_group_by(select) || select.distinct.is_some();
        let first_merge = path.iter().find(|(table, period)| {
            *period > Period::Instant && self.select_of(*table).is_some_and(merges_rows)
        });
        let Some(&(table, _)) = first_merge else {
            return false;
        };
        let Values::Each { listed, .. } = &self.resolver[table].values else {
            return false;
        };

        let needs_all_rows = |part: &Expr| self.is_aggregate(part) && !self.is_latest(part, time);
        listed.iter().enumerate().any(|(position, value)| {
            used.contains(&Read::Column(table, position))
                && matches!(value, Value::Computed(expr, _) if contains(expr, needs_all_rows))
        })
    }

    fn is_aggregate(&self, expr: &Expr) -> bool {
        is_aggregate(expr, self.resolver.syntax)
    }

    /// The latest time of a period is the same without its earlier rows.
    fn is_latest(&self, aggregate: &Expr, time: &Trace) -> bool {
        let Some((name, operands)) = call(aggregate) else {
            return false;
        };
        let is_time = |operand: &&Expr| {
            self.trace(operand)
                .is_none_or(|traces| traces.iter().all(|it| it.source == time.source))
        };
        name == "max" && operands.iter().all(is_time)
    }

    /// Whether the query takes more from its own table than where the last run ended.
    fn may_add_stored_rows(&self, used: &FxHashSet<Read>) -> bool {
        if used.iter().any(|read| self.is_own(read.table())) {
            return true;
        }
        selects(self.resolver).any(|(table, select)| {
            let reads_own = self.inputs_of(table).any(|input| self.is_own(input));
            let mut items = select.projection.iter().filter_map(item_expression);
            let aggregates = |item| contains(item, |part| self.is_aggregate(part));
            reads_own && (has_group_by(select) || !items.any(aggregates))
        })
    }

    /// All that the values of the result are made from.
    fn used_values(&self) -> FxHashSet<Read> {
        let mut used = FxHashSet::default();
        let mut waiting = vec![Read::Whole(self.output)];
        while let Some(read) = waiting.pop() {
            if !matches!(read, Read::Rows(_)) && used.insert(read.clone()) {
                self.resolver.push_behind(&read, &mut waiting);
            }
        }
        used
    }

    /// In a self-join both sides are one table here, so a filter on one would pass for a filter on the other.
    fn joins_table_to_itself(&self, table: TableId) -> bool {
        let mut seen = FxHashSet::default();
        !self.inputs_of(table).all(|input| seen.insert(input))
    }

    /// The place of the first column in an expression.
    fn place_of(expr: &Expr) -> Option<Range<usize>> {
        let mut waiting = vec![expr];
        while let Some(part) = waiting.pop() {
            match part {
                Expr::CompoundIdentifier(path) => return path.last().map(span_of),
                Expr::Identifier(name) => return Some(span_of(name)),
                _ => match operation::peel(part) {
                    Some((time, _)) => waiting.push(time),
                    None => push_parts(part, &mut waiting),
                },
            }
        }
        None
    }

    /// Takes a recursive step, if any are left.
    fn step<T>(&self, step: impl FnOnce() -> Option<T>) -> Option<T> {
        self.steps.set(self.steps.get() + 1);
        if self.steps.get() > MOST_STEPS {
            return None;
        }
        with_more_stack(step)
    }

    fn select_of(&self, table: TableId) -> Option<&'q Select> {
        match self.resolver[table].kind {
            Kind::Select(select) => Some(select),
            _ => None,
        }
    }

    /// The tables whose rows choose those of `table`.
    fn inputs_of(&self, table: TableId) -> impl Iterator<Item = TableId> {
        let rows = self.resolver[table].rows.iter();
        rows.filter(|read| matches!(read, Read::Rows(_)))
            .map(Read::table)
    }

    fn relation_name(&self, table: TableId) -> Option<&[String]> {
        match self.resolver[table].kind {
            Kind::Stored(input) => Some(&self.resolver.inputs[input]),
            _ => None,
        }
    }

    fn is_own(&self, table: TableId) -> bool {
        self.relation_name(table)
            .is_some_and(|name| self.tables.is_target(name))
    }

    fn column_name<'a>(&'a self, column: &'a Read) -> Option<&'a str> {
        match column {
            Read::Column(table, position) => {
                Some(&self.resolver[*table].columns.get(*position)?.name)
            }
            Read::Unlisted(_, name) => Some(name),
            Read::Whole(_) | Read::Rows(_) => None,
        }
    }

    fn stored_name<'a>(&'a self, column: &'a Read) -> Option<(&'a [String], &'a str)> {
        self.relation_name(column.table())
            .zip(self.column_name(column))
    }

    /// Each mention of a relation is a table of its own.
    fn is_same_stored(&self, a: &Read, b: &Read) -> bool {
        self.relation_name(a.table()) == self.relation_name(b.table())
            && self.column_name(a) == self.column_name(b)
    }

    fn stored_family(&self, column: &Read) -> Option<TypeFamily> {
        let Read::Column(table, position) = column else {
            return None;
        };
        let column = self.resolver[*table].columns.get(*position)?;
        match column.data_type.as_ref()?.family() {
            TypeFamily::Text
                if self
                    .tables
                    .holds_times(self.relation_name(*table)?, &column.name) =>
            {
                Some(TypeFamily::Timestamp)
            }
            family => Some(family),
        }
    }
}

fn selects<'q>(resolver: &'q Resolver<'q>) -> impl Iterator<Item = (TableId, &'q Select)> {
    resolver
        .tables
        .iter()
        .enumerate()
        .filter_map(|(at, table)| match table.kind {
            Kind::Select(select) => Some((TableId(at), select)),
            _ => None,
        })
}
