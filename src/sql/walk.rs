//! Walking a syntax tree.
//!
//! sqlparser's walk is compiled anew for each type of visitor. Each copy adds 400 kB to the program
//! and thousands of relocations to its start-up, so all walks go through the one type here.

use std::ops::ControlFlow;

use sqlparser::ast::{self, Expr, ObjectName, Visit, Visitor};

/// Shows `visitor` each part of the tree, until it stops.
pub fn walk(tree: &impl Visit, visitor: &mut dyn Visitor<Break = ()>) -> ControlFlow<()> {
    tree.visit(&mut AnyVisitor(visitor))
}

/// Whether `test` holds for any expression in the tree, even in a subquery.
pub fn has_expression(tree: &impl Visit, test: impl Fn(&Expr) -> bool) -> bool {
    walk(tree, &mut Expressions(test)).is_break()
}

pub fn for_each_relation(tree: &impl Visit, action: impl FnMut(&ObjectName)) {
    let _ = walk(tree, &mut Relations(action));
}

struct Expressions<F>(F);

impl<F: Fn(&Expr) -> bool> Visitor for Expressions<F> {
    type Break = ();

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        if self.0(expr) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

struct Relations<F>(F);

impl<F: FnMut(&ObjectName)> Visitor for Relations<F> {
    type Break = ();

    fn pre_visit_relation(&mut self, name: &ObjectName) -> ControlFlow<()> {
        self.0(name);
        ControlFlow::Continue(())
    }
}

struct AnyVisitor<'a>(&'a mut dyn Visitor<Break = ()>);

macro_rules! pass_on {
    ($($part:ty: $($method:ident),*;)*) => {$($(
        fn $method(&mut self, part: &$part) -> ControlFlow<()> {
            self.0.$method(part)
        }
    )*)*};
}

#[deny(
    clippy::missing_trait_methods,
    reason = "a visitor would never hear of that part"
)]
impl Visitor for AnyVisitor<'_> {
    type Break = ();

    pass_on! {
        ast::Statement: pre_visit_statement, post_visit_statement;
        ast::Query: pre_visit_query, post_visit_query;
        ast::Select: pre_visit_select, post_visit_select;
        ast::TableFactor: pre_visit_table_factor, post_visit_table_factor;
        ObjectName: pre_visit_relation, post_visit_relation;
        ast::GroupByExpr: pre_visit_group_by, post_visit_group_by;
        ast::OrderBy: pre_visit_order_by, post_visit_order_by;
        ast::OrderByExpr: pre_visit_order_by_expr, post_visit_order_by_expr;
        Expr: pre_visit_expr, post_visit_expr;
        ast::ValueWithSpan: pre_visit_value, post_visit_value;
        ast::Ident: pre_visit_ident, post_visit_ident;
    }
}
