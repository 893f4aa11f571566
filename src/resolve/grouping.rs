//! Whether a query's GROUP BY makes some of its columns a key, so that it gives one row for each
//! of their values.

use std::ptr;

use sqlparser::ast::{Expr, GroupByExpr, Ident, Select, SelectItem, TableFactor};

use super::Resolved;
use super::follow::Definition;
use super::parts::item_expression;
use super::resolver::Resolver;
use super::table::{Kind, Read, TableId, Value, Values};
use crate::sql::{STANDARD_AGGREGATES, has_expression, has_group_by, is_one_of, number_literal};

impl Resolved<'_> {
    /// Whether the query certainly groups by these output columns and by nothing else. The grouping
    /// may be in a CTE or a subquery whose rows the query only filters and renames.
    pub fn is_grouped_by(&self, key: &[String]) -> bool {
        self.find_grouping(key)
            .is_some_and(|grouping| grouping.is_by_key())
    }

    /// Follows the key down to the SELECT with a GROUP BY that the query's rows come from.
    fn find_grouping(&self, key: &[String]) -> Option<Grouping<'_>> {
        let resolver = &self.resolver;
        let named = |name: &String| resolver.column_named(self.output, name);
        let mut columns: Vec<Read> = key.iter().map(named).collect::<Option<_>>()?;

        // A recursive CTE may lead back to itself.
        for _ in 0..resolver.tables.len() {
            let table = columns.first()?.table();
            if columns.iter().any(|column| column.table() != table) {
                return None;
            }
            if let Kind::Select(select) = resolver[table].kind {
                if has_group_by(select) {
                    return Grouping::new(resolver, table, select, &columns);
                }
                if !has_one_input(select) {
                    return None;
                }
            }

            for column in &mut columns {
                *column = copied_from(resolver, column)?;
            }
        }
        None
    }
}

/// The column of an input that a column repeats unchanged. It may do so by way of an alias.
fn copied_from(resolver: &Resolver, column: &Read) -> Option<Read> {
    let mut current = column.clone();
    for _ in 0..=resolver[column.table()].columns.len() {
        let Definition::Copied(source) = resolver.definition(&current) else {
            return None;
        };
        if source.table() != column.table() {
            return Some(source);
        }
        current = source;
    }
    None
}

fn has_one_input(select: &Select) -> bool {
    let [input] = &select.from[..] else {
        return false;
    };
    let is_plain = matches!(
        input.relation,
        TableFactor::Derived { .. } | TableFactor::Table { args: None, .. }
    );
    is_plain && input.joins.is_empty() && select.lateral_views.is_empty()
}

/// A SELECT with a GROUP BY.
struct Grouping<'a> {
    resolver: &'a Resolver<'a>,
    table: TableId,
    select: &'a Select,
    /// The name and the expression of each select item that is a part of the key.
    key: Vec<(&'a str, &'a Expr)>,
}

impl<'a> Grouping<'a> {
    fn new(
        resolver: &'a Resolver<'a>,
        table: TableId,
        select: &'a Select,
        columns: &[Read],
    ) -> Option<Self> {
        let Values::Each { listed, .. } = &resolver[table].values else {
            return None;
        };

        let mut key = vec![];
        for column in columns {
            if let Read::Column(_, position) = *column
                && let Some(Value::Computed(expr, _)) = listed.get(position)
            {
                key.push((&*resolver[table].columns[position].name, *expr));
            }
        }
        Some(Self {
            resolver,
            table,
            select,
            key,
        })
    }

    /// Whether all that the SELECT groups by is part of the key.
    fn is_by_key(&self) -> bool {
        // A modifier such as WITH ROLLUP adds rows of totals, whose keys are NULL too.
        let (GroupByExpr::All(modifiers) | GroupByExpr::Expressions(_, modifiers)) =
            &self.select.group_by;
        if !modifiers.is_empty() {
            return false;
        }

        match &self.select.group_by {
            // GROUP BY ALL groups by each item that has no aggregate.
            // https://duckdb.org/docs/stable/sql/query_syntax/groupby#group-by-all
            GroupByExpr::All(_) => {
                let mut items = self.select.projection.iter();
                items.all(|item| {
                    self.is_key_item(item) || item_expression(item).is_some_and(has_aggregate)
                })
            }
            GroupByExpr::Expressions(groups, _) => {
                groups.iter().all(|group| self.is_key_group(group))
            }
        }
    }

    fn is_key_item(&self, item: &SelectItem) -> bool {
        item_expression(item)
            .is_some_and(|expr| self.key.iter().any(|(_, part)| ptr::eq(*part, expr)))
    }

    /// An entry of GROUP BY stands for a select item by position, by expression or by alias.
    /// <https://www.postgresql.org/docs/current/sql-select.html#SQL-GROUPBY>
    fn is_key_group(&self, group: &Expr) -> bool {
        if let Some(digits) = number_literal(group) {
            let item = digits
                .parse()
                .ok()
                .and_then(|position| item_at(&self.select.projection, position));
            return item.is_some_and(|item| self.is_key_item(item));
        }
        self.key
            .iter()
            .any(|(name, part)| self.is_same(part, group) || self.is_alias(group, name, part))
    }

    /// Whether a GROUP BY entry is taken to be the alias `name` of the item `aliased`.
    ///
    /// An input column wins over an alias of the same name. Where the input's columns are not known,
    /// two signs show that there is such a column: the item reads it, as in `day::date as day`, or
    /// the item holds an aggregate, which cannot be grouped by.
    fn is_alias(&self, group: &Expr, name: &str, aliased: &Expr) -> bool {
        if !matches!(group, Expr::Identifier(_)) || !self.is_column(group, name) {
            return false;
        }
        let is_input = self
            .resolver
            .binding(group)
            .is_some_and(|column| column.table != self.table);
        !is_input
            && !has_expression(aliased, |part| self.is_column(part, name))
            && !has_aggregate(aliased)
    }

    /// A column is the same with and without its table. Anything else has to match exactly.
    fn is_same(&self, a: &Expr, b: &Expr) -> bool {
        match (a, b) {
            (Expr::Identifier(bare), other) | (other, Expr::Identifier(bare)) => {
                self.is_column(other, &self.resolver.name(bare))
            }
            _ => a == b,
        }
    }

    fn is_column(&self, expr: &Expr, stored: &str) -> bool {
        let resolver = self.resolver;
        column_name(expr)
            .is_some_and(|name| resolver.syntax.same_name(&resolver.name(name), stored))
    }
}

/// The item at a position counted from 1. A star before it would shift the positions.
fn item_at(items: &[SelectItem], position: usize) -> Option<&SelectItem> {
    let up_to_position = items.get(..position)?;
    if up_to_position
        .iter()
        .any(|item| item_expression(item).is_none())
    {
        return None;
    }
    up_to_position.last()
}

/// The name of the column that an expression is, with or without its table.
fn column_name(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Identifier(name) => Some(name),
        Expr::CompoundIdentifier(parts) => parts.last(),
        _ => None,
    }
}

/// A script relies on the answer, so only the aggregates that every engine has count.
fn has_aggregate(expr: &Expr) -> bool {
    has_expression(expr, |part| match part {
        Expr::Function(call) => is_one_of(call, STANDARD_AGGREGATES),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use crate::resolve::{Stored, resolve};
    use crate::sql::Column;
    use crate::sql::tests::{parsed, syntax_of};

    fn is_grouped(sql: &str, key: &[&str]) -> bool {
        let syntax = syntax_of("duckdb");
        let key: Vec<String> = key.iter().map(ToString::to_string).collect();
        let stored = |name: &[String]| match name {
            [only] if only == "known" => {
                let columns = ["day", "seen"].map(|name| Column::new(name, None));
                Some(columns.into_iter().collect()).into()
            }
            _ => Stored::default(),
        };
        let query = parsed(sql, syntax);
        resolve(&query, syntax, &stored).is_some_and(|it| it.is_grouped_by(&key))
    }

    #[test]
    fn a_key_that_is_the_grouping_is_found() {
        for sql in [
            "select day, sum(n) from t group by day",
            "with a (day, n) as (select d, count(*) from t group by d) select * from a",
            "select seen::date as day, count(*) from known group by 1 limit 5",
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
            "select seen::date as day, count(*) from known group by day, seen",
            "select seen::date as day, count(*) from known group by day",
            "with recursive a as (select * from a) select * from a",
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
