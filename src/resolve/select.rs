//! One SELECT, and the columns of its select list.

use sqlparser::ast::{
    self, Expr, SelectItem, SelectItemQualifiedWildcardKind, WildcardAdditionalOptions,
};

use super::Problem;
use super::expression::{path_of, whole};
use super::from::Factor;
use super::resolver::{Binding, Resolver, last_ident};
use super::scope::{Aliases, Scope};
use super::table::{Draft, Kind, Listing, Read, Table, TableId, UNKNOWN_NAME, Unlisted, Value};
use crate::sql::Column;

/// A SELECT, with what its table does not tell of how it was made.
pub(super) struct Selection<'q> {
    pub table: TableId,
    pub select: &'q ast::Select,
    pub factors: Vec<Factor<'q>>,
    pub order_by: Option<&'q ast::OrderBy>,
    /// What its ORDER BY reads.
    pub order: Vec<Read>,
    /// How many FROM clauses around it its names can refer to.
    pub level: usize,
    /// The first table that was made for it.
    first: TableId,
}

impl Selection<'_> {
    /// Whether a table that it reads is its own, and not that of an enclosing query.
    pub fn is_inside(&self, table: TableId) -> bool {
        table.0 >= self.first.0
    }
}

impl<'q> Resolver<'q> {
    /// `order` gets what the ORDER BY reads.
    pub fn select(
        &mut self,
        select: &'q ast::Select,
        order_by: Option<&'q ast::OrderBy>,
        outer: Option<&Scope>,
        order: &mut Vec<Read>,
    ) -> TableId {
        let first = TableId(self.tables.len());
        let from = self.tables_of(&select.from, outer);
        let mut scope = from.scope(outer);
        scope.items = &select.projection;
        scope.own_items = &select.projection;
        let windows = self.windows(select, &scope);
        scope.windows = &windows;

        // Its own clauses can refer to its columns, so it needs an id before it has them.
        let id = self.reserve();
        let mut table = self.select_list(id, select, &scope);
        table.kind = Kind::Select(select);
        self.tables[id.0] = table;

        let mut rows = self.clauses(id, select, order_by, &scope, order);
        rows.extend(self.join_conditions(&from, id, outer));
        rows.extend(from.rows);
        self.tables[id.0].rows = rows;

        let around = outer.into_iter().flat_map(Scope::outwards);
        self.selections.push(Selection {
            table: id,
            select,
            factors: from.factors,
            order_by,
            order: order.clone(),
            level: around.filter(|scope| !scope.named.is_empty()).count(),
            first,
        });
        id
    }

    fn select_list(&mut self, id: TableId, select: &'q ast::Select, scope: &Scope) -> Table<'q> {
        if let Some(only) = Self::passed_on_whole(select, scope) {
            return self[only].passed_on(only);
        }

        let mut draft = Draft::new();
        if select.flavor == ast::SelectFlavor::FromFirstNoSelect {
            for input in scope.visible {
                self.copy_columns(input.table, &[], &mut draft);
            }
        }

        let mut aliases = Aliases::default();
        for item in &select.projection {
            let scope = Scope {
                aliases: self.syntax.scoping.aliases_in_select.then_some(&aliases),
                ..*scope
            };
            let position = draft.columns.len();
            self.select_item(select, item, &scope, &mut draft);

            if self.syntax.scoping.aliases_in_select
                && matches!(item, SelectItem::ExprWithAlias { .. })
                && let Some(column) = draft.columns.get(position)
            {
                let name = self.syntax.comparable(&column.name).into_owned();
                let data_type = column.data_type.clone();
                aliases.columns.insert(
                    name,
                    Binding {
                        table: id,
                        position,
                        data_type,
                    },
                );
            }
        }
        draft.finish(Kind::Other, vec![])
    }

    /// The table whose columns are the select list's, as in `select * from t`.
    fn passed_on_whole(select: &ast::Select, scope: &Scope) -> Option<TableId> {
        match (&select.projection[..], scope.visible) {
            ([SelectItem::Wildcard(options)], [only]) if !has_modifier(options) => Some(only.table),
            _ => None,
        }
    }

    fn select_item(
        &mut self,
        select: &ast::Select,
        item: &'q SelectItem,
        scope: &Scope,
        draft: &mut Draft<'q>,
    ) {
        use SelectItemQualifiedWildcardKind as Qualifier;

        match item {
            SelectItem::UnnamedExpr(expr) => self.computed(select, expr, None, scope, draft),
            SelectItem::ExprWithAlias { expr, alias } => {
                self.computed(select, expr, Some(alias), scope, draft);
            }
            SelectItem::Wildcard(options) => self.star(scope.visible, options, scope, draft),
            SelectItem::QualifiedWildcard(Qualifier::ObjectName(table), options) => {
                self.qualified_star(table, options, scope, draft);
            }
            SelectItem::QualifiedWildcard(Qualifier::Expr(expr), _)
            | SelectItem::ExprWithAliases { expr, .. } => {
                draft.push_opaque(self.reads_of(expr, scope));
            }
        }
    }

    fn computed(
        &mut self,
        select: &ast::Select,
        expr: &'q Expr,
        alias: Option<&ast::Ident>,
        scope: &Scope,
        draft: &mut Draft<'q>,
    ) {
        let mut reads = self.reads_of(expr, scope);
        if self.may_expand(expr) {
            draft.push_opaque(reads);
            return;
        }

        // A quoted name that turns out to be a string keeps its quotes in some places.
        let is_string = self.syntax.scoping.quoted_names_may_be_strings
            && alias.is_none()
            && reads.is_empty()
            && matches!(expr, Expr::Identifier(name) if name.quote_style.is_some());
        let name = self.label(select, expr, alias).filter(|_| !is_string);
        let mut column = Column {
            name: name.as_deref().unwrap_or(UNKNOWN_NAME).into(),
            data_type: self.type_of(expr),
        };

        // An unknown column before it may have its name, and would be the one to keep that.
        if draft.listing == Listing::Open && self.syntax.shapes.numbering.is_some() {
            column.data_type = None;
            reads.extend(draft.unlisted.iter().filter_map(|unlisted| match unlisted {
                Unlisted::Copied(table) => Some(Read::Unlisted(*table, column.name.clone())),
                Unlisted::Combined(_) => None,
            }));
        }
        draft.push(column, Value::Computed(expr, reads));
    }

    fn qualified_star(
        &mut self,
        qualifier: &'q ast::ObjectName,
        options: &'q WildcardAdditionalOptions,
        scope: &Scope,
        draft: &mut Draft<'q>,
    ) {
        let name = self.last_name(qualifier).unwrap_or_default();
        let tables = self.tables_named(&name, scope);
        if tables.len() == 1 {
            self.star(&tables, options, scope, draft);
            return;
        }

        let mut reads: Vec<Read> = whole(&tables).collect();
        if tables.is_empty() && self.syntax.scoping.fields {
            self.column(&path_of(qualifier), None, scope, &mut reads);
        } else if tables.is_empty()
            && let Some(ident) = last_ident(qualifier)
        {
            self.report(Problem::MissingTable, ident, self.all_searched(scope));
        }
        draft.push_opaque(reads);
    }
}

fn has_modifier(options: &WildcardAdditionalOptions) -> bool {
    options.opt_ilike.is_some()
        || options.opt_exclude.is_some()
        || options.opt_except.is_some()
        || options.opt_replace.is_some()
        || options.opt_rename.is_some()
        || options.opt_alias.is_some()
}
