//! The term of a table's rows, and of the order that they are in.

use sqlparser::ast::{self, Distinct, Expr, GroupByExpr, OrderByKind, SetExpr, SetOperator};

use super::calls::{has_aggregate, has_unknown_call, has_window};
use super::term::{Label, TermId, digest};
use super::translator::{Question, Translator, is_literal};
use crate::resolve::parts::{item_expression, push_parts, without_brackets};
use crate::resolve::query::{keeps_duplicates, matches_by_name};
use crate::resolve::select::Selection;
use crate::resolve::table::{Arms, Kind, Listing, Read, TableId};

impl<'a> Translator<'a> {
    pub fn rows_of(&mut self, id: TableId) -> Option<TermId> {
        let table = &self.resolver[id];
        match table.kind {
            Kind::Stored(input) => {
                let name = &self.resolver.inputs[input];
                let name = (self.renames.relation)(name).unwrap_or_else(|| name.clone());
                Some(self.terms.add(Label::Relation(name), []))
            }
            Kind::Select(_) => self.selected_rows(self.selections.get(&id)?),
            Kind::SetOperation(arms) => Some(self.set_operation(id, arms)),
            Kind::Values(values) => is_literal(values).then(|| self.terms.shape(&values.rows, [])),
            Kind::Limited(query) => self.limited(id, query),
            Kind::Other => match table.rows[..] {
                [Read::Rows(other)] => Some(self.value(&Read::Rows(other))),
                _ => None,
            },
        }
    }

    pub fn arms(&self, id: TableId) -> Option<Arms> {
        match self.resolver[id].kind {
            Kind::SetOperation(arms) => Some(arms),
            _ => None,
        }
    }

    pub fn is_by_name(&self, id: TableId) -> bool {
        self.arms(id)
            .is_some_and(|arms| matches_by_name(arms.quantifier))
    }

    fn set_operation(&mut self, id: TableId, arms: Arms) -> TermId {
        let keeps_all = keeps_duplicates(arms.quantifier);
        let mut compared = vec![];
        if arms.operator == SetOperator::Union && !keeps_all {
            compared = self.values(id);
            compared.push(self.unlisted(id));
        } else if arms.operator != SetOperator::Union {
            let sides = [arms.left, arms.right].map(|side| self.value(&Read::Whole(side)));
            compared.push(self.terms.shape(arms.quantifier, sides));
        }

        let left = self.value(&Read::Rows(arms.left));
        let right = self.value(&Read::Rows(arms.right));
        let compared = self.terms.set(Label::List, compared);
        let label = Label::SetOperation(arms.operator, keeps_all);
        self.terms.add(label, [left, right, compared])
    }

    fn limited(&mut self, id: TableId, query: &ast::Query) -> Option<TermId> {
        let inner = self.resolver[id].rows.first()?.table();
        let rows = self.value(&Read::Rows(inner));
        if query.limit_clause.is_none() && query.fetch.is_none() {
            return Some(rows);
        }
        if !is_literal(&query.limit_clause) || !is_literal(&query.fetch) {
            return None;
        }

        let order = self.order(id);
        let bounds = digest((&query.limit_clause, &query.fetch));
        Some(self.terms.add(Label::Step(bounds), [rows, order]))
    }

    fn selected_rows(&mut self, select: &'a Selection<'a>) -> Option<TermId> {
        let mut rows = self.grouped(select);
        if let Some(qualify) = &select.select.qualify {
            self.note_windows(select, qualify, rows);
            rows = self.filtered_late(select, rows, qualify);
        }

        let resolver = self.resolver;
        let items = &select.select.projection;
        let is_odd = |item: &ast::SelectItem| {
            use ast::SelectItem::{ExprWithAliases, QualifiedWildcard};
            use ast::SelectItemQualifiedWildcardKind::Expr as OfExpr;
            matches!(
                item,
                ExprWithAliases { .. } | QualifiedWildcard(OfExpr(_), _)
            )
        };
        if items.iter().any(is_odd) {
            return None;
        }
        let sets = self.items_with(select, |expr| {
            resolver.calls_set_function(expr)
                || resolver.syntax.has_set_functions && has_unknown_call(expr, resolver.syntax)
        });
        if !sets.is_empty() {
            let sets = self.terms.set(Label::List, sets);
            rows = self.terms.add(Label::Expand, [rows, sets]);
        }

        let mut order = None;
        let mut keys = vec![];
        match &select.select.distinct {
            None | Some(Distinct::All) => return Some(rows),
            Some(Distinct::Distinct) => {
                keys = self.values(select.table);
                if resolver[select.table].listing == Listing::Open {
                    keys.push(self.unlisted(select.table));
                }
            }
            Some(Distinct::On(written)) => {
                keys.extend(written.iter().map(|key| self.late_key(select, key)));
                order = Some(self.order(select.table));
            }
        }
        let mut parts = vec![rows, self.terms.set(Label::List, keys)];
        parts.extend(order);
        Some(self.terms.add(Label::Distinct, parts))
    }

    /// The rows after FROM, WHERE, GROUP BY and HAVING, which windows run over.
    pub fn grouped(&mut self, select: &'a Selection<'a>) -> TermId {
        self.once(Question::Grouped(select.table), |this| {
            let mut rows = this.joined(select)?;
            if let Some(filter) = &select.select.selection {
                let conditions = this.conditions(select, filter);
                rows = this.filtered(rows, conditions);
            }

            let groups = this.groups(select);
            rows = match this.terms.view(groups) {
                (Label::List, []) => rows,
                (Label::And, _) => this.terms.add(Label::Group, [rows, groups]),
                _ => this
                    .terms
                    .add(Label::Step(digest("grouping sets")), [rows, groups]),
            };
            if let Some(having) = &select.select.having {
                rows = this.filtered_late(select, rows, having);
            }
            Some(rows)
        })
    }

    fn filtered(&mut self, rows: TermId, conditions: Vec<TermId>) -> TermId {
        if conditions.is_empty() {
            return rows;
        }
        let conditions = self.terms.set(Label::And, conditions);
        self.terms.add(Label::Filter, [rows, conditions])
    }

    /// HAVING and QUALIFY, whose conditions look at other rows.
    fn filtered_late(
        &mut self,
        select: &'a Selection<'a>,
        rows: TermId,
        filter: &'a Expr,
    ) -> TermId {
        let order = self.input_order(select);
        let mut conditions = self.conditions(select, filter);
        for condition in &mut conditions {
            let label = Label::Staged(self.terms.steps(rows));
            *condition = self.terms.add(label, [*condition, order]);
        }
        self.filtered(rows, conditions)
    }

    /// An empty `List` if the SELECT does not aggregate, and an `And` of the keys if it has one
    /// row for each of their values. Anything else has grouping sets, or may aggregate.
    pub fn groups(&mut self, select: &'a Selection<'a>) -> TermId {
        self.once(Question::Groups(select.table), |this| {
            let mut items = select.select.projection.iter().filter_map(item_expression);
            let syntax = this.resolver.syntax;
            let aggregates =
                select.select.having.is_some() || items.any(|it| has_aggregate(it, syntax));

            let (keys, modifiers) = match &select.select.group_by {
                GroupByExpr::Expressions(keys, _) if keys.is_empty() && !aggregates => {
                    if this.may_aggregate(select) {
                        return Some(this.terms.shape("perhaps one group", []));
                    }
                    return Some(this.terms.empty());
                }
                GroupByExpr::Expressions(keys, modifiers) => {
                    let terms: Vec<TermId> = keys.iter().map(|it| this.key(select, it)).collect();
                    if keys.iter().any(|key| grouping_sets(key).is_some()) {
                        return Some(this.terms.shape(modifiers, terms));
                    }
                    (terms, modifiers)
                }
                GroupByExpr::All(modifiers) => {
                    let keys = this.resolver.grouped_by_all(select.table);
                    (keys.iter().map(|it| this.item(it)).collect(), modifiers)
                }
            };
            if modifiers.is_empty() {
                return Some(this.terms.set(Label::And, keys));
            }
            is_literal(modifiers).then(|| this.terms.shape(modifiers, keys))
        })
    }

    /// Whether an unknown function may be an aggregate. A bare column beside it is taken to rule that out.
    fn may_aggregate(&self, select: &Selection<'a>) -> bool {
        let resolver = self.resolver;
        let items = || select.select.projection.iter().map(item_expression);
        let is_column =
            |item: Option<&Expr>| item.is_none_or(|it| !resolver.columns_meant(it).is_empty());
        let is_unknown = |item| has_unknown_call(item, resolver.syntax);
        items().flatten().any(is_unknown) && !items().any(is_column)
    }

    /// An entry of GROUP BY, ORDER BY or DISTINCT ON, which may be a column's number.
    fn key(&mut self, select: &'a Selection<'a>, key: &'a Expr) -> TermId {
        let key = without_brackets(key);
        if let Some(column) = self.resolver.numbered(select.table, key) {
            return self.item(&column);
        }
        let Some(sizes) = grouping_sets(key) else {
            return self.clause(select, key);
        };

        let mut members = vec![];
        push_parts(key, &mut members);
        let members: Vec<TermId> = members.into_iter().map(|it| self.key(select, it)).collect();
        self.terms.shape(sizes, members)
    }

    /// An entry of ORDER BY or DISTINCT ON, which come after any aggregate or window.
    fn late_key(&mut self, select: &'a Selection<'a>, key: &'a Expr) -> TermId {
        let key = without_brackets(key);
        let numbered = self.resolver.numbered(select.table, key);
        let columns = numbered.map_or_else(|| self.resolver.columns_meant(key), |it| vec![it]);
        if let [column @ Read::Column(table, _)] = &columns[..]
            && *table == select.table
        {
            return self.value(column);
        }

        let value = self.key(select, key);
        if !has_window(key) && !has_aggregate(key, self.resolver.syntax) {
            return value;
        }
        let rows = self.grouped(select);
        self.note_windows(select, key, rows);
        let label = Label::Staged(self.terms.steps(rows));
        self.terms.add(label, [value])
    }

    /// The keys that a table is sorted by. Engines keep a subquery's order, and people rely on that.
    pub fn order(&mut self, id: TableId) -> TermId {
        self.once(Question::Order(id), |this| {
            let table = &this.resolver[id];
            match (&table.kind, &table.rows[..]) {
                (Kind::Select(_), _) => this.selected_order(this.selections.get(&id)?),
                (Kind::Limited(query), [Read::Rows(inner), ..])
                    if query.order_by.is_some() && !matches!(*query.body, SetExpr::Select(_)) =>
                {
                    // Only the result's own columns are known here.
                    let order_by = query.order_by.as_ref();
                    let is_set_operation = this.arms(*inner).is_some();
                    let row = this.value(&Read::Whole(*inner));
                    is_set_operation.then(|| this.terms.shape(order_by, [row]))
                }
                (Kind::Limited(_) | Kind::Other, [Read::Rows(inner), ..]) => {
                    Some(this.order(*inner))
                }
                _ => Some(this.terms.empty()),
            }
        })
    }

    fn selected_order(&mut self, select: &'a Selection<'a>) -> Option<TermId> {
        let keys = match select.order_by.map(|it| &it.kind) {
            None => return Some(self.input_order(select)),
            Some(OrderByKind::Expressions(keys)) => keys,
            Some(OrderByKind::All(options)) => {
                let row = self.value(&Read::Whole(select.table));
                return Some(self.terms.shape(options, [row]));
            }
        };

        let mut parts = vec![];
        for key in keys {
            let value = self.late_key(select, &key.expr);
            parts.push(self.sort_key(key, value)?);
        }
        Some(self.terms.add(Label::List, parts))
    }

    /// The order of the one table that a SELECT has its rows from.
    pub fn input_order(&mut self, select: &'a Selection<'a>) -> TermId {
        match self.sides(select).as_deref() {
            Some(&[only]) => self.order(select.factors[only].table),
            _ => self.terms.empty(),
        }
    }
}

/// The kind of an entry of GROUP BY that lists others, and the size of each of its lists.
fn grouping_sets(key: &Expr) -> Option<(&'static str, Vec<usize>)> {
    let sizes = |sets: &[Vec<Expr>]| sets.iter().map(Vec::len).collect();
    match without_brackets(key) {
        Expr::Rollup(sets) => Some(("rollup", sizes(sets))),
        Expr::Cube(sets) => Some(("cube", sizes(sets))),
        Expr::GroupingSets(sets) => Some(("sets", sizes(sets))),
        Expr::Tuple(_) => Some(("tuple", vec![])),
        _ => None,
    }
}
