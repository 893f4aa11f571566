//! The clauses of a SELECT that choose, group and order its rows.
//!
//! <https://www.postgresql.org/docs/current/sql-select.html>

use sqlparser::ast::{
    self, Distinct, Expr, GroupByExpr, NamedWindowExpr, OrderByKind, SelectItem, SetExpr,
    WindowType,
};

use super::Problem;
use super::parts::{contains, item_expression, push_parts, without_brackets};
use super::resolver::Resolver;
use super::scope::Scope;
use super::table::{Listing, Read, TableId};
use crate::sql::number_literal;

impl<'q> Resolver<'q> {
    /// Returns what chooses the rows of the SELECT `id`. `order` gets what its ORDER BY reads.
    pub fn clauses(
        &mut self,
        id: TableId,
        select: &'q ast::Select,
        order_by: Option<&'q ast::OrderBy>,
        plain: &Scope,
        order: &mut Vec<Read>,
    ) -> Vec<Read> {
        let scoping = &self.syntax.scoping;
        let aliases = self.aliases_of(id);
        let seeing_aliases = |sees_them: bool| Scope {
            aliases: sees_them.then_some(&aliases),
            items: if sees_them { plain.items } else { &[] },
            ..*plain
        };
        let in_where = &seeing_aliases(scoping.aliases_in_where);
        let as_group = &seeing_aliases(scoping.aliases_as_groups);
        let in_expressions = &seeing_aliases(scoping.aliases_in_expressions);
        let as_key = &seeing_aliases(true);
        let in_order = &seeing_aliases(scoping.aliases_in_order);

        let mut rows = vec![];
        if let Some(filter) = &select.selection {
            self.expression(filter, in_where, &mut rows);
        }

        let first = self.faults.len();
        for filter in select.having.iter().chain(&select.qualify) {
            self.expression(filter, in_expressions, &mut rows);
        }
        // In HAVING, such an engine takes an ambiguous name for the entry of GROUP BY that has it.
        if scoping.aliases_settle_ambiguity && scoping.aliases_in_expressions {
            self.withdraw(first, |_, fault| fault.problem == Problem::AmbiguousColumn);
        }

        match &select.group_by {
            GroupByExpr::All(_) => rows.extend(self.grouped_by_all(id)),
            GroupByExpr::Expressions(groups, _) => {
                for group in groups {
                    self.group(id, group, as_group, in_expressions, &mut rows);
                }
            }
        }

        if let Some(order_by) = order_by {
            if matches!(order_by.kind, OrderByKind::All(_)) {
                order.push(Read::Whole(id));
            }
            for key in sort_keys(order_by) {
                self.sort_key(id, key, as_key, in_order, order);
            }
        }

        match &select.distinct {
            Some(Distinct::Distinct) => rows.push(Read::Whole(id)),
            Some(Distinct::On(keys)) => {
                for key in keys {
                    self.sort_key(id, key, as_key, in_order, &mut rows);
                }
                rows.extend_from_slice(order);
            }
            Some(Distinct::All) | None => {}
        }
        rows
    }

    /// An entry of GROUP BY. A bare name is an input's column first, and else an output's.
    fn group(
        &mut self,
        id: TableId,
        group: &'q Expr,
        aliased: &Scope,
        inner: &Scope,
        rows: &mut Vec<Read>,
    ) {
        let mut entries = vec![group];
        while let Some(entry) = entries.pop() {
            match entry {
                Expr::Nested(_)
                | Expr::Tuple(_)
                | Expr::Rollup(_)
                | Expr::Cube(_)
                | Expr::GroupingSets(_) => {
                    push_parts(entry, &mut entries);
                }
                Expr::Identifier(_) => self.expression(entry, aliased, rows),
                _ => match self.numbered(id, entry) {
                    Some(column) => rows.push(column),
                    None => self.expression(entry, inner, rows),
                },
            }
        }
    }

    /// An entry of ORDER BY or DISTINCT ON. A bare name is an output's column first.
    fn sort_key(
        &mut self,
        id: TableId,
        key: &'q Expr,
        aliased: &Scope,
        inner: &Scope,
        reads: &mut Vec<Read>,
    ) {
        let key = without_brackets(key);
        if let Some(column) = self.numbered(id, key) {
            reads.push(column);
            return;
        }
        let Expr::Identifier(name) = key else {
            self.expression(key, inner, reads);
            return;
        };

        let name = self.name(name);
        match self[id].columns.position(&name, self.syntax) {
            Some(position) if self.sorts_by_output(&name, aliased.items) => {
                reads.push(Read::Column(id, position));
                self.bind(key, self.column_at(id, position));
            }
            _ => self.expression(key, aliased, reads),
        }
    }

    fn sorts_by_output(&self, name: &str, items: &[SelectItem]) -> bool {
        let is_star = |item: &SelectItem| {
            matches!(
                item,
                SelectItem::Wildcard(_) | SelectItem::QualifiedWildcard(..)
            )
        };
        self.syntax.scoping.sorts_by_implied_names
            || self.first_alias(name, items).is_some()
            || items.iter().any(is_star)
    }

    /// An entry of the ORDER BY of a union, or of a query in brackets. `scope` has the result.
    pub fn result_key(
        &mut self,
        key: &'q Expr,
        body: &SetExpr,
        scope: &Scope,
        reads: &mut Vec<Read>,
    ) {
        let first = self.faults.len();
        self.expression(key, scope, reads);

        let is_union = matches!(body, SetExpr::SetOperation { .. });
        if is_union && !self.syntax.scoping.sorts_by_any_arm {
            return;
        }

        // The engine also looks at the tables that the arms read. So only a name that no table of the
        // query has is sure to be wrong.
        self.withdraw(first, |this, fault| {
            let mut tables = this.tables.iter();
            fault.problem != Problem::MissingColumn
                || !matches!(key, Expr::Identifier(_))
                || tables.any(|it| {
                    it.listing != Listing::Complete
                        || it.columns.find(&fault.name, this.syntax).is_some()
                })
        });
    }

    /// The output column that a number stands for.
    pub fn numbered(&self, id: TableId, entry: &Expr) -> Option<Read> {
        let digits = number_literal(entry)?;
        let position = digits.parse::<usize>().ok()?.checked_sub(1)?;
        let table = &self[id];
        if table.listing == Listing::Open || position >= table.columns.len() {
            return Some(Read::Whole(id));
        }
        Some(Read::Column(id, position))
    }

    /// What each window of the WINDOW clause reads.
    pub fn windows(&mut self, select: &'q ast::Select, scope: &Scope) -> Vec<(String, Vec<Read>)> {
        let mut windows = vec![];
        for ast::NamedWindowDefinition(name, definition) in &select.named_window {
            let scope = Scope {
                windows: &windows,
                ..*scope
            };
            let name = self.name(name);
            let first = self.faults.len();
            let mut reads = vec![];
            match definition {
                NamedWindowExpr::NamedWindow(base) => self.named_window(base, &scope, &mut reads),
                NamedWindowExpr::WindowSpec(window) => self.window(window, &scope, &mut reads),
            }

            if self.syntax.scoping.skips_unused_windows {
                self.withdraw(first, |this, _| !this.uses_window(select, &name));
            }
            windows.push((name, reads));
        }
        windows
    }

    /// Whether the select list has `over name`.
    fn uses_window(&self, select: &ast::Select, name: &str) -> bool {
        let is_use = |part: &Expr| {
            let Expr::Function(call) = part else {
                return false;
            };
            matches!(&call.over, Some(WindowType::NamedWindow(used)) if self.syntax.same_name(&used.value, name))
        };
        let mut items = select.projection.iter().filter_map(item_expression);
        items.any(|expr| contains(expr, is_use))
    }
}

pub(super) fn sort_keys(order_by: &ast::OrderBy) -> impl Iterator<Item = &Expr> {
    let keys = match &order_by.kind {
        OrderByKind::Expressions(keys) => &keys[..],
        OrderByKind::All(_) => &[],
    };
    keys.iter().map(|key| &key.expr)
}
