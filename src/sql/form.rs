//! What a query's syntax tree shows about its rows.
//!
//! Where there is no tree, nothing is taken for granted.

use std::ops::ControlFlow;

use sqlparser::ast::{self, Expr, FunctionArguments, GroupByExpr, LimitClause, SetExpr, Visitor};

use super::functions::{OTHER_AGGREGATES, SCALARS, STANDARD_AGGREGATES, is_one_of};
use super::{CheckedQuery, ParsedQuery, scan, walk};

/// The facts about a query that decide how a script may fetch its rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Form {
    /// It writes to no table, file or variable, and locks no rows.
    pub only_reads: bool,
    /// The query itself orders its rows.
    pub is_ordered: bool,
    /// It has a LIMIT, an OFFSET or a FETCH of its own.
    pub is_limited: bool,
    /// How many rows it gives, where there cannot be two.
    pub single_row: Option<RowCount>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RowCount {
    One,
    AtMostOne,
}

impl CheckedQuery<'_> {
    /// `None` if the query has no tree, or if the tree may not be all that the engine runs.
    pub fn form(&self) -> Option<Form> {
        self.form_of(&self.parse().ok()?)
    }

    /// As [`Self::form`], for a query that is parsed already.
    pub fn form_of(&self, parsed: &ParsedQuery) -> Option<Form> {
        let tree = parsed.tree()?;

        // Brackets around a whole query leave it its order and its limit.
        let mut layers = vec![tree];
        let mut innermost = tree;
        while let SetExpr::Query(inner) = &*innermost.body {
            innermost = inner;
            layers.push(inner);
        }

        // The parser leaves LIMIT ALL out of the tree.
        let has_limit_all = scan::outermost(&self.tokens)
            .any(|(at, token)| token.is("limit") && scan::is_word_at(&self.tokens, at + 1, "all"));

        Some(Form {
            only_reads: walk(tree, &mut Writes).is_continue(),
            is_ordered: layers.iter().any(|query| query.order_by.is_some()),
            is_limited: has_limit_all || layers.iter().any(|query| is_limited(query)),
            single_row: single_row(tree),
        })
    }
}

fn is_limited(query: &ast::Query) -> bool {
    query.limit_clause.is_some() || query.fetch.is_some()
}

fn single_row(query: &ast::Query) -> Option<RowCount> {
    if !query.pipe_operators.is_empty() {
        return None;
    }
    if is_limited_to_one(query) {
        return Some(RowCount::AtMostOne);
    }
    if !is_limited(query) && is_one_group(query) {
        return Some(RowCount::One);
    }
    None
}

fn is_limited_to_one(query: &ast::Query) -> bool {
    if let Some(fetch) = &query.fetch {
        // FETCH FIRST ROW ONLY has no quantity.
        return !fetch.with_ties && !fetch.percent && fetch.quantity.as_ref().is_none_or(is_one);
    }

    match &query.limit_clause {
        Some(LimitClause::LimitOffset {
            limit, limit_by, ..
        }) => limit_by.is_empty() && limit.as_ref().is_some_and(is_one),
        Some(LimitClause::OffsetCommaLimit { limit, .. }) => is_one(limit),
        None => false,
    }
}

fn is_one(count: &Expr) -> bool {
    number_literal(count) == Some("1")
}

/// The digits of an expression that is just a number.
pub fn number_literal(expr: &Expr) -> Option<&str> {
    if let Expr::Value(literal) = expr
        && let ast::Value::Number(digits, _) = &literal.value
    {
        return Some(digits);
    }
    None
}

pub fn has_group_by(select: &ast::Select) -> bool {
    match &select.group_by {
        GroupByExpr::All(_) => true,
        GroupByExpr::Expressions(groups, _) => !groups.is_empty(),
    }
}

/// Whether the query aggregates all its input into one row, which nothing then drops or repeats.
fn is_one_group(query: &ast::Query) -> bool {
    let SetExpr::Select(select) = &*query.body else {
        return false;
    };
    let may_drop_the_row =
        select.having.is_some() || select.qualify.is_some() || select.top.is_some();
    if has_group_by(select) || may_drop_the_row {
        return false;
    }

    let mut calls = Calls::default();
    if walk(&select.projection, &mut calls).is_break() || !calls.has_aggregate {
        return false;
    }

    // A call that returns a set repeats the row from these clauses too.
    walk(&query.order_by, &mut calls).is_continue()
        && walk(&select.distinct, &mut calls).is_continue()
        && walk(&select.named_window, &mut calls).is_continue()
}

/// Looks for an aggregate of the outer query, and stops at a call that may return a set.
#[derive(Default)]
struct Calls {
    has_aggregate: bool,
    /// How many subqueries and aggregates enclose the expression being visited. Each of them gives
    /// one value, whatever it holds.
    depth: usize,
}

impl Visitor for Calls {
    type Break = ();

    fn pre_visit_query(&mut self, _: &ast::Query) -> ControlFlow<()> {
        self.depth += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &ast::Query) -> ControlFlow<()> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        let Expr::Function(call) = expr else {
            return ControlFlow::Continue(());
        };
        if is_standard_aggregate(call) {
            self.has_aggregate |= self.depth == 0;
            self.depth += 1;
        } else if self.depth == 0 && may_return_set(call) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        if matches!(expr, Expr::Function(call) if is_standard_aggregate(call)) {
            self.depth -= 1;
        }
        ControlFlow::Continue(())
    }
}

/// With two arguments, `max` and `min` may compare values within a row.
/// <https://www.sqlite.org/lang_corefunc.html#max_scalar>
fn is_standard_aggregate(call: &ast::Function) -> bool {
    let has_one_argument =
        matches!(&call.args, FunctionArguments::List(list) if list.args.len() == 1);
    has_one_argument && call.over.is_none() && is_one_of(call, STANDARD_AGGREGATES)
}

fn may_return_set(call: &ast::Function) -> bool {
    call.over.is_none() && !is_one_of(call, SCALARS) && !is_one_of(call, OTHER_AGGREGATES)
}

/// Stops at anything that does more than read.
struct Writes;

impl Visitor for Writes {
    type Break = ();

    fn pre_visit_statement(&mut self, _: &ast::Statement) -> ControlFlow<()> {
        ControlFlow::Break(())
    }

    fn pre_visit_query(&mut self, query: &ast::Query) -> ControlFlow<()> {
        if query.locks.is_empty() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }

    fn pre_visit_select(&mut self, select: &ast::Select) -> ControlFlow<()> {
        if select.into.is_none() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::syntax_of;

    fn form(engine: &str, sql: &str) -> Option<Form> {
        CheckedQuery::new(sql, syntax_of(engine)).unwrap().form()
    }

    fn rows(engine: &str, sql: &str) -> Option<RowCount> {
        form(engine, sql)?.single_row
    }

    #[test]
    fn an_aggregate_without_groups_gives_one_row() {
        for sql in [
            "select max(a) from t",
            "select coalesce(MAX(mine(a)), 0)::text, count(*) from t, unnest(b)",
            "with x as (select a from t group by a) select cast(min(a) as date) from x",
        ] {
            assert_eq!(rows("postgres", sql), Some(RowCount::One), "{sql}");
        }
    }

    #[test]
    fn a_limit_of_one_gives_at_most_one_row() {
        for (engine, sql) in [
            ("postgres", "select a from t order by a limit 1 offset 3"),
            ("postgres", "select a from t fetch first row only"),
            ("mysql", "select a from t limit 3, 1"),
        ] {
            assert_eq!(rows(engine, sql), Some(RowCount::AtMostOne), "{sql}");
        }
    }

    #[test]
    fn what_only_looks_like_a_single_row_is_not_one() {
        for sql in [
            "select a from t limit 1 + 2",
            "select a from t -- limit 1",
            "select a from t order by a fetch first 1 row with ties",
            "(select a from t limit 1) union all select 2",
            "select (select max(a) from t) from u",
            "select max(a) over () from t",
            "select mine.max(a) from t",
            "select max(a), jsonb_array_elements('[1, 2]') from t",
            "select regexp_split_to_table(max(b), ',') from t",
            "select max(a) from t order by generate_series(1, 3)",
            "select max(a) from t having false",
        ] {
            assert_eq!(rows("postgres", sql), None, "{sql}");
        }

        for (engine, sql) in [
            ("duckdb", "select b, max(a) from t group by all"),
            ("duckdb", "select a from t limit 1%"),
            ("sqlite", "select max(a, b) from t"),
            ("mysql", "select a from t limit 1, 3"),
            ("mysql", "select max(a) from t /*! group by b */"),
        ] {
            assert_eq!(rows(engine, sql), None, "{sql}");
        }
    }

    #[test]
    fn order_and_limit_are_the_outer_querys() {
        for (sql, is_ordered, is_limited) in [
            ("select t.order, t.offset from t", false, false),
            ("select t.limit from t order by 1", true, false),
            ("(select a from t order by a desc)", true, false),
            ("(select a from t order by a limit 2)", true, true),
            ("select a from t order by a limit all", true, true),
            (
                "select rank() over (order by a) from (select a from t limit 2) x",
                false,
                false,
            ),
        ] {
            let form = form("postgres", sql).unwrap();
            assert_eq!(form.is_ordered, is_ordered, "{sql}");
            assert_eq!(form.is_limited, is_limited, "{sql}");
        }
    }
}
