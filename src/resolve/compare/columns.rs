//! The term of each column of a table. A column that is only passed on keeps its term.

use sqlparser::ast::{Expr, SelectItem};

use super::calls::{has_aggregate, has_extreme, has_window, may_follow_order};
use super::term::{Label, TermId};
use super::translator::{Question, Translator, is_literal};
use crate::resolve::parts::item_expression;
use crate::resolve::select::Selection;
use crate::resolve::table::{Kind, Listing, Read, TableId, UNKNOWN_NAME, Unlisted, Value, Values};
use crate::sql::ColumnType;
use crate::sql::TypeFamily::{Date, Float, Integer, Numeric, Timestamp};

impl<'a> Translator<'a> {
    /// What a clause of `select` gets from a read.
    pub fn read(&mut self, select: &'a Selection<'a>, read: &Read) -> TermId {
        let table = read.table();
        if table == select.table {
            return self.item(read);
        }

        let value = self.placed(read);
        if !select.is_inside(table) {
            let level = self.level_of(table);
            return self.terms.add(Label::Outer(level), [value]);
        }
        value
    }

    /// The level of the SELECT that a table is, or has in its FROM clause.
    fn level_of(&self, mut table: TableId) -> usize {
        while let Some(merge) = self.resolver.merges.get(&table) {
            table = merge.sides[0].table;
        }
        let owner = self.owners.get(&table).map(|(select, _)| select);
        let select = owner.or(self.selections.get(&table));
        select.map_or(table.0, |select| select.level)
    }

    /// A read of a table as it is by itself, before any join.
    pub fn value(&mut self, read: &Read) -> TermId {
        self.once(Question::Value(read.clone()), |this| {
            let table = read.table();
            if let Some(call) = this.table_function(table) {
                return Some(this.returned(call, read));
            }
            match (read, &this.resolver[table].kind) {
                (Read::Rows(_), _) => this.rows_of(table),
                (Read::Whole(_), _) => Some(this.whole_row(table)),
                (_, Kind::Select(_)) => this.selected(read),
                _ => Some(this.item(read)),
            }
        })
    }

    fn returned(&mut self, call: TermId, read: &Read) -> TermId {
        let part = match read {
            Read::Rows(_) => return call,
            Read::Column(_, position) => self.terms.shape(position, []),
            Read::Unlisted(_, name) => self.terms.shape(name, []),
            Read::Whole(table) => {
                let names: Vec<&str> = self.resolver[*table].columns.names().collect();
                self.terms.shape(names, [])
            }
        };
        self.terms.add(Label::Gathered, [call, part])
    }

    /// Every column in its place and under its name.
    fn whole_row(&mut self, id: TableId) -> TermId {
        let table = &self.resolver[id];
        if let Values::Same(other) = table.values {
            return self.placed(&Read::Whole(other));
        }

        let mut parts = vec![];
        for (value, name) in self.values(id).into_iter().zip(table.columns.names()) {
            parts.push(self.terms.add(Label::Named(name.to_owned()), [value]));
        }
        if table.listing == Listing::Open {
            parts.push(self.unlisted(id));
            parts.push(self.star_places(id));
        }
        self.terms.add(Label::List, parts)
    }

    /// Where the columns that a table does not list stand among the others.
    fn star_places(&mut self, id: TableId) -> TermId {
        let table = &self.resolver[id];
        let mut parts = vec![];
        if let Values::Each { unlisted, .. } = &table.values {
            for source in unlisted {
                if let Unlisted::Copied(other) = source {
                    parts.push(self.placed(&Read::Whole(*other)));
                }
            }
        }

        let mut stars = vec![];
        if let Kind::Select(select) = table.kind {
            let items = select.projection.iter();
            stars.extend(items.map(|item| item_expression(item).is_none()));
        }
        self.terms.shape(stars, parts)
    }

    /// The value of each listed column.
    pub fn values(&mut self, table: TableId) -> Vec<TermId> {
        let positions = 0..self.resolver[table].columns.len();
        positions
            .map(|position| self.value(&Read::Column(table, position)))
            .collect()
    }

    /// Stands for all the columns that a table does not list.
    pub fn unlisted(&mut self, table: TableId) -> TermId {
        self.once(Question::Unlisted(table), |this| {
            if this.resolver[table].listing != Listing::Open {
                return Some(this.terms.empty());
            }
            Some(this.value(&Read::Unlisted(table, UNKNOWN_NAME.into())))
        })
    }

    /// A column of a SELECT, marked with the step at which it looks at other rows.
    fn selected(&mut self, read: &Read) -> Option<TermId> {
        let select = *self.selections.get(&read.table())?;
        let value = self.item(read);
        let expr = self.expression_of(read);

        let groups = self.groups(select);
        let is_aggregated = match self.terms.view(groups) {
            (Label::List, []) => false,
            (Label::And, keys) => keys.binary_search(&value).is_err(),
            _ => true,
        };
        let is_spread =
            expr.is_some_and(|it| has_window(it) || self.resolver.calls_set_function(it));
        if !is_aggregated && !is_spread {
            return Some(value);
        }

        let mut parts = vec![value];
        if expr.is_some_and(may_follow_order) {
            parts.push(self.input_order(select));
        }
        if is_aggregated && self.is_bare(expr) {
            parts.push(self.extremes(select));
        }
        let rows = self.grouped(select);
        if let Some(expr) = expr {
            self.note_windows(select, expr, rows);
        }
        let steps = self.terms.steps(rows);
        Some(self.terms.add(Label::Staged(steps), parts))
    }

    /// Whether an item of a grouped SELECT is just a column, or a star's.
    fn is_bare(&self, expr: Option<&Expr>) -> bool {
        let resolver = self.resolver;
        expr.is_none_or(|it| {
            !has_aggregate(it, resolver.syntax) && !resolver.columns_meant(it).is_empty()
        })
    }

    /// A column that is neither grouped nor aggregated may come from the row with the `min` or `max`.
    /// <https://www.sqlite.org/lang_select.html#bareagg>
    fn extremes(&mut self, select: &'a Selection<'a>) -> TermId {
        self.once(Question::Extremes(select.table), |this| {
            let syntax = this.resolver.syntax;
            let extremes = this.items_with(select, |it| has_extreme(it, syntax));
            Some(this.terms.set(Label::List, extremes))
        })
    }

    /// The select items whose expressions pass a test.
    pub fn items_with(
        &mut self,
        select: &'a Selection<'a>,
        test: impl Fn(&Expr) -> bool,
    ) -> Vec<TermId> {
        let items = select.select.projection.iter().filter_map(item_expression);
        let found = items.filter(|expr| test(expr));
        let term = |expr| {
            self.expression(select, expr)
                .unwrap_or_else(|| self.unknown((select.table, expr)))
        };
        found.map(term).collect()
    }

    fn expression_of(&self, read: &Read) -> Option<&'a Expr> {
        match (read, &self.resolver[read.table()].values) {
            (Read::Column(_, position), Values::Each { listed, .. }) => {
                match listed.get(*position)? {
                    Value::Computed(expr, _) => Some(expr),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// A column as the table's own clauses see it.
    pub fn item(&mut self, read: &Read) -> TermId {
        self.once(Question::Item(read.clone()), |this| {
            let table = &this.resolver[read.table()];
            match (read, &table.values) {
                (Read::Whole(_) | Read::Rows(_), _) => None,
                (Read::Column(_, position), Values::Stored) => {
                    let column = &table.columns[*position];
                    let value = this.stored_column(read.table(), &column.name)?;
                    let family = column.data_type.as_ref().map(ColumnType::family);
                    if family == Some(Date) {
                        this.terms.dates.insert(value);
                    }
                    if matches!(family, Some(Integer | Numeric | Float | Date | Timestamp)) {
                        this.terms.non_texts.insert(value);
                    }
                    Some(value)
                }
                (Read::Unlisted(_, name), Values::Stored) => this.stored_column(read.table(), name),

                (Read::Column(_, position), Values::Same(other)) => {
                    Some(this.placed(&Read::Column(*other, *position)))
                }
                (Read::Unlisted(_, name), Values::Same(other)) => this.namesake(*other, name),

                (Read::Column(id, position), Values::Each { listed, .. }) => {
                    this.listed(*id, *position, listed.get(*position)?)
                }
                (Read::Unlisted(id, name), Values::Each { unlisted, .. }) => {
                    this.among_unlisted(*id, name, unlisted)
                }
            }
        })
    }

    fn stored_column(&mut self, table: TableId, name: &str) -> Option<TermId> {
        let Kind::Stored(input) = self.resolver[table].kind else {
            return None;
        };
        let renamed = (self.renames.column)(&self.resolver.inputs[input], name);
        let name = renamed.as_deref().unwrap_or(name);
        let name = self.resolver.syntax.comparable(name).into_owned();

        let relation = self.value(&Read::Rows(table));
        Some(self.terms.add(Label::Column(name), [relation]))
    }

    fn namesake(&mut self, table: TableId, name: &str) -> Option<TermId> {
        let column = match name {
            UNKNOWN_NAME => Read::Unlisted(table, name.into()),
            _ => self.resolver.column_named(table, name)?,
        };
        Some(self.placed(&column))
    }

    fn listed(&mut self, id: TableId, position: usize, value: &'a Value<'a>) -> Option<TermId> {
        let reads = match value {
            Value::Copied(other, at) => return Some(self.placed(&Read::Column(*other, *at))),
            Value::Computed(expr, reads) => {
                let select = *self.selections.get(&id)?;
                let value = self.expression(select, expr);
                return Some(value.unwrap_or_else(|| {
                    let reads = self.reads(select, reads);
                    self.as_written(select, expr, reads)
                }));
            }
            Value::Combined(reads) => reads,
        };

        let parts: Vec<TermId> = reads.iter().map(|read| self.placed(read)).collect();
        let are_columns = reads.iter().all(|it| !matches!(it, Read::Whole(_)));
        match self.resolver[id].kind {
            Kind::Values(values) if is_literal(values) => {
                let cells: Vec<_> = values
                    .rows
                    .iter()
                    .map(|it| it.content.get(position))
                    .collect();
                let cells = self.terms.shape(cells, []);
                Some(self.terms.add(Label::Gathered, [cells]))
            }
            Kind::SetOperation(_) if are_columns && !self.is_by_name(id) => {
                Some(self.terms.add(Label::Gathered, parts))
            }
            // It may be the column of one side only, or any of a side's columns.
            Kind::SetOperation(_) => {
                let arms = self.arms(id)?;
                let sides: Vec<bool> = reads.iter().map(|it| it.table() == arms.left).collect();
                let place = self
                    .terms
                    .shape((sides, (!are_columns).then_some(position)), parts);
                Some(self.terms.add(Label::Gathered, [place]))
            }
            _ if !self.resolver.merges.contains_key(&id) => None,
            _ if parts.len() == 1 => Some(parts[0]),
            _ => Some(self.terms.shape("using", parts)),
        }
    }

    fn among_unlisted(&mut self, id: TableId, name: &str, sources: &[Unlisted]) -> Option<TermId> {
        let table = &self.resolver[id];
        if let Some(arms) = self.arms(id) {
            let left = self.value(&Read::Whole(arms.left));
            let right = self.value(&Read::Whole(arms.right));
            let name = self.resolver.syntax.comparable(name);
            let column = self.terms.shape((name, self.is_by_name(id)), [left, right]);
            return Some(self.terms.add(Label::Gathered, [column]));
        }

        let mut options = vec![];
        for source in sources {
            let Unlisted::Copied(other) = source else {
                return None;
            };
            options.push(self.namesake(*other, name)?);
        }
        let value = self.either(options)?;

        let Kind::Select(select) = table.kind else {
            return Some(value);
        };
        let mut exclusions = vec![];
        for item in &select.projection {
            match item {
                SelectItem::Wildcard(star) | SelectItem::QualifiedWildcard(_, star) => {
                    exclusions.push(&star.opt_exclude);
                }
                _ if self.resolver.may_expand(item_expression(item)?) => return None,
                _ => {}
            }
        }
        if exclusions.iter().all(|it| it.is_none()) {
            return Some(value);
        }
        Some(self.terms.shape(exclusions, [value]))
    }

    pub fn either(&mut self, mut options: Vec<TermId>) -> Option<TermId> {
        options.dedup();
        match options[..] {
            [] => None,
            [only] => Some(only),
            _ => Some(self.terms.add(Label::Either, options)),
        }
    }

    pub fn reads(&mut self, select: &'a Selection<'a>, reads: &[Read]) -> TermId {
        let parts: Vec<TermId> = reads.iter().map(|it| self.read(select, it)).collect();
        self.terms.add(Label::List, parts)
    }
}
