//! The output columns of a query, through CTEs, unions and stars.
//!
//! Here and in the modules that this one calls, `None` always means "not known". One unknown part
//! makes the whole list unknown, because a list with a column missing would pass for a right one.

use std::slice;

use rustc_hash::FxHashMap;
use sqlparser::ast::{
    self, ExcludeSelectItem, SelectItem, SelectItemQualifiedWildcardKind, SetExpr, SetQuantifier,
    WildcardAdditionalOptions,
};

use super::from_clause::Scope;
use super::{Column, Columns, ParsedQuery, Syntax, types};

/// More columns than any engine allows. Stars over self-joins double their number at each step.
pub(super) const MOST_COLUMNS: usize = 100_000;

/// Gives the columns of a stored relation from the parts of its name.
type LookUp<'a> = &'a dyn Fn(&[String]) -> Option<Columns>;

impl ParsedQuery {
    /// The query's columns, given those of the relations that it reads.
    pub fn columns(&self, syntax: &Syntax, stored: LookUp) -> Option<Columns> {
        Inference::new(syntax, stored).query(self.tree()?)
    }

    /// One entry for each column, where the select list tells their number but not every name.
    pub fn labels(&self, syntax: &Syntax) -> Option<Vec<Option<String>>> {
        // A union takes its names from its first query.
        let mut body = &*self.tree()?.body;
        while let SetExpr::SetOperation { left, .. } = body {
            body = left;
        }

        let mut inference = Inference::new(syntax, &|_| None);
        let mut labels = vec![];
        for item in &body.as_select()?.projection {
            if inference.may_expand(expression(item)?) {
                return None;
            }
            labels.push(inference.label(item));
        }
        Some(labels)
    }
}

/// The expression of a select item. A star has none.
pub(super) fn expression(item: &SelectItem) -> Option<&ast::Expr> {
    match item {
        SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => Some(expr),
        _ => None,
    }
}

/// Runs a recursive step, on a new piece of stack if the current one is nearly full. A chain of
/// operators or unions is a tree as deep as the chain is long.
pub(super) fn with_more_stack<T>(step: impl FnOnce() -> T) -> T {
    const LEAST_FREE_BYTES: usize = 1 << 20;
    const NEW_BYTES: usize = 16 << 20;
    stacker::maybe_grow(LEAST_FREE_BYTES, NEW_BYTES, step)
}

/// One walk over a query's tree.
pub(super) struct Inference<'a> {
    pub syntax: &'a Syntax,
    stored: LookUp<'a>,
    /// For each comparable name, the columns of the CTEs in scope that have it, innermost last.
    ctes: FxHashMap<String, Vec<Option<Columns>>>,
}

impl<'a> Inference<'a> {
    fn new(syntax: &'a Syntax, stored: LookUp<'a>) -> Self {
        Self {
            syntax,
            stored,
            ctes: FxHashMap::default(),
        }
    }

    pub fn query(&mut self, query: &ast::Query) -> Option<Columns> {
        let cte_names = match &query.with {
            Some(with) => self.enter_ctes(with),
            None => vec![],
        };
        let columns = self.body(&query.body);
        for name in &cte_names {
            self.leave_cte(name);
        }

        if !query.pipe_operators.is_empty() {
            return None;
        }
        columns
    }

    /// Brings each CTE into scope for those after it, and returns their names.
    fn enter_ctes(&mut self, with: &ast::With) -> Vec<String> {
        let mut names = vec![];
        for cte in &with.cte_tables {
            let name = self.name(&cte.alias.name);
            let name = self.syntax.comparable(&name).into_owned();

            // In its own body, a recursive CTE hides a table of its name and is not yet known.
            if with.recursive {
                self.enter_cte(&name, None);
            }
            let columns = self.query(&cte.query);
            if with.recursive {
                self.leave_cte(&name);
            }

            let columns = self.renamed(columns, Some(&cte.alias));
            self.enter_cte(&name, columns);
            names.push(name);
        }
        names
    }

    fn enter_cte(&mut self, name: &str, columns: Option<Columns>) {
        self.ctes.entry(name.to_owned()).or_default().push(columns);
    }

    fn leave_cte(&mut self, name: &str) {
        if let Some(namesakes) = self.ctes.get_mut(name) {
            namesakes.pop();
        }
    }

    /// The columns of the CTE or the stored relation that has this name.
    pub fn relation(&self, name: &ast::ObjectName) -> Option<Columns> {
        let mut parts = Vec::with_capacity(name.0.len());
        for part in &name.0 {
            parts.push(self.name(part.as_ident()?));
        }

        if let [only] = &parts[..]
            && let Some(namesakes) = self.ctes.get(&*self.syntax.comparable(only))
            && let Some(innermost) = namesakes.last()
        {
            return innermost.clone();
        }
        (self.stored)(&parts)
    }

    fn body(&mut self, body: &SetExpr) -> Option<Columns> {
        match body {
            SetExpr::Select(select) => self.select(select),
            SetExpr::Query(query) => self.query(query),
            SetExpr::SetOperation {
                left,
                right,
                set_quantifier,
                ..
            } if !matches_by_name(*set_quantifier) => self.set_operation(left, right),
            SetExpr::Values(values) if self.syntax.derived_column_names => self.values(values),
            _ => None,
        }
    }

    /// The names come from the left side, and the types from both.
    fn set_operation(&mut self, left: &SetExpr, right: &SetExpr) -> Option<Columns> {
        let left = with_more_stack(|| self.body(left))?;
        let right = self.body(right);
        let right = right.as_deref().unwrap_or_default();

        let columns = left.iter().enumerate().map(|(at, column)| {
            let other_type = right.get(at).and_then(|other| other.data_type.as_ref());
            Column {
                name: column.name.clone(),
                data_type: types::common(column.data_type.as_ref(), other_type, self.syntax),
            }
        });
        Some(columns.collect())
    }

    /// <https://www.postgresql.org/docs/current/queries-values.html>
    fn values(&mut self, values: &ast::Values) -> Option<Columns> {
        let width = values.rows.first()?.content.len();
        let mut columns = Vec::with_capacity(width);
        for at in 0..width {
            let cells = values.rows.iter().filter_map(|row| row.content.get(at));
            columns.push(Column {
                name: format!("column{}", at + 1).into(),
                data_type: self.common_type(cells, &Scope::default()),
            });
        }
        Some(columns.into_iter().collect())
    }

    fn select(&mut self, select: &ast::Select) -> Option<Columns> {
        let scope = self.scope_of(&select.from);
        if select.flavor == ast::SelectFlavor::FromFirstNoSelect {
            return scope.star();
        }

        let mut columns = Vec::with_capacity(select.projection.len());
        for item in &select.projection {
            if let Some(expr) = expression(item) {
                if self.may_expand(expr) {
                    return None;
                }
                columns.push(Column {
                    name: self.label(item)?.into(),
                    data_type: self.type_of(expr, &scope),
                });
                continue;
            }

            // A lone star shares its input's list, so a chain of `select *` copies nothing.
            let starred = self.star(item, &scope)?;
            if select.projection.len() == 1 {
                return Some(starred);
            }
            columns.extend_from_slice(&starred);
            if columns.len() > MOST_COLUMNS {
                return None;
            }
        }
        Some(columns.into_iter().collect())
    }

    /// The name of a select item that is one column.
    fn label(&mut self, item: &SelectItem) -> Option<String> {
        match item {
            SelectItem::ExprWithAlias { alias, .. } => Some(self.name(alias)),
            SelectItem::UnnamedExpr(expr) => self.name_of(expr),
            _ => None,
        }
    }

    /// The columns that `*` or `table.*` stands for.
    fn star(&self, item: &SelectItem, scope: &Scope) -> Option<Columns> {
        use SelectItemQualifiedWildcardKind::ObjectName;

        match item {
            SelectItem::Wildcard(options) => self.modified(scope.star()?, options),
            SelectItem::QualifiedWildcard(ObjectName(table), options) => {
                let columns = scope.table(&self.last_name(table)?, self.syntax)?;
                self.modified(columns.clone(), options)
            }
            _ => None,
        }
    }

    /// Applies EXCLUDE. Any other modifier of a star makes the columns unknown.
    /// <https://duckdb.org/docs/stable/sql/expressions/star>
    fn modified(&self, columns: Columns, options: &WildcardAdditionalOptions) -> Option<Columns> {
        if options.opt_ilike.is_some()
            || options.opt_except.is_some()
            || options.opt_replace.is_some()
            || options.opt_rename.is_some()
        {
            return None;
        }

        let names = match &options.opt_exclude {
            None => return Some(columns),
            Some(ExcludeSelectItem::Single(name)) => slice::from_ref(name),
            Some(ExcludeSelectItem::Multiple(names)) => names,
        };
        let mut excluded = vec![];
        for name in names {
            excluded.push(self.unqualified_name(name)?);
        }
        Some(self.without(&columns, &excluded).collect())
    }

    /// The columns that have none of these names.
    pub fn without(&self, columns: &[Column], names: &[String]) -> impl Iterator<Item = Column> {
        let is_named = |column: &Column| {
            let mut names = names.iter();
            names.any(|name| self.syntax.same_name(name, &column.name))
        };
        columns.iter().filter(move |it| !is_named(it)).cloned()
    }

    /// Applies an alias's list of names, which may be shorter than the columns.
    pub fn renamed(
        &self,
        columns: Option<Columns>,
        alias: Option<&ast::TableAlias>,
    ) -> Option<Columns> {
        let Some(alias) = alias.filter(|alias| !alias.columns.is_empty()) else {
            return columns;
        };

        let mut renamed = columns?.to_vec();
        for (column, new) in renamed.iter_mut().zip(&alias.columns) {
            column.name = self.name(&new.name).into();
        }
        Some(renamed.into_iter().collect())
    }

    pub fn name(&self, ident: &ast::Ident) -> String {
        self.syntax.stored_ident(ident)
    }

    /// The stored form of the last part of a dotted name.
    pub fn last_name(&self, name: &ast::ObjectName) -> Option<String> {
        Some(self.name(name.0.last()?.as_ident()?))
    }

    /// The stored form of a name that has only one part.
    pub fn unqualified_name(&self, name: &ast::ObjectName) -> Option<String> {
        if name.0.len() != 1 {
            return None;
        }
        self.last_name(name)
    }
}

/// UNION BY NAME may add columns to those of its left side.
fn matches_by_name(quantifier: SetQuantifier) -> bool {
    use SetQuantifier::{AllByName, ByName, DistinctByName};
    matches!(quantifier, ByName | AllByName | DistinctByName)
}

#[cfg(test)]
mod tests {
    use crate::sql::tests::{inferred, parsed, syntax_of};

    #[test]
    fn columns_follow_ctes_unions_and_stars() {
        for (sql, expected) in [
            (
                "with x as (select a as \"A\", B from t) select * from x",
                "A integer, b text",
            ),
            ("select u.*, t.b from t, u", "a bigint, c date, b text"),
            ("select a from t union all select a from u", "a bigint"),
            ("select * from t as x (first)", "first integer, b text"),
            (
                "values (1, null), (2.5, 'b')",
                "column1 numeric, column2 text",
            ),
        ] {
            assert_eq!(inferred("postgres", sql).unwrap(), expected, "{sql}");
        }
    }

    #[test]
    fn a_cte_hides_a_table_only_within_its_query() {
        for (sql, expected) in [
            ("with t as (select 1.5 as n) select * from t", "n numeric"),
            ("with t as (select b from t) select * from t", "b text"),
            (
                "with recursive t (n) as (select 1 union all select n + 1 from t) select n from t",
                "n",
            ),
            (
                "select (select x from (with t as (select 1 as x) table t) y) as s, t.* from t",
                "s, a integer, b text",
            ),
        ] {
            assert_eq!(inferred("postgres", sql).unwrap(), expected, "{sql}");
        }
    }

    #[test]
    fn of_a_stars_modifiers_only_exclude_is_followed() {
        let columns = |sql| inferred("duckdb", sql);
        assert_eq!(columns("select * exclude (A) from t").unwrap(), "b text");
        assert_eq!(columns("select * replace (1 as b) from t"), None);
        assert_eq!(
            columns("select a from t union by name select c from u"),
            None
        );
    }

    #[test]
    fn labels_count_the_columns_that_have_no_known_name() {
        let syntax = syntax_of("sqlite");
        let labels = |sql| parsed(sql, syntax).labels(syntax);
        assert_eq!(
            labels("select a, 1 + 1 from t union select 1, 2 as b"),
            Some(vec![Some("a".to_owned()), None])
        );
        assert_eq!(labels("select a, * from t"), None);
    }
}
