//! What a query's syntax tree shows about its rows. Where there is no tree, nothing is taken for granted.

use std::ops::ControlFlow;

use sqlparser::ast::{
    self, Expr, FunctionArguments, GroupByExpr, LimitClause, SetExpr, Visit, Visitor,
};

use super::{CheckedQuery, ParsedQuery, scan};

const AGGREGATES: &str = "max min count sum avg";

/// Functions that give one value. Any other may return a set, and so repeat the row that it is in.
const SCALARS: &str = "\
    abs add_months age cast ceil ceiling char_length coalesce concat concat_ws convert curdate current_date \
    current_time current_timestamp date date_add date_diff date_format date_part date_sub date_trunc dateadd datediff \
    datetime epoch floor format format_datetime from_unixtime greatest if ifnull iif julianday last_day least left \
    length localtimestamp lower lpad ltrim make_date make_interval max md5 min mod month now nullif nvl power \
    quote_literal quote_nullable replace right round rpad rtrim split_part sqrt str_to_date strftime strptime substr \
    timestamp timestampadd timestampdiff timezone to_char to_date to_timestamp to_unixtime today trunc truncate \
    unix_timestamp unixepoch upper year \
    any_value array_agg bool_and bool_or group_concat listagg median stddev string_agg variance";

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
    pub fn form(&self) -> Option<Form> {
        self.form_of(&self.parse().ok()?)
    }

    /// As [`Self::form`], for a query that is parsed already.
    pub fn form_of(&self, parsed: &ParsedQuery) -> Option<Form> {
        let ParsedQuery::Tree(tree) = parsed else {
            return None;
        };
        if self.has_executable_comment() {
            return None;
        }

        // Brackets around a whole query leave it its order and its limit.
        let mut layers = vec![&**tree];
        while let SetExpr::Query(inner) = &*layers[layers.len() - 1].body {
            layers.push(inner);
        }

        // The parser leaves LIMIT ALL out of the tree.
        let has_limit_all = scan::outermost(&self.tokens).any(|(at, token)| {
            token.is("limit") && self.tokens.get(at + 1).is_some_and(|next| next.is("all"))
        });

        Some(Form {
            only_reads: tree.visit(&mut Writes).is_continue(),
            is_ordered: layers.iter().any(|query| query.order_by.is_some()),
            is_limited: has_limit_all || layers.iter().any(|query| is_limited(query)),
            single_row: single_row(tree),
        })
    }

    /// Some engines run what a `/*! */` comment holds, and the tree lacks it.
    /// <https://dev.mysql.com/doc/refman/8.4/en/comments.html>
    fn has_executable_comment(&self) -> bool {
        if !self.syntax.executable_comments {
            return false;
        }

        let gap_starts = [0]
            .into_iter()
            .chain(self.tokens.iter().map(scan::Token::end));
        let gap_ends = self
            .tokens
            .iter()
            .map(|token| token.start)
            .chain([self.sql.len()]);
        let mut gaps = gap_starts
            .zip(gap_ends)
            .map(|(start, end)| &self.sql[start..end]);
        gaps.any(|gap| gap.contains("/*!") || gap.contains("/*M!"))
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
    let is_one = |count: &Expr| match count {
        Expr::Value(count) => {
            matches!(&count.value, ast::Value::Number(digits, _) if digits == "1")
        }
        _ => false,
    };

    match (&query.limit_clause, &query.fetch) {
        (
            Some(LimitClause::LimitOffset {
                limit: Some(count),
                limit_by,
                ..
            }),
            None,
        ) => limit_by.is_empty() && is_one(count),
        (Some(LimitClause::OffsetCommaLimit { limit: count, .. }), None) => is_one(count),
        (_, Some(fetch)) => {
            !fetch.with_ties && !fetch.percent && fetch.quantity.as_ref().is_none_or(is_one)
        }
        _ => false,
    }
}

/// Whether the query aggregates all its input into one row, and nothing then drops or repeats that row.
fn is_one_group(query: &ast::Query) -> bool {
    let SetExpr::Select(select) = &*query.body else {
        return false;
    };
    let is_ungrouped =
        matches!(&select.group_by, GroupByExpr::Expressions(keys, _) if keys.is_empty());
    if !is_ungrouped || select.having.is_some() || select.qualify.is_some() || select.top.is_some()
    {
        return false;
    }

    let mut calls = Calls::default();
    if select.projection.visit(&mut calls).is_break() || !calls.has_aggregate {
        return false;
    }
    query.order_by.visit(&mut calls).is_continue()
        && select.distinct.visit(&mut calls).is_continue()
        && select.named_window.visit(&mut calls).is_continue()
}

/// Looks for an aggregate of the outer query, and stops at a call that may return a set.
#[derive(Default)]
struct Calls {
    has_aggregate: bool,
    /// How many subqueries and aggregates enclose the place in hand. Each gives one value, whatever it holds.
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
        if is_aggregate(call) {
            self.has_aggregate |= self.depth == 0;
            self.depth += 1;
        } else if self.depth == 0 && call.over.is_none() && !is_one_of(call, SCALARS) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        if matches!(expr, Expr::Function(call) if is_aggregate(call)) {
            self.depth -= 1;
        }
        ControlFlow::Continue(())
    }
}

/// With two arguments, `max` and `min` may compare values within a row.
/// <https://www.sqlite.org/lang_corefunc.html#max_scalar>
fn is_aggregate(call: &ast::Function) -> bool {
    let has_one_argument =
        matches!(&call.args, FunctionArguments::List(list) if list.args.len() == 1);
    has_one_argument && call.over.is_none() && is_one_of(call, AGGREGATES)
}

/// A name with a schema or in quotes may be anybody's function.
fn is_one_of(call: &ast::Function, names: &str) -> bool {
    let called = call.name.to_string();
    names
        .split(' ')
        .any(|name| name.eq_ignore_ascii_case(&called))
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
