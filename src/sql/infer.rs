//! The output columns of a query, through CTEs, joins, unions and stars. `None` always means "not known".

use rustc_hash::FxHashMap;
use sqlparser::ast::{self, JoinConstraint, JoinOperator, SelectItem, SetExpr, TableFactor};

use super::{Column, Columns, ParsedQuery, Syntax, types};

/// More columns than any engine allows; stars over self-joins double them at each step.
const MOST_COLUMNS: usize = 100_000;

impl ParsedQuery {
    /// `stored` gives the columns of a relation from the parts of its name.
    pub fn columns(
        &self,
        syntax: &Syntax,
        stored: &dyn Fn(&[String]) -> Option<Columns>,
    ) -> Option<Columns> {
        let Self::Tree(query) = self else { return None };
        Inference {
            syntax,
            stored,
            ctes: FxHashMap::default(),
        }
        .query(query)
    }

    /// One entry for each column, where the select list tells their number but not every name.
    pub fn labels(&self, syntax: &Syntax) -> Option<Vec<Option<String>>> {
        let Self::Tree(query) = self else { return None };
        let mut body = &*query.body;
        while let SetExpr::SetOperation { left, .. } = body {
            body = left;
        }
        let mut inference = Inference {
            syntax,
            stored: &|_| None,
            ctes: FxHashMap::default(),
        };
        let label = |item: &SelectItem| match item {
            SelectItem::ExprWithAlias { expr, alias } if !inference.may_expand(expr) => {
                Some(Some(inference.name(alias)))
            }
            SelectItem::UnnamedExpr(expr) if !inference.may_expand(expr) => {
                Some(inference.name_of(expr))
            }
            _ => None,
        };
        body.as_select()?.projection.iter().map(label).collect()
    }
}

pub(super) struct Inference<'a> {
    pub syntax: &'a Syntax,
    stored: &'a dyn Fn(&[String]) -> Option<Columns>,
    /// For each name, the CTEs in scope, innermost last.
    ctes: FxHashMap<String, Vec<Option<Columns>>>,
}

/// What a FROM clause offers to a select list.
#[derive(Default)]
pub(super) struct Scope {
    tables: Vec<(String, Option<Columns>)>,
    /// What `*` stands for, in pieces.
    star: Vec<Option<Columns>>,
}

impl Scope {
    pub fn column(&self, table: Option<&str>, name: &str, syntax: &Syntax) -> Option<&Column> {
        match table {
            Some(table) => self.table(table, syntax)?.find(name, syntax),
            None => self
                .star
                .iter()
                .flatten()
                .find_map(|columns| columns.find(name, syntax)),
        }
    }

    fn table(&self, name: &str, syntax: &Syntax) -> Option<&Columns> {
        self.tables
            .iter()
            .find(|(alias, _)| syntax.same_name(alias, name))?
            .1
            .as_ref()
    }
}

/// A chain of operators or unions is a tree as deep as it is long.
pub(super) fn deeper<T>(descend: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 16 << 20, descend)
}

fn joined(pieces: &[Option<Columns>]) -> Option<Columns> {
    if let [only] = pieces {
        return only.clone();
    }
    let pieces: Vec<&Columns> = pieces.iter().map(Option::as_ref).collect::<Option<_>>()?;
    let count: usize = pieces.iter().map(|piece| piece.len()).sum();
    (count <= MOST_COLUMNS).then(|| {
        pieces
            .into_iter()
            .flat_map(|piece| piece.iter().cloned())
            .collect()
    })
}

impl Inference<'_> {
    pub fn name(&self, ident: &ast::Ident) -> String {
        self.syntax
            .stored(&ident.value, ident.quote_style.is_some())
    }

    pub fn last_name(&self, name: &ast::ObjectName) -> Option<String> {
        Some(self.name(name.0.last()?.as_ident()?))
    }

    pub fn query(&mut self, query: &ast::Query) -> Option<Columns> {
        let mut names = vec![];
        for cte in query.with.iter().flat_map(|with| &with.cte_tables) {
            let name = self
                .syntax
                .comparable(&self.name(&cte.alias.name))
                .into_owned();
            let recursive = query.with.as_ref().is_some_and(|with| with.recursive);
            // A recursive CTE hides a table of its name from its own body.
            self.ctes
                .entry(name.clone())
                .or_default()
                .extend(recursive.then_some(None));
            let columns = self.query(&cte.query);
            let columns = self.renamed(columns, Some(&cte.alias));
            let stack = self.ctes.entry(name.clone()).or_default();
            stack.truncate(stack.len() - usize::from(recursive));
            stack.push(columns);
            names.push(name);
        }
        let columns = self.body(&query.body);
        for name in names {
            self.ctes.get_mut(&name).and_then(Vec::pop);
        }
        columns.filter(|_| query.pipe_operators.is_empty())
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
            } => {
                use ast::SetQuantifier::{AllByName, ByName, DistinctByName};
                if matches!(set_quantifier, ByName | AllByName | DistinctByName) {
                    return None;
                }
                let (left, right) = (deeper(|| self.body(left))?, self.body(right));
                let other = |at: usize| right.as_ref()?.get(at)?.data_type.clone();
                let shared = |(at, column): (usize, &Column)| Column {
                    name: column.name.clone(),
                    data_type: types::common([column.data_type.clone(), other(at)], self.syntax),
                };
                Some(left.iter().enumerate().map(shared).collect())
            }
            SetExpr::Values(values) if self.syntax.derived_column_names => {
                let column = |at: usize| {
                    let cells = values.rows.iter().filter_map(|row| row.content.get(at));
                    Column {
                        name: format!("column{}", at + 1).into(),
                        data_type: self.common_type(cells, &Scope::default()),
                    }
                };
                Some(
                    (0..values.rows.first()?.content.len())
                        .map(column)
                        .collect(),
                )
            }
            _ => None,
        }
    }

    fn select(&mut self, select: &ast::Select) -> Option<Columns> {
        let mut scope = Scope::default();
        for from in &select.from {
            let star = self.joins(from, &mut scope.tables);
            scope.star.extend(star);
        }
        if select.flavor == ast::SelectFlavor::FromFirstNoSelect {
            return joined(&scope.star);
        }
        let mut columns = Vec::with_capacity(select.projection.len());
        for item in &select.projection {
            let star = match item {
                SelectItem::Wildcard(options) => self.starred(joined(&scope.star)?, options)?,
                SelectItem::QualifiedWildcard(
                    ast::SelectItemQualifiedWildcardKind::ObjectName(table),
                    options,
                ) => self.starred(
                    scope.table(&self.last_name(table)?, self.syntax)?.clone(),
                    options,
                )?,
                SelectItem::ExprWithAlias { expr, alias } if !self.may_expand(expr) => {
                    columns.push(Column {
                        name: self.name(alias).into(),
                        data_type: self.type_of(expr, &scope),
                    });
                    continue;
                }
                SelectItem::UnnamedExpr(expr) if !self.may_expand(expr) => {
                    columns.push(Column {
                        name: self.name_of(expr)?.into(),
                        data_type: self.type_of(expr, &scope),
                    });
                    continue;
                }
                _ => return None,
            };
            if select.projection.len() == 1 {
                return Some(star);
            }
            columns.extend(star.iter().cloned());
            if columns.len() > MOST_COLUMNS {
                return None;
            }
        }
        Some(columns.into_iter().collect())
    }

    /// Applies EXCLUDE. Any other modifier of a star makes the columns unknown.
    fn starred(
        &self,
        columns: Columns,
        options: &ast::WildcardAdditionalOptions,
    ) -> Option<Columns> {
        let ast::WildcardAdditionalOptions {
            opt_ilike: None,
            opt_except: None,
            opt_replace: None,
            opt_rename: None,
            ..
        } = options
        else {
            return None;
        };
        let excluded = match &options.opt_exclude {
            None => return Some(columns),
            Some(ast::ExcludeSelectItem::Single(name)) => std::slice::from_ref(name),
            Some(ast::ExcludeSelectItem::Multiple(names)) => names,
        };
        let bare = |name: &ast::ObjectName| self.last_name(name).filter(|_| name.0.len() == 1);
        let excluded: Vec<String> = excluded.iter().map(bare).collect::<Option<_>>()?;
        Some(
            columns
                .iter()
                .filter(|c| {
                    !excluded
                        .iter()
                        .any(|name| self.syntax.same_name(name, &c.name))
                })
                .cloned()
                .collect(),
        )
    }

    /// The pieces of `*` for a chain of joins. Each table is added to `tables`.
    fn joins(
        &mut self,
        from: &ast::TableWithJoins,
        tables: &mut Vec<(String, Option<Columns>)>,
    ) -> Vec<Option<Columns>> {
        use JoinOperator as Op;
        let mut star = vec![self.factor(&from.relation, tables)];
        for join in &from.joins {
            let right = self.factor(&join.relation, tables);
            match &join.join_operator {
                Op::Join(on)
                | Op::Inner(on)
                | Op::Left(on)
                | Op::LeftOuter(on)
                | Op::Right(on)
                | Op::RightOuter(on)
                | Op::FullOuter(on)
                | Op::CrossJoin(on) => match on {
                    JoinConstraint::On(_) | JoinConstraint::None => star.push(right),
                    _ => star = vec![self.merged(joined(&star), right, on)],
                },
                Op::Semi(_) | Op::Anti(_) | Op::LeftSemi(_) | Op::LeftAnti(_) => {}
                _ => star.push(None),
            }
        }
        star
    }

    /// The columns of a USING or NATURAL join, where each shared column stands once.
    fn merged(
        &self,
        left: Option<Columns>,
        right: Option<Columns>,
        on: &JoinConstraint,
    ) -> Option<Columns> {
        let (left, right, syntax) = (left?, right?, self.syntax);
        let shared: Vec<String> = match on {
            JoinConstraint::Using(names) => names
                .iter()
                .map(|name| self.last_name(name))
                .collect::<Option<_>>()?,
            JoinConstraint::Natural => left
                .names()
                .filter(|name| right.find(name, syntax).is_some())
                .map(String::from)
                .collect(),
            _ => return None,
        };
        let unshared = |column: &&Column| {
            !shared
                .iter()
                .any(|name| syntax.same_name(name, &column.name))
        };
        if !syntax.shared_columns_first {
            return Some(
                left.iter()
                    .chain(right.iter().filter(unshared))
                    .cloned()
                    .collect(),
            );
        }
        let merge = |name: &String| {
            let (a, b) = (left.find(name, syntax)?, right.find(name, syntax)?);
            Some(Column {
                name: a.name.clone(),
                data_type: types::common([a.data_type.clone(), b.data_type.clone()], syntax),
            })
        };
        shared
            .iter()
            .map(merge)
            .chain(
                left.iter()
                    .chain(right.iter())
                    .filter(unshared)
                    .cloned()
                    .map(Some),
            )
            .collect()
    }

    fn factor(
        &mut self,
        factor: &TableFactor,
        tables: &mut Vec<(String, Option<Columns>)>,
    ) -> Option<Columns> {
        let (columns, name, alias) = match factor {
            TableFactor::Table {
                name,
                alias,
                args: None,
                ..
            } => (self.relation(name), self.last_name(name), alias),
            TableFactor::Derived {
                subquery, alias, ..
            } => (self.query(subquery), None, alias),
            TableFactor::NestedJoin {
                table_with_joins,
                alias,
            } => (joined(&self.joins(table_with_joins, tables)), None, alias),
            _ => return None,
        };
        let columns = self.renamed(columns, alias.as_ref());
        tables.extend(
            alias
                .as_ref()
                .map(|alias| self.name(&alias.name))
                .or(name)
                .map(|name| (name, columns.clone())),
        );
        columns
    }

    fn relation(&self, name: &ast::ObjectName) -> Option<Columns> {
        let parts: Vec<String> = name
            .0
            .iter()
            .map(|part| Some(self.name(part.as_ident()?)))
            .collect::<Option<_>>()?;
        if let [only] = &parts[..]
            && let Some(cte) = self
                .ctes
                .get(&*self.syntax.comparable(only))
                .and_then(|stack| stack.last())
        {
            return cte.clone();
        }
        (self.stored)(&parts)
    }

    /// Applies an alias's column list, which may be shorter than the columns.
    fn renamed(
        &self,
        columns: Option<Columns>,
        alias: Option<&ast::TableAlias>,
    ) -> Option<Columns> {
        let Some(alias) = alias.filter(|alias| !alias.columns.is_empty()) else {
            return columns;
        };
        let rename = |(at, column): (usize, &Column)| match alias.columns.get(at) {
            Some(new) => Column {
                name: self.name(&new.name).into(),
                data_type: column.data_type.clone(),
            },
            None => column.clone(),
        };
        Some(columns?.iter().enumerate().map(rename).collect())
    }
}
