//! Whether a query's GROUP BY makes some of its columns a key, so that it gives one row for each of their values.

use std::ops::ControlFlow;

use sqlparser::ast::{self, Expr, GroupByExpr, Ident, Select, SelectItem, SetExpr, TableFactor};

use super::{CheckedQuery, ParsedQuery, Syntax};

/// Aggregates that every engine has. Any other function may be an aggregate or not.
const AGGREGATES: [&str; 5] = ["avg", "count", "max", "min", "sum"];

impl CheckedQuery<'_> {
    /// Whether a word stands anywhere in the query, outside its comments and quotes.
    pub fn has_word(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.is(word))
    }
}

impl ParsedQuery {
    /// Whether the tree shows that the query groups by these output columns and by nothing else. The grouping may be
    /// in a CTE or a subquery whose rows the query only filters and renames.
    pub fn is_grouped_by(&self, key: &[String], syntax: &Syntax) -> bool {
        let Self::Tree(query) = self else {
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
                SetExpr::Select(select) if is_grouped(select) => return Some(select),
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
            } if keeps_names(alias) => {
                let [name] = &name.0[..] else { return None };
                let name = self.stored(name.as_ident()?);
                let position = self
                    .ctes
                    .iter()
                    .rposition(|cte| self.names(&cte.alias.name, &name))?;

                // A CTE sees only those before it.
                let cte = self.ctes[position];
                self.ctes.truncate(position);
                cte.alias.columns.is_empty().then_some(&cte.query)
            }
            _ => None,
        }
    }

    /// The input column that an output column repeats unchanged.
    fn input_name(&self, select: &Select, output: &str) -> Option<String> {
        let mut has_star = false;
        for item in &select.projection {
            match item {
                SelectItem::Wildcard(options) | SelectItem::QualifiedWildcard(_, options) => {
                    has_star |= options.opt_replace.is_none() && options.opt_rename.is_none();
                }
                _ if output_name(item).is_some_and(|name| self.names(name, output)) => {
                    return Some(self.stored(column_name(expression(item)?)?));
                }
                _ => {}
            }
        }
        has_star.then(|| output.to_owned())
    }

    fn groups_by_key(&self, select: &Select) -> bool {
        let is_key = |item: &SelectItem| {
            output_name(item)
                .is_some_and(|name| self.key.iter().any(|column| self.names(name, column)))
        };

        match &select.group_by {
            // A modifier such as WITH ROLLUP adds rows of totals, whose keys are NULL too.
            GroupByExpr::All(modifiers) | GroupByExpr::Expressions(_, modifiers)
                if !modifiers.is_empty() =>
            {
                false
            }
            GroupByExpr::All(_) => select
                .projection
                .iter()
                .all(|item| is_key(item) || expression(item).is_some_and(has_aggregate)),
            GroupByExpr::Expressions(groups, _) => groups
                .iter()
                .all(|group| self.item_of(select, group).is_some_and(is_key)),
        }
    }

    /// The item of the select list that a GROUP BY expression stands for.
    fn item_of<'s>(&self, select: &'s Select, group: &Expr) -> Option<&'s SelectItem> {
        if let Expr::Value(ast::ValueWithSpan {
            value: ast::Value::Number(digits, _),
            ..
        }) = group
        {
            let items = select.projection.get(..digits.parse().ok()?)?;
            let follows_star = items.iter().any(|item| expression(item).is_none());
            return items.last().filter(|_| !follows_star);
        }

        let is_same = |item: &&SelectItem| {
            expression(item).is_some_and(|selected| self.is_same(selected, group))
        };
        if let Some(item) = select.projection.iter().find(is_same) {
            return Some(item);
        }

        // An input column wins over an alias. The alias is meant, unless its expression could be one over that column.
        let Expr::Identifier(name) = group else {
            return None;
        };
        let name = self.stored(name);
        let item = select
            .projection
            .iter()
            .find(|item| output_name(item).is_some_and(|it| self.names(it, &name)))?;
        let aliased = expression(item)?;
        let reads_namesake = contains(aliased, |part| {
            column_name(part).is_some_and(|it| self.names(it, &name))
        });
        (!reads_namesake && !has_aggregate(aliased)).then_some(item)
    }

    fn is_same(&self, a: &Expr, b: &Expr) -> bool {
        match (a, b) {
            (Expr::Identifier(bare), other) | (other, Expr::Identifier(bare)) => {
                column_name(other).is_some_and(|name| self.names(name, &self.stored(bare)))
            }
            _ => a == b,
        }
    }

    fn stored(&self, name: &Ident) -> String {
        self.syntax.stored(&name.value, name.quote_style.is_some())
    }

    fn names(&self, name: &Ident, stored: &str) -> bool {
        self.syntax.same_name(&self.stored(name), stored)
    }
}

fn is_grouped(select: &Select) -> bool {
    !matches!(&select.group_by, GroupByExpr::Expressions(groups, _) if groups.is_empty())
}

fn expression(item: &SelectItem) -> Option<&Expr> {
    match item {
        SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => Some(expr),
        _ => None,
    }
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
        Expr::Function(call) => AGGREGATES
            .iter()
            .any(|name| call.name.to_string().eq_ignore_ascii_case(name)),
        _ => false,
    })
}

fn contains(expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    let visit = |part: &Expr| {
        if test(part) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    ast::visit_expressions(expr, visit).is_break()
}
