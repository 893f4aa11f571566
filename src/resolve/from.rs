//! The tables of a FROM clause, under their aliases.
//!
//! <https://www.postgresql.org/docs/current/queries-table-expressions.html#QUERIES-FROM>

use sqlparser::ast::{self, Expr, TableFactor, TableWithJoins};

use super::expression::{path_of, whole};
use super::resolver::{Resolver, with_more_stack};
use super::scope::{Named, Scope};
use super::table::{Draft, Kind, Listing, Read, Table, TableId, Value, Values};
use super::table_index::TableIndex;
use crate::sql::{Column, ColumnType, Syntax, for_each_relation};

/// A FROM clause, as far as it has been read.
#[derive(Default)]
pub(super) struct FromClause<'q> {
    /// See [`Scope::named`].
    pub named: Vec<Named>,
    /// See [`Scope::visible`].
    pub visible: Vec<Named>,
    pub index: TableIndex,
    /// What chooses its rows.
    pub rows: Vec<Read>,
    /// The ON conditions that wait for the whole clause and the select list.
    pub conditions: Vec<&'q Expr>,
    pub factors: Vec<Factor<'q>>,
}

/// One table of a FROM clause. No other has its id, even if both name one CTE.
pub(super) struct Factor<'q> {
    pub table: TableId,
    pub written: &'q TableFactor,
    /// `None` for the first of a chain.
    pub join: Option<&'q ast::Join>,
    /// The columns that USING or NATURAL sets equal, two by two.
    pub equated: Vec<Read>,
}

impl FromClause<'_> {
    pub fn scope<'s>(&'s self, outer: Option<&'s Scope<'s>>) -> Scope<'s> {
        Scope {
            named: &self.named,
            visible: &self.visible,
            index: Some(&self.index),
            ..Scope::inside(outer)
        }
    }

    pub fn push_named(&mut self, named: Named, syntax: &Syntax) {
        if let Some(name) = &named.name {
            self.index.add_named(self.named.len(), name, syntax);
        }
        self.named.push(named);
    }

    pub fn push_visible(&mut self, named: Named, resolver: &Resolver) {
        let table = &resolver[named.table];
        self.index
            .add_visible(self.visible.len(), table, resolver.syntax);
        self.visible.push(named);
    }
}

impl<'q> Resolver<'q> {
    pub fn tables_of(
        &mut self,
        chains: &'q [TableWithJoins],
        outer: Option<&Scope>,
    ) -> FromClause<'q> {
        let mut from = FromClause::default();
        for chain in chains {
            let first = if self.syntax.scoping.joins_see_all_tables {
                0
            } else {
                from.visible.len()
            };
            self.join_chain(chain, first, &mut from, outer);
        }
        from
    }

    /// Adds one side of a join to `from`.
    pub fn factor(
        &mut self,
        factor: &'q TableFactor,
        from: &mut FromClause<'q>,
        outer: Option<&Scope>,
    ) {
        let lateral = from.scope(outer);
        match factor {
            TableFactor::Table {
                name,
                alias,
                args: None,
                ..
            } => {
                let mut table = self.relation(name);
                if let Some(outer) = outer
                    && self.syntax.scoping.ctes_see_their_readers
                    && self.ctes.spelling(table).is_some()
                {
                    self.lend_to_ctes(outer);
                }
                if self.ctes.spelling(table).is_some() {
                    table = self.add(self[table].passed_on(table));
                }
                self.add_aliased(table, self.last_name(name), alias.as_ref(), from);
            }
            TableFactor::Derived {
                subquery,
                alias,
                lateral: is_lateral,
                ..
            } => {
                let sees_earlier = *is_lateral || self.syntax.scoping.implicit_lateral;
                let table = self.query(subquery, if sees_earlier { Some(&lateral) } else { outer });
                self.add_aliased(table, None, alias.as_ref(), from);
            }
            TableFactor::NestedJoin {
                table_with_joins,
                alias,
            } => {
                self.nested_join(table_with_joins, alias.as_ref(), from, outer);
            }
            TableFactor::Pivot {
                table: inner,
                alias,
                ..
            }
            | TableFactor::Unpivot {
                table: inner,
                alias,
                ..
            }
            | TableFactor::MatchRecognize {
                table: inner,
                alias,
                ..
            } => {
                let mut input = FromClause::default();
                with_more_stack(|| self.factor(inner, &mut input, Some(&lateral)));

                let reads = whole(&input.visible).chain(input.rows).collect();
                let table = self.add(Table::opaque(reads));
                let name = input.named.pop().and_then(|it| it.name);
                self.add_aliased(table, name, alias.as_ref(), from);
            }
            _ => {
                let is_unnest = matches!(factor, TableFactor::UNNEST { .. });
                let called = if self.syntax.scoping.free_table_arguments && !is_unnest {
                    self.leniently(|this| this.table_function(factor, &lateral))
                } else {
                    self.table_function(factor, &lateral)
                };
                self.add_aliased(called.table, called.name, called.alias, from);
            }
        }

        let is_nested = matches!(factor, TableFactor::NestedJoin { .. });
        if !is_nested && let Some(named) = from.named.last() {
            from.factors.push(Factor {
                table: named.table,
                written: factor,
                join: None,
                equated: vec![],
            });
        }
    }

    fn nested_join(
        &mut self,
        chain: &'q TableWithJoins,
        alias: Option<&ast::TableAlias>,
        from: &mut FromClause<'q>,
        outer: Option<&Scope>,
    ) {
        let first = from.visible.len();
        let first_condition = from.conditions.len();
        with_more_stack(|| self.join_chain(chain, first, from, outer));

        // Whether these see the other tables depends on where the brackets stand.
        let mut rows = vec![];
        for condition in from.conditions.split_off(first_condition) {
            let scope = Scope {
                named: &from.named,
                visible: &from.visible[first..],
                ..Scope::inside(outer)
            };
            self.unchecked(condition, &scope, &mut rows);
        }
        from.rows.extend(rows);

        if alias.is_none() {
            return;
        }

        let mut draft = Draft::new();
        for side in from.visible.split_off(first) {
            self.copy_columns(side.table, &[], &mut draft);
        }
        let table = self.add(draft.finish(Kind::Other, vec![]));
        self.add_aliased(table, None, alias, from);
    }

    fn add_aliased(
        &mut self,
        table: TableId,
        own_name: Option<String>,
        alias: Option<&ast::TableAlias>,
        from: &mut FromClause,
    ) {
        let mut named = Named {
            name: own_name,
            table,
        };
        if let Some(alias) = alias {
            named.name = Some(self.name(&alias.name));
            named.table = self.renamed(table, alias);
        }
        named.table = self.with_distinct_names(named.table);

        from.rows.push(Read::Rows(named.table));
        from.push_named(named.clone(), self.syntax);
        from.push_visible(named, self);
    }

    /// The CTE or the stored relation that has this name.
    pub fn relation(&mut self, name: &ast::ObjectName) -> TableId {
        let parts = path_of(name).into_iter().map(|part| self.name(part));
        self.relation_named(parts.collect())
    }

    pub fn relation_named(&mut self, name: Vec<String>) -> TableId {
        if let [only] = &name[..]
            && let Some(cte) = self.ctes.read(&self.syntax.comparable(only))
        {
            if self.syntax.scoping.table_case_may_matter && self.ctes.spelling(cte) != Some(only) {
                return self.add(Table::opaque(vec![Read::Whole(cte), Read::Rows(cte)]));
            }
            return cte;
        }

        let stored = (self.stored)(&name);
        self.inputs.push(name);
        self.add(Table {
            kind: Kind::Stored(self.inputs.len() - 1),
            listing: if stored.columns.is_some() {
                Listing::Complete
            } else {
                Listing::Open
            },
            columns: stored.columns.unwrap_or_default(),
            doubt: stored.doubt,
            values: Values::Stored,
            rows: vec![],
        })
    }

    /// Applies an alias's list of names, which may be shorter than the columns.
    pub fn renamed(&mut self, id: TableId, alias: &ast::TableAlias) -> TableId {
        if alias.columns.is_empty() {
            return id;
        }
        let is_open = self[id].listing == Listing::Open || !self.may_copy(self[id].columns.len());
        let mut draft = Draft::new();
        draft.inherit_doubt(&self[id]);

        if is_open || alias.columns.len() > self[id].columns.len() {
            for new in &alias.columns {
                let declared = new.data_type.as_ref().map(ToString::to_string);
                let column = Column {
                    name: self.name(&new.name).into(),
                    data_type: declared.map(|it| ColumnType::canonical(&it, self.syntax)),
                };
                draft.push(column, Value::Combined(vec![Read::Whole(id)]));
            }
            draft.push_opaque(vec![Read::Whole(id)]);
        } else {
            for (position, column) in self[id].columns.iter().enumerate() {
                let mut column = column.clone();
                if let Some(new) = alias.columns.get(position) {
                    column.name = self.name(&new.name).into();
                }
                draft.push(column, Value::Copied(id, position));
            }
        }
        self.add(draft.finish(Kind::Other, vec![Read::Rows(id)]))
    }

    /// What a table of a kind that we do not follow may read: the tables before it, and any
    /// relation that is named inside it.
    pub fn possible_reads(&mut self, factor: &TableFactor, scope: &Scope) -> Vec<Read> {
        let mut reads: Vec<Read> = whole(scope.visible).collect();
        for_each_relation(factor, |name| {
            let table = self.relation(name);
            reads.extend([Read::Whole(table), Read::Rows(table)]);
        });
        reads
    }
}
