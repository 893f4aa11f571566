//! The walk over an expression, which lists what it reads.

use sqlparser::ast::{self, AccessExpr, BinaryOperator, Expr, Ident, InTarget};

use super::call::parameters_of;
use super::parts::{push_access_parts, push_parts};
use super::resolver::{Resolver, with_more_stack};
use super::scope::{Named, Scope};
use super::table::{Read, TableId};
use crate::sql::number_literal;

impl<'q> Resolver<'q> {
    /// What an expression reads.
    pub fn reads_of(&mut self, expr: &'q Expr, scope: &Scope) -> Vec<Read> {
        let mut reads = vec![];
        self.expression(expr, scope, &mut reads);
        reads
    }

    /// Binds every name in an expression, and adds what it reads to `reads`.
    pub fn expression(&mut self, expr: &'q Expr, scope: &Scope, reads: &mut Vec<Read>) {
        let mut waiting = vec![];
        self.visit(expr, scope, reads, &mut waiting);
        while let Some(part) = waiting.pop() {
            self.visit(part, scope, reads, &mut waiting);
        }
    }

    /// Deals with one node of the tree, and leaves its parts in `waiting`.
    fn visit(
        &mut self,
        expr: &'q Expr,
        scope: &Scope,
        reads: &mut Vec<Read>,
        waiting: &mut Vec<&'q Expr>,
    ) {
        let has_lambdas = self.syntax.scoping.lambdas;
        match expr {
            Expr::Identifier(name) => self.column(&[name], Some(expr), scope, reads),
            Expr::CompoundIdentifier(path) => {
                let path: Vec<&Ident> = path.iter().collect();
                self.column(&path, Some(expr), scope, reads);
            }
            Expr::CompoundFieldAccess { root, access_chain } => {
                match &**root {
                    Expr::Identifier(first) => {
                        // The first name stands for the whole of the dotted one.
                        self.column(&leading_path(first, access_chain), Some(root), scope, reads);
                    }
                    other => waiting.push(other),
                }
                push_access_parts(access_chain, waiting);
            }

            // No engine has this syntax, so the colon is an alias's or a slice's.
            Expr::JsonAccess { value, .. } => {
                self.unchecked(value, scope, reads);
                reads.extend(whole(scope.visible));
            }

            Expr::Wildcard(_) => reads.extend(whole(scope.visible)),
            Expr::QualifiedWildcard(table, _) => self.whole_table(table, scope, reads),
            Expr::MatchAgainst { columns, .. } => {
                for column in columns {
                    self.column(&path_of(column), None, scope, reads);
                }
            }

            Expr::Subquery(query) => self.subquery_values(query, scope, reads),
            Expr::Exists { subquery, .. } => {
                let table = self.subquery(subquery, scope);
                reads.push(Read::Rows(table));
            }
            Expr::In {
                target: InTarget::Subquery(query),
                expr,
                ..
            } => {
                self.subquery_values(query, scope, reads);
                waiting.push(expr);
            }
            Expr::In {
                target: InTarget::Table { name, .. },
                expr,
                ..
            } => {
                // It is a table on one engine, and a column that holds a list on another.
                self.leniently(|this| this.column(&path_of(name), None, scope, reads));
                let table = self.relation(name);
                reads.extend([Read::Whole(table), Read::Rows(table)]);
                waiting.push(expr);
            }

            Expr::Lambda(lambda) => {
                let parameters: Vec<&Ident> = lambda.params.iter().map(|it| &it.name).collect();
                self.lambda(&parameters, &lambda.body, scope, reads);
            }
            Expr::BinaryOp {
                left,
                op: BinaryOperator::Arrow,
                right,
            } if has_lambdas => match parameters_of(left) {
                Some(parameters) => self.lambda(&parameters, right, scope, reads),
                None => push_parts(expr, waiting),
            },

            Expr::BinaryOp {
                op: BinaryOperator::Assignment,
                right,
                ..
            } => waiting.push(right),
            _ if self.syntax.scoping.skips_false_conditions && is_conjunction(expr) => {
                self.conjunction(expr, scope, reads, waiting);
            }

            Expr::Function(call) => self.call(call, scope, reads, waiting),
            _ => push_parts(expr, waiting),
        }
    }

    /// A chain of ANDs, which the engine drops unread if one of its terms is plainly false.
    fn conjunction(
        &mut self,
        chain: &'q Expr,
        scope: &Scope,
        reads: &mut Vec<Read>,
        waiting: &mut Vec<&'q Expr>,
    ) {
        let first = waiting.len();
        let mut is_false = false;
        let mut terms = vec![chain];
        while let Some(term) = terms.pop() {
            is_false |= is_zero(term) || is_in_nothing(term);
            if is_conjunction(term) || matches!(term, Expr::Nested(_)) {
                push_parts(term, &mut terms);
            } else {
                waiting.push(term);
            }
        }

        if is_false {
            for term in waiting.split_off(first) {
                self.unchecked(term, scope, reads);
            }
        }
    }

    /// As [`Self::expression`], where no name is a fault.
    pub fn unchecked(&mut self, expr: &'q Expr, scope: &Scope, reads: &mut Vec<Read>) {
        with_more_stack(|| self.leniently(|this| this.expression(expr, scope, reads)));
    }

    fn subquery(&mut self, query: &'q ast::Query, scope: &Scope) -> TableId {
        let table = self.query(query, Some(scope));
        self.bind_subquery(query, table);
        table
    }

    pub fn subquery_values(&mut self, query: &'q ast::Query, scope: &Scope, reads: &mut Vec<Read>) {
        let table = self.subquery(query, scope);
        reads.extend([Read::Whole(table), Read::Rows(table)]);
    }

    /// `table.*` inside an expression.
    pub fn whole_table(&mut self, table: &ast::ObjectName, scope: &Scope, reads: &mut Vec<Read>) {
        let name = self.last_name(table).unwrap_or_default();
        let tables = self.tables_named(&name, scope);
        if tables.is_empty() {
            self.leniently(|this| this.column(&path_of(table), None, scope, reads));
        }
        reads.extend(whole(&tables));
    }
}

pub(super) fn whole(tables: &[Named]) -> impl Iterator<Item = Read> {
    tables.iter().map(|it| Read::Whole(it.table))
}

pub(super) fn path_of(name: &ast::ObjectName) -> Vec<&Ident> {
    name.0.iter().filter_map(|part| part.as_ident()).collect()
}

/// The dotted name that a chain such as `t.tags[1].name` starts with.
fn leading_path<'q>(first: &'q Ident, chain: &'q [AccessExpr]) -> Vec<&'q Ident> {
    let mut path = vec![first];
    for access in chain {
        let AccessExpr::Dot(Expr::Identifier(name)) = access else {
            break;
        };
        path.push(name);
    }
    path
}

fn is_conjunction(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::BinaryOp {
            op: BinaryOperator::And,
            ..
        }
    ) || is_in_nothing(expr)
}

fn is_in_nothing(expr: &Expr) -> bool {
    matches!(expr, Expr::In { target: InTarget::List(list), .. } if list.is_empty())
}

fn is_zero(expr: &Expr) -> bool {
    number_literal(expr).is_some_and(|digits| digits.parse() == Ok(0))
}
