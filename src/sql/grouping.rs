//! Whether a query's GROUP BY makes some of its columns a key, so that it gives one row for each
//! of their values.

use std::ops::ControlFlow;

use sqlparser::ast::{self, Expr, GroupByExpr, Ident, Select, SelectItem, SetExpr, TableFactor};

use super::form::{AGGREGATES, has_group_by, is_one_of, number_literal};
use super::{ParsedQuery, Syntax};

impl ParsedQuery {
    /// Whether the tree shows that the query groups by these output columns and by nothing else.
    /// The grouping may be in a CTE or a subquery whose rows the query only filters and renames.
    pub fn is_grouped_by(&self, key: &[String], syntax: &Syntax) -> bool {
        let Some(query) = self.tree() else {
            return false;
        };

        let mut search = Search {
            syntax,
            key: key.to_vec(),
            ctes: vec![],
        };
        search
            .find_grouping(query)
            .is_some_and(|select| search.groups_by_key(select))
    }
}

/// A walk from the outer query down to its GROUP BY, which follows the key through renames.
struct Search<'a> {
    syntax: &'a Syntax,
    /// The key's columns, by their names in the output of the query that the search has reached.
    key: Vec<String>,
    /// The CTEs that this query can see, innermost last.
    ctes: Vec<&'a ast::Cte>,
}

impl<'a> Search<'a> {
    /// Goes down from a query to the SELECT with a GROUP BY that its rows come from.
    fn find_grouping(&mut self, mut query: &'a ast::Query) -> Option<&'a Select> {
        loop {
            if !query.pipe_operators.is_empty() {
                return None;
            }
            if let Some(with) = &query.with {
                self.ctes.extend(&with.cte_tables);
            }

            query = match &*query.body {
                SetExpr::Query(inner) => inner,
                SetExpr::Select(select) if has_group_by(select) => return Some(select),
                SetExpr::Select(select) => {
                    self.key = self
                        .key
                        .iter()
                        .map(|name| self.input_name(select, name))
                        .collect::<Option<_>>()?;
                    self.only_input(select)?
                }
                _ => return None,
            };
        }
    }

    /// The query that a SELECT reads, if it reads one, and under that query's own column names.
    fn only_input(&mut self, select: &'a Select) -> Option<&'a ast::Query> {
        let [input] = &select.from[..] else {
            return None;
        };
        if !input.joins.is_empty() || !select.lateral_views.is_empty() {
            return None;
        }

        let keeps_names =
            |alias: &Option<ast::TableAlias>| alias.as_ref().is_none_or(|it| it.columns.is_empty());
        match &input.relation {
            TableFactor::Derived {
                subquery, alias, ..
            } if keeps_names(alias) => Some(subquery),
            TableFactor::Table {
                name,
                alias,
                args: None,
                ..
            } if keeps_names(alias) => self.enter_cte(name),
            _ => None,
        }
    }

    /// The query of the CTE that has this name, unless the CTE renames its columns.
    fn enter_cte(&mut self, name: &ast::ObjectName) -> Option<&'a ast::Query> {
        let [name] = &name.0[..] else {
            return None;
        };
        let name = self.stored(name.as_ident()?);
        let mut ctes = self.ctes.iter();
        let position = ctes.rposition(|cte| self.names(&cte.alias.name, &name))?;

        // A CTE sees only those before it.
        let cte = self.ctes[position];
        self.ctes.truncate(position);
        cte.alias.columns.is_empty().then_some(&cte.query)
    }

    /// The input column that an output column repeats unchanged.
    fn input_name(&self, select: &Select, output: &str) -> Option<String> {
        let mut has_star = false;
        for item in &select.projection {
            match item {
                SelectItem::Wildcard(options) | SelectItem::QualifiedWildcard(_, options) => {
                    has_star |= options.opt_replace.is_none() && options.opt_rename.is_none();
                }
                _ if self.is_named(item, output) => {
                    return Some(self.stored(column_name(expression(item)?)?));
                }
                _ => {}
            }
        }
        has_star.then_some(output.to_owned())
    }

    /// Whether all that the SELECT groups by is part of the key.
    fn groups_by_key(&self, select: &Select) -> bool {
        let is_key = |item: &SelectItem| self.key.iter().any(|column| self.is_named(item, column));

        // A modifier such as WITH ROLLUP adds rows of totals, whose keys are NULL too.
        let (GroupByExpr::All(modifiers) | GroupByExpr::Expressions(_, modifiers)) =
            &select.group_by;
        if !modifiers.is_empty() {
            return false;
        }

        match &select.group_by {
            // GROUP BY ALL groups by each item that has no aggregate.
            // https://duckdb.org/docs/stable/sql/query_syntax/groupby#group-by-all
            GroupByExpr::All(_) => select
                .projection
                .iter()
                .all(|item| is_key(item) || expression(item).is_some_and(has_aggregate)),
            GroupByExpr::Expressions(groups, _) => groups
                .iter()
                .all(|group| self.item_of(&select.projection, group).is_some_and(is_key)),
        }
    }

    /// The select item that a GROUP BY entry stands for: by position, by expression or by alias.
    /// <https://www.postgresql.org/docs/current/sql-select.html#SQL-GROUPBY>
    fn item_of<'s>(&self, items: &'s [SelectItem], group: &Expr) -> Option<&'s SelectItem> {
        if let Some(digits) = number_literal(group) {
            return item_at(items, digits.parse().ok()?);
        }

        for item in items {
            if expression(item).is_some_and(|selected| self.is_same(selected, group)) {
                return Some(item);
            }
        }

        match group {
            Expr::Identifier(name) => self.item_with_alias(items, &self.stored(name)),
            _ => None,
        }
    }

    /// The item that a name in GROUP BY refers to, if the name is taken to be its alias.
    ///
    /// An input column wins over an alias of the same name, and the input's columns are not known
    /// here. Two signs show that there is such a column: the item reads it, as in
    /// `day::date as day`, or the item holds an aggregate, which cannot be grouped by.
    fn item_with_alias<'s>(&self, items: &'s [SelectItem], name: &str) -> Option<&'s SelectItem> {
        let item = items.iter().find(|item| self.is_named(item, name))?;
        let aliased = expression(item)?;

        let reads_namesake = contains(aliased, |part| self.is_column(part, name));
        if reads_namesake || has_aggregate(aliased) {
            return None;
        }
        Some(item)
    }

    /// A column is the same with and without its table. Anything else has to match exactly.
    fn is_same(&self, a: &Expr, b: &Expr) -> bool {
        match (a, b) {
            (Expr::Identifier(bare), other) | (other, Expr::Identifier(bare)) => {
                self.is_column(other, &self.stored(bare))
            }
            _ => a == b,
        }
    }

    fn is_named(&self, item: &SelectItem, stored: &str) -> bool {
        output_name(item).is_some_and(|name| self.names(name, stored))
    }

    fn is_column(&self, expr: &Expr, stored: &str) -> bool {
        column_name(expr).is_some_and(|name| self.names(name, stored))
    }

    fn stored(&self, name: &Ident) -> String {
        self.syntax.stored_ident(name)
    }

    fn names(&self, name: &Ident, stored: &str) -> bool {
        self.syntax.same_name(&self.stored(name), stored)
    }
}

/// The item at a position counted from 1. A star before it would shift the positions.
fn item_at(items: &[SelectItem], position: usize) -> Option<&SelectItem> {
    let up_to_position = items.get(..position)?;
    if up_to_position.iter().any(|item| expression(item).is_none()) {
        return None;
    }
    up_to_position.last()
}

fn output_name(item: &SelectItem) -> Option<&Ident> {
    match item {
        SelectItem::ExprWithAlias { alias, .. } => Some(alias),
        SelectItem::UnnamedExpr(Expr::Cast { expr, .. }) => column_name(expr),
        SelectItem::UnnamedExpr(expr) => column_name(expr),
        _ => None,
    }
}

/// The name of the column that an expression is, with or without its table.
fn column_name(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Identifier(name) => Some(name),
        Expr::CompoundIdentifier(parts) => parts.last(),
        _ => None,
    }
}

fn has_aggregate(expr: &Expr) -> bool {
    contains(expr, |part| match part {
        Expr::Function(call) => is_one_of(call, AGGREGATES),
        _ => false,
    })
}

/// Whether `test` holds for the expression or for any part of it.
fn contains(expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    let outcome = ast::visit_expressions(expr, |part| {
        if test(part) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    outcome.is_break()
}

/// The expression of a select item. A star has none.
fn expression(item: &SelectItem) -> Option<&ast::Expr> {
    match item {
        SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => Some(expr),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::sql::tests::{parsed, syntax_of};

    fn is_grouped(sql: &str, key: &[&str]) -> bool {
        let syntax = syntax_of("duckdb");
        let key: Vec<String> = key.iter().map(ToString::to_string).collect();
        parsed(sql, syntax).is_grouped_by(&key, syntax)
    }

    #[test]
    fn a_key_that_is_the_grouping_is_found() {
        for sql in [
            "select day, sum(n) from t group by day",
            "select t.day, sum(n) from t group by day",
            "select sum(n), seen::date as day from t group by 2",
            "select seen::date as day, sum(n) from t group by seen::date",
            "select seen::date as day, sum(n) from t group by day having count(*) > 1 order by 1",
            "select day, sum(n) / count(*) as mean from t group by all",
            "with a as (select d, count(*) from t group by d), b as (select d as day from a) \
             select * from b where true",
            "select * from (select day from t join u using (id) group by day) as inner_rows",
            "with a as (select day from t group by 1) \
             select * from (with a as (select * from a) select * from a) as b",
        ] {
            assert!(is_grouped(sql, &["day"]), "{sql}");
        }
        assert!(is_grouped(
            "select a, b, count(*) from t group by b, a",
            &["a", "b"]
        ));
    }

    #[test]
    fn anything_less_certain_is_not() {
        for sql in [
            "select day, n from t -- group by day",
            "select day, item, sum(n) from t group by day, item",
            "select day, sum(n) from t group by day, item",
            "select day, item, sum(n) from t group by all",
            "select day, sum(n) from t group by rollup (day)",
            "select day::date as day, sum(n) from t group by day",
            "select max(seen) as day from t group by day",
            "select *, day from t group by 2",
            "select day from t group by 0",
            "select day, n from t where n in (select max(n) from t group by day)",
            "select day from t group by day union all select day from u",
            "with a as (select day from t group by day) select day, n from a join u using (day)",
            "with a as (select day, max(seen) as last from t group by day) \
             select last as day from a",
            "with a as (select day, sum(n) from t group by day) select * from a as b (n, day)",
            "with a as (select day from t group by day) select * from other.a",
            "with a as (select day from t group by day) select * replace (null as day) from a",
        ] {
            assert!(!is_grouped(sql, &["day"]), "{sql}");
        }
    }
}
