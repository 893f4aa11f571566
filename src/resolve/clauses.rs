//! The clauses of a SELECT that choose, group and order its rows.
//!
//! <https://www.postgresql.org/docs/current/sql-select.html>

use sqlparser::ast::{self, Distinct, Expr, GroupByExpr, NamedWindowExpr, OrderByKind};

use super::parts::{push_parts, push_window_parts};
use super::resolver::Resolver;
use super::scope::{Aliases, Scope};
use super::table::{Listing, Read, TableId, Values};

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
        let aliases = if can_use_aliases(select, order_by, scoping.aliases_in_where) {
            self.aliases_of(id)
        } else {
            Aliases::default()
        };
        let aliased = Scope {
            aliases: Some(&aliases),
            ..*plain
        };
        let in_where = if scoping.aliases_in_where {
            &aliased
        } else {
            plain
        };
        let in_expressions = if scoping.aliases_in_expressions {
            &aliased
        } else {
            plain
        };

        let mut rows = vec![];
        if let Some(filter) = &select.selection {
            self.expression(filter, in_where, &mut rows);
        }
        for filter in select.having.iter().chain(&select.qualify) {
            self.expression(filter, in_expressions, &mut rows);
        }

        match &select.group_by {
            GroupByExpr::All(_) => rows.extend(self.grouped_by_all(id)),
            GroupByExpr::Expressions(groups, _) => {
                for group in groups {
                    self.group(id, group, &aliased, in_expressions, &mut rows);
                }
            }
        }

        if let Some(order_by) = order_by {
            if matches!(order_by.kind, OrderByKind::All(_)) {
                order.push(Read::Whole(id));
            }
            for key in sort_keys(order_by) {
                self.sort_key(id, key, &aliased, in_expressions, order);
            }
        }

        match &select.distinct {
            Some(Distinct::Distinct) => rows.push(Read::Whole(id)),
            Some(Distinct::On(keys)) => {
                for key in keys {
                    self.sort_key(id, key, &aliased, in_expressions, &mut rows);
                }
                rows.extend_from_slice(order);
            }
            Some(Distinct::All) | None => {}
        }
        rows
    }

    pub fn aliases_of(&self, id: TableId) -> Aliases {
        let table = &self[id];
        let mut aliases = Aliases::default();

        // A lone star gives no name that its table lacks.
        if matches!(table.values, Values::Same(_)) {
            return aliases;
        }
        for (position, name) in table.columns.names().enumerate() {
            let name = self.syntax.comparable(name).into_owned();
            let column = || self.column_at(id, position);
            aliases.columns.entry(name).or_insert_with(column);
        }
        if table.listing != Listing::Complete {
            aliases.open = Some(id);
        }
        aliases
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

        match self[id].columns.position(&self.name(name), self.syntax) {
            Some(position) => {
                reads.push(Read::Column(id, position));
                self.bind(key, self.column_at(id, position));
            }
            None => self.expression(key, aliased, reads),
        }
    }

    /// The output column that a number stands for.
    fn numbered(&self, id: TableId, entry: &Expr) -> Option<Read> {
        let Expr::Value(literal) = entry else {
            return None;
        };
        let ast::Value::Number(digits, _) = &literal.value else {
            return None;
        };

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
            let mut keys = vec![];
            let base = match definition {
                NamedWindowExpr::NamedWindow(base) => Some(base),
                NamedWindowExpr::WindowSpec(window) => {
                    push_window_parts(window, &mut keys);
                    window.window_name.as_ref()
                }
            };

            let mut reads = vec![];
            if let Some(base) = base {
                self.named_window(base, &scope, &mut reads);
            }
            for key in keys {
                // The select list is not yet known, and a window is a part of it.
                if self.syntax.scoping.aliases_in_select {
                    self.leniently(|this| this.expression(key, &scope, &mut reads));
                } else {
                    self.expression(key, &scope, &mut reads);
                }
            }
            windows.push((self.name(name), reads));
        }
        windows
    }
}

fn can_use_aliases(select: &ast::Select, order_by: Option<&ast::OrderBy>, in_where: bool) -> bool {
    let is_grouped =
        !matches!(&select.group_by, GroupByExpr::Expressions(groups, _) if groups.is_empty());
    is_grouped
        || order_by.is_some()
        || select.having.is_some()
        || select.qualify.is_some()
        || matches!(select.distinct, Some(Distinct::On(_)))
        || in_where && select.selection.is_some()
}

pub(super) fn sort_keys(order_by: &ast::OrderBy) -> impl Iterator<Item = &Expr> {
    let keys = match &order_by.kind {
        OrderByKind::Expressions(keys) => &keys[..],
        OrderByKind::All(_) => &[],
    };
    keys.iter().map(|key| &key.expr)
}

pub(super) fn without_brackets(mut expr: &Expr) -> &Expr {
    while let Expr::Nested(inner) = expr {
        expr = inner;
    }
    expr
}
