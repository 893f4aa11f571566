//! What a query's syntax tree shows about its rows.
//!
//! Where there is no tree, nothing is taken for granted.

use std::ops::ControlFlow;

use sqlparser::ast::{self, Expr, FunctionArguments, GroupByExpr, LimitClause, SetExpr, Visitor};

use super::{CheckedQuery, ParsedQuery, Syntax, scan, walk};

/// Aggregates that every engine has. Any other function may be an aggregate or not.
pub const AGGREGATES: &str = "max min count sum avg";

/// Functions that give one value. Any other may return a set, and so repeat the row that it is in.
/// <https://www.postgresql.org/docs/current/functions-srf.html>
pub const SCALARS: &str = "\
    abs add_months age cast ceil ceiling char_length coalesce concat concat_ws convert curdate \
    current_date current_time current_timestamp date date_add date_diff date_format date_part \
    date_sub date_trunc dateadd datediff datetime epoch floor format format_datetime \
    from_unixtime greatest if ifnull iif julianday last_day least left length localtimestamp \
    lower lpad ltrim make_date make_interval max md5 min mod month now nullif nvl power \
    quote_literal quote_nullable replace right round rpad rtrim split_part sqrt str_to_date \
    strftime strptime substr timestamp timestampadd timestampdiff timezone to_char to_date \
    to_timestamp to_unixtime today trunc truncate unix_timestamp unixepoch upper year \
    any_value array_agg bool_and bool_or group_concat listagg median stddev string_agg variance";

/// Functions that give the present moment.
pub const NOW: &str = "\
    now current_timestamp localtimestamp transaction_timestamp statement_timestamp clock_timestamp \
    get_current_timestamp current_localtimestamp utc_timestamp sysdate";

/// Functions that give another value at each call.
const RANDOM: &str = "random rand uuid gen_random_uuid";

/// Whether a query reads the clock or draws lots, so that it need not give the same rows twice.
pub fn is_volatile(sql: &str, syntax: &Syntax) -> bool {
    let tokens = scan::scan(sql, syntax).unwrap_or_default();
    tokens.iter().enumerate().any(|(at, token)| {
        let is_called = tokens.get(at + 1).is_some_and(|next| next.text == "(");
        let is_bare_function = token.is_any("current_timestamp localtimestamp");
        is_bare_function || is_called && (token.is_any(NOW) || token.is_any(RANDOM))
    })
}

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
pub fn is_one_of(call: &ast::Function, names: &str) -> bool {
    scan::is_listed(&call.name.to_string(), names)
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
