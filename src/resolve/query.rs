//! Whole queries: their bodies, set operations, VALUES, and the clauses that end them.

use sqlparser::ast::{self, SetExpr, SetOperator, SetQuantifier};

use super::clauses::sort_keys;
use super::resolver::{Resolver, with_more_stack};
use super::scope::{Named, Scope};
use super::table::{Arms, Draft, Kind, Listing, Read, Table, TableId, UNKNOWN_NAME, Value};
use crate::sql::{Choice, Column, Spelling};

impl<'q> Resolver<'q> {
    /// The outermost query.
    pub fn result(&mut self, query: &'q ast::Query) -> TableId {
        self.outermost = first_select(query);
        self.query(query, None)
    }

    /// A result under the names that a table or a view gives to its columns.
    pub fn stored_result(&mut self, result: TableId) -> TableId {
        let result = self.with_distinct_names(result);
        let has_capital = |name: &str| name.chars().any(char::is_uppercase);
        if self.syntax.shapes.spelling != Spelling::StoredInLowerCase
            || !self[result].columns.names().any(has_capital)
        {
            return result;
        }

        let mut draft = Draft::new();
        self.copy_columns(result, &[], &mut draft);
        for column in &mut draft.columns {
            column.name = column.name.to_lowercase().into();
        }
        self.add(draft.finish(Kind::Other, vec![Read::Rows(result)]))
    }

    pub fn query(&mut self, query: &'q ast::Query, outer: Option<&Scope>) -> TableId {
        with_more_stack(|| {
            let cte_names = match &query.with {
                Some(with) => self.enter_ctes(with, outer),
                None => vec![],
            };
            let table = self.ordered(query, outer);
            self.ctes.leave(&cte_names);

            if query.pipe_operators.is_empty() {
                return table;
            }
            self.add(Table::opaque(vec![Read::Whole(table), Read::Rows(table)]))
        })
    }

    /// The body, with its ORDER BY and its LIMIT.
    fn ordered(&mut self, query: &'q ast::Query, outer: Option<&Scope>) -> TableId {
        let mut order = vec![];
        let table = if let SetExpr::Select(select) = &*query.body {
            self.select(select, query.order_by.as_ref(), outer, &mut order)
        } else {
            let table = self.body(&query.body, outer);
            self.order_of_result(table, query, outer, &mut order);
            table
        };

        // The order matters where it decides which rows are left, and in `array(select ...)`.
        let may_fill_array = outer.is_some() && !order.is_empty();
        if query.limit_clause.is_none() && query.fetch.is_none() && !may_fill_array {
            return table;
        }
        let scope = Scope::inside(outer);
        for bound in bounds(query) {
            self.leniently(|this| this.expression(bound, &scope, &mut order));
        }

        let mut limited = self[table].passed_on(table);
        limited.kind = Kind::Limited(query);
        limited.rows.extend(order);
        self.add(limited)
    }

    /// The ORDER BY of a union, or of a query in brackets.
    fn order_of_result(
        &mut self,
        table: TableId,
        query: &'q ast::Query,
        outer: Option<&Scope>,
        order: &mut Vec<Read>,
    ) {
        let Some(order_by) = &query.order_by else {
            return;
        };
        let result = [Named { name: None, table }];
        let scope = Scope {
            visible: &result,
            ..Scope::inside(outer)
        };

        order.push(Read::Whole(table));
        for key in sort_keys(order_by) {
            self.result_key(key, &query.body, &scope, order);
        }
    }

    pub fn body(&mut self, body: &'q SetExpr, outer: Option<&Scope>) -> TableId {
        match body {
            SetExpr::Select(select) => self.select(select, None, outer, &mut vec![]),
            SetExpr::Query(query) if query.order_by.is_some() => {
                // Sorting may settle a literal's type, so a union must not see a plain SELECT.
                let table = self.query(query, outer);
                self.add(self[table].passed_on(table))
            }
            SetExpr::Query(query) => self.query(query, outer),
            SetExpr::SetOperation {
                left,
                right,
                op,
                set_quantifier,
            } => {
                let left = with_more_stack(|| self.body(left, outer));
                let right = with_more_stack(|| self.body(right, outer));
                self.set_operation(left, right, *op, *set_quantifier, Choice::SetOperation)
            }
            SetExpr::Values(values) => self.values(values, outer),
            SetExpr::Table(table) => {
                let name = table.schema_name.iter().chain(&table.table_name);
                self.relation_named(name.map(|part| self.name(part)).collect())
            }
            SetExpr::Insert(_) | SetExpr::Update(_) | SetExpr::Delete(_) | SetExpr::Merge(_) => {
                self.add(Table::opaque(vec![]))
            }
        }
    }

    /// The names come from the left side, and the types from both.
    pub fn set_operation(
        &mut self,
        left: TableId,
        right: TableId,
        operator: SetOperator,
        quantifier: SetQuantifier,
        choice: Choice,
    ) -> TableId {
        let both = vec![Read::Whole(left), Read::Whole(right)];
        let mut rows = vec![Read::Rows(left), Read::Rows(right)];
        if operator != SetOperator::Union || !keeps_duplicates(quantifier) {
            rows.extend_from_slice(&both);
        }

        let mut draft = Draft::new();
        let is_open = self[left].listing == Listing::Open;
        if is_open || !self.may_copy(self[left].columns.len()) {
            draft.push_opaque(both);
        } else if matches_by_name(quantifier) {
            self.pair_by_name(left, right, &mut draft);
        } else {
            self.pair_columns(left, right, operator, choice, &mut draft);
        }
        let arms = Arms {
            left,
            right,
            operator,
            quantifier,
        };
        self.add(draft.finish(Kind::SetOperation(arms), rows))
    }

    fn pair_columns(
        &self,
        left: TableId,
        right: TableId,
        operator: SetOperator,
        choice: Choice,
        draft: &mut Draft<'q>,
    ) {
        let is_aligned = self[right].listing != Listing::Open
            && self[right].columns.len() == self[left].columns.len();
        draft.inherit_doubt(&self[left]);

        for (position, column) in self[left].columns.iter().enumerate() {
            let mut reads = vec![Read::Column(left, position)];
            let mut data_type = None;
            if is_aligned {
                data_type = self.shared_type(choice, (left, position), (right, position));
            }

            // The right side of EXCEPT only takes rows away.
            if matches!(operator, SetOperator::Union | SetOperator::Intersect) {
                reads.push(if is_aligned {
                    Read::Column(right, position)
                } else {
                    Read::Whole(right)
                });
            }
            let name = column.name.clone();
            draft.push(Column { name, data_type }, Value::Combined(reads));
        }
    }

    /// The left side's columns, and then those that only the right side has.
    /// <https://duckdb.org/docs/stable/sql/query_syntax/setops#union-all-by-name>
    fn pair_by_name(&mut self, left: TableId, right: TableId, draft: &mut Draft<'q>) {
        let are_named = [left, right]
            .iter()
            .all(|&side| self[side].listing == Listing::Complete);
        if !are_named || !self.may_copy(self[right].columns.len()) {
            draft.push_opaque(vec![Read::Whole(left), Read::Whole(right)]);
            return;
        }
        draft.inherit_doubt(&self[left]);
        draft.inherit_doubt(&self[right]);

        for (position, column) in self[left].columns.iter().enumerate() {
            let mut column = column.clone();
            let mut reads = vec![Read::Column(left, position)];
            if let Some(other) = self[right].columns.position(&column.name, self.syntax) {
                column.data_type =
                    self.shared_type(Choice::SetOperation, (left, position), (right, other));
                reads.push(Read::Column(right, other));
            }
            draft.push(column, Value::Combined(reads));
        }
        for (position, column) in self[right].columns.iter().enumerate() {
            if self[left].columns.find(&column.name, self.syntax).is_none() {
                draft.push(
                    column.clone(),
                    Value::Combined(vec![Read::Column(right, position)]),
                );
            }
        }
    }

    /// <https://www.postgresql.org/docs/current/queries-values.html>
    fn values(&mut self, values: &'q ast::Values, outer: Option<&Scope>) -> TableId {
        let scope = Scope::inside(outer);
        let width = values.rows.first().map_or(0, |row| row.content.len());

        let mut draft = Draft::new();
        for position in 0..width {
            let cells = values
                .rows
                .iter()
                .filter_map(|row| row.content.get(position));
            let mut reads = vec![];
            for cell in cells.clone() {
                self.expression(cell, &scope, &mut reads);
            }

            let name = match self.syntax.shapes.values_names {
                Some((prefix, first)) => format!("{prefix}{}", first + position).into(),
                None => UNKNOWN_NAME.into(),
            };
            let column = Column {
                name,
                data_type: self.common_type(cells),
            };
            draft.push(column, Value::Combined(reads));
        }
        self.add(draft.finish(Kind::Values(values), vec![]))
    }
}

/// The SELECT that gives a query's columns their names.
fn first_select(query: &ast::Query) -> Option<&ast::Select> {
    let mut body = &*query.body;
    loop {
        body = match body {
            SetExpr::Select(select) => return Some(select),
            SetExpr::Query(inner) => &inner.body,
            SetExpr::SetOperation { left, .. } => left,
            _ => return None,
        };
    }
}

/// The expressions of LIMIT, OFFSET and FETCH.
fn bounds(query: &ast::Query) -> Vec<&ast::Expr> {
    let mut bounds = vec![];
    match &query.limit_clause {
        Some(ast::LimitClause::LimitOffset { limit, offset, .. }) => {
            bounds.extend(limit);
            bounds.extend(offset.as_ref().map(|offset| &offset.value));
        }
        Some(ast::LimitClause::OffsetCommaLimit { offset, limit }) => {
            bounds.extend([offset, limit]);
        }
        None => {}
    }
    bounds.extend(
        query
            .fetch
            .as_ref()
            .and_then(|fetch| fetch.quantity.as_ref()),
    );
    bounds
}

/// UNION BY NAME may add columns to those of its left side.
pub(super) fn matches_by_name(quantifier: SetQuantifier) -> bool {
    use SetQuantifier::{AllByName, ByName, DistinctByName};
    matches!(quantifier, ByName | AllByName | DistinctByName)
}

pub(super) fn keeps_duplicates(quantifier: SetQuantifier) -> bool {
    matches!(quantifier, SetQuantifier::All | SetQuantifier::AllByName)
}
