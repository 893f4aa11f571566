//! Binding the names in an expression, and listing what it reads.

use sqlparser::ast::{
    self, AccessExpr, BinaryOperator, Expr, FunctionArgExpr, FunctionArguments, Ident, InTarget,
    WindowType,
};

use super::Problem;
use super::parts::{argument_value, arguments, push_access_parts, push_parts};
use super::resolver::{Resolver, with_more_stack};
use super::scope::{Named, Scope, Search};
use super::table::{Read, TableId};
use crate::sql::{PLACEHOLDER, scan};

impl<'q> Resolver<'q> {
    /// What an expression reads.
    pub fn reads_of(&mut self, expr: &'q Expr, scope: &Scope) -> Vec<Read> {
        let mut reads = vec![];
        self.expression(expr, scope, &mut reads);
        reads
    }

    /// Binds every name in an expression, and adds what it reads to `reads`.
    pub fn expression(&mut self, expr: &'q Expr, scope: &Scope, reads: &mut Vec<Read>) {
        let mut waiting = vec![];
        self.visit(expr, scope, reads, &mut waiting);
        while let Some(part) = waiting.pop() {
            self.visit(part, scope, reads, &mut waiting);
        }
    }

    /// Deals with one node of the tree, and leaves its parts in `waiting`.
    fn visit(
        &mut self,
        expr: &'q Expr,
        scope: &Scope,
        reads: &mut Vec<Read>,
        waiting: &mut Vec<&'q Expr>,
    ) {
        let has_lambdas = self.syntax.scoping.lambdas;
        match expr {
            Expr::Identifier(name) => self.column(&[name], Some(expr), scope, reads),
            Expr::CompoundIdentifier(path) => {
                let path: Vec<&Ident> = path.iter().collect();
                self.column(&path, Some(expr), scope, reads);
            }
            Expr::CompoundFieldAccess { root, access_chain } => {
                match &**root {
                    Expr::Identifier(first) => {
                        // The first name stands for the whole of the dotted one.
                        self.column(&leading_path(first, access_chain), Some(root), scope, reads);
                    }
                    other => waiting.push(other),
                }
                push_access_parts(access_chain, waiting);
            }

            Expr::Wildcard(_) => reads.extend(whole(scope.visible)),
            Expr::QualifiedWildcard(table, _) => self.whole_table(table, scope, reads),
            Expr::MatchAgainst { columns, .. } => {
                for column in columns {
                    self.column(&path_of(column), None, scope, reads);
                }
            }

            Expr::Subquery(query) => self.subquery_values(query, scope, reads),
            Expr::Exists { subquery, .. } => {
                let table = self.subquery(subquery, scope);
                reads.push(Read::Rows(table));
            }
            Expr::In {
                target: InTarget::Subquery(query),
                expr,
                ..
            } => {
                self.subquery_values(query, scope, reads);
                waiting.push(expr);
            }
            Expr::In {
                target: InTarget::Table { name, .. },
                expr,
                ..
            } => {
                // It is a table on one engine, and a column that holds a list on another.
                self.leniently(|this| this.column(&path_of(name), None, scope, reads));
                let table = self.relation(name);
                reads.extend([Read::Whole(table), Read::Rows(table)]);
                waiting.push(expr);
            }

            Expr::Lambda(lambda) => {
                let parameters: Vec<&Ident> = lambda.params.iter().map(|it| &it.name).collect();
                self.lambda(&parameters, &lambda.body, scope, reads);
            }
            Expr::BinaryOp {
                left,
                op: BinaryOperator::Arrow,
                right,
            } if has_lambdas => match parameters_of(left) {
                Some(parameters) => self.lambda(&parameters, right, scope, reads),
                None => push_parts(expr, waiting),
            },

            Expr::Function(call) => {
                let first = waiting.len();
                push_parts(expr, waiting);
                if self.takes_keyword(call) && first < waiting.len() {
                    waiting.remove(first);
                }
                self.call(call, scope, reads);
            }
            _ => push_parts(expr, waiting),
        }
    }

    /// What a call reads besides the expressions in it.
    fn call(&mut self, call: &'q ast::Function, scope: &Scope, reads: &mut Vec<Read>) {
        if let FunctionArguments::Subquery(query) = &call.args {
            self.subquery_values(query, scope, reads);
        }

        let counts_rows = self
            .last_name(&call.name)
            .is_some_and(|name| name.eq_ignore_ascii_case("count"));
        for argument in arguments(call) {
            match argument_value(argument) {
                FunctionArgExpr::Expr(_) => {}
                FunctionArgExpr::Wildcard if counts_rows => {}
                FunctionArgExpr::Wildcard | FunctionArgExpr::WildcardWithOptions(_) => {
                    reads.extend(whole(scope.visible));
                }
                FunctionArgExpr::QualifiedWildcard(table) => self.whole_table(table, scope, reads),
            }
        }
        if self.is_column_pattern(call) {
            reads.extend(whole(scope.visible));
        }

        // `name.lower()` is a call on a column as well as a function of the schema `name`.
        let path = path_of(&call.name);
        if self.syntax.scoping.fields && path.len() > 1 {
            self.leniently(|this| this.column(&path[..path.len() - 1], None, scope, reads));
        }

        let window = match &call.over {
            Some(WindowType::NamedWindow(name)) => Some(name),
            Some(WindowType::WindowSpec(window)) => window.window_name.as_ref(),
            None => None,
        };
        if let Some(name) = window {
            self.named_window(name, scope, reads);
        }
    }

    pub fn named_window(&self, name: &Ident, scope: &Scope, reads: &mut Vec<Read>) {
        let name = self.name(name);
        for (defined, window_reads) in scope.windows {
            if self.syntax.same_name(defined, &name) {
                reads.extend_from_slice(window_reads);
            }
        }
    }

    fn takes_keyword(&self, call: &ast::Function) -> bool {
        let functions = self.syntax.scoping.keyword_functions;
        !functions.is_empty()
            && self
                .unqualified_name(&call.name)
                .is_some_and(|name| scan::is_listed(&name, functions))
    }

    /// The same arrow takes a key from JSON, so a parameter may be a column after all.
    fn lambda(&mut self, names: &[&Ident], body: &'q Expr, scope: &Scope, reads: &mut Vec<Read>) {
        for &name in names {
            self.leniently(|this| this.column(&[name], None, scope, reads));
        }

        let parameters: Vec<String> = names.iter().map(|name| self.name(name)).collect();
        let inner = Scope {
            parameters: &parameters,
            ..Scope::inside(Some(scope))
        };
        with_more_stack(|| self.expression(body, &inner, reads));
    }

    fn subquery(&mut self, query: &'q ast::Query, scope: &Scope) -> TableId {
        let table = self.query(query, Some(scope));
        self.bind_subquery(query, table);
        table
    }

    fn subquery_values(&mut self, query: &'q ast::Query, scope: &Scope, reads: &mut Vec<Read>) {
        let table = self.subquery(query, scope);
        reads.extend([Read::Whole(table), Read::Rows(table)]);
    }

    /// `table.*` inside an expression.
    fn whole_table(&mut self, table: &ast::ObjectName, scope: &Scope, reads: &mut Vec<Read>) {
        let name = self.last_name(table).unwrap_or_default();
        let tables = self.tables_named(&name, scope);
        if tables.is_empty() {
            self.leniently(|this| this.column(&path_of(table), None, scope, reads));
        }
        reads.extend(whole(&tables));
    }

    /// Binds a dotted name. `expr` is the expression that it makes up, if it is the whole of one.
    pub fn column(
        &mut self,
        path: &[&Ident],
        expr: Option<&Expr>,
        scope: &Scope,
        reads: &mut Vec<Read>,
    ) {
        // A name with a value that only the run knows may be any name.
        if path.iter().any(|part| part.value.contains(PLACEHOLDER.0)) {
            reads.extend(whole(scope.visible));
            return;
        }

        match path {
            [] => {}
            [name] => self.bare_column(name, expr, scope, reads),
            _ => self.dotted_column(path, expr, scope, reads),
        }
    }

    fn bare_column(
        &mut self,
        ident: &Ident,
        expr: Option<&Expr>,
        scope: &Scope,
        reads: &mut Vec<Read>,
    ) {
        let scoping = &self.syntax.scoping;
        let name = self.name(ident);
        let search = self.search(&name, scope);

        // Such a word may be a function even where a column has its name.
        let is_bare = ident.quote_style.is_none();
        if is_bare && (name.starts_with('@') || scan::is_listed(&name, scoping.bare_functions)) {
            if let Search::Found(column) = search {
                reads.push(Read::Column(column.table, column.position));
            }
            return;
        }

        if matches!(search, Search::Missing | Search::Unknown(_)) && scoping.whole_rows {
            let tables = self.tables_named(&name, scope);
            if !tables.is_empty() {
                reads.extend(whole(&tables));
                return;
            }
        }

        if !self.take(search, ident, expr, reads) && !self.may_be_unlisted(ident) {
            self.report(Problem::MissingColumn, ident, self.all_searched(scope));
        }
    }

    /// `table.column`, with any schema before it and any fields after it.
    fn dotted_column(
        &mut self,
        path: &[&Ident],
        expr: Option<&Expr>,
        scope: &Scope,
        reads: &mut Vec<Read>,
    ) {
        let scoping = &self.syntax.scoping;
        let last_table_at = path.len() - 2;
        let first_table_at = if scoping.fields { 0 } else { last_table_at };

        let mut lacking = None;
        for table_at in first_table_at..=last_table_at {
            let tables = self.tables_named(&self.name(path[table_at]), scope);
            if tables.is_empty() {
                continue;
            }

            let ident = path[table_at + 1];
            let mut search = self.search_tables(&self.name(ident), &tables);
            if tables.len() > 1 && !matches!(search, Search::Missing) {
                search = Search::Unknown(whole(&tables).collect());
            }
            let whole_expr = expr.filter(|_| table_at == last_table_at);
            if self.take(search, ident, whole_expr, reads) {
                return;
            }
            lacking = Some((ident, tables));
        }

        if scoping.fields {
            let search = self.search(&self.name(path[0]), scope);
            if self.leniently(|this| this.take(search, path[0], None, reads)) {
                return;
            }
        }
        match lacking {
            Some((ident, tables)) => self.report_lacking(ident, &tables, scope, reads),
            None => self.report(
                Problem::MissingTable,
                path[first_table_at],
                self.all_searched(scope),
            ),
        }
    }

    /// The tables before the dot lack the column.
    fn report_lacking(
        &mut self,
        ident: &Ident,
        tables: &[Named],
        scope: &Scope,
        reads: &mut Vec<Read>,
    ) {
        let name = self.name(ident);
        if scan::is_listed(&name, self.syntax.scoping.row_functions) {
            reads.extend(whole(tables));
            return;
        }

        // Some engines go on to a table of the same name further out.
        let namesakes: Vec<Named> = scope
            .outwards()
            .flat_map(|level| level.named)
            .filter(|it| it.name == tables[0].name)
            .cloned()
            .collect();
        if !matches!(self.search_tables(&name, &namesakes), Search::Missing) {
            reads.extend(whole(&namesakes));
            return;
        }

        if !self.may_be_unlisted(ident) {
            let searched = |it: &Named| self.searched(it.table, it.name.as_deref());
            let tables = tables.iter().map(searched).collect();
            self.report(Problem::MissingColumn, ident, tables);
        }
    }

    /// Acts on the outcome of a search, unless the name is missing. Says whether it did.
    pub fn take(
        &mut self,
        search: Search,
        ident: &Ident,
        expr: Option<&Expr>,
        reads: &mut Vec<Read>,
    ) -> bool {
        match search {
            Search::Found(column) => {
                reads.push(Read::Column(column.table, column.position));
                if let Some(expr) = expr {
                    self.bind(expr, column);
                }
            }
            Search::Unknown(possible) => {
                reads.extend_from_slice(&possible);
                if let Some(expr) = expr {
                    self.bind_candidates(expr, possible);
                }
            }
            Search::Ambiguous(tables) => self.report(Problem::AmbiguousColumn, ident, tables),
            Search::Missing => return false,
        }
        true
    }

    /// Whether the engine may take a name that no table lists.
    fn may_be_unlisted(&self, ident: &Ident) -> bool {
        let scoping = &self.syntax.scoping;
        scan::is_listed(&ident.value, scoping.system_columns)
            || scoping.quoted_names_may_be_strings && ident.quote_style.is_some()
    }
}

pub(super) fn whole(tables: &[Named]) -> impl Iterator<Item = Read> {
    tables.iter().map(|it| Read::Whole(it.table))
}

pub(super) fn path_of(name: &ast::ObjectName) -> Vec<&Ident> {
    name.0.iter().filter_map(|part| part.as_ident()).collect()
}

/// The dotted name that a chain such as `t.tags[1].name` starts with.
fn leading_path<'q>(first: &'q Ident, chain: &'q [AccessExpr]) -> Vec<&'q Ident> {
    let mut path = vec![first];
    for access in chain {
        let AccessExpr::Dot(Expr::Identifier(name)) = access else {
            break;
        };
        path.push(name);
    }
    path
}

/// The names before a lambda's arrow, where the parser has read it as an operator.
fn parameters_of(expr: &Expr) -> Option<Vec<&Ident>> {
    match expr {
        Expr::Identifier(name) => Some(vec![name]),
        Expr::Nested(inner) => parameters_of(inner),
        Expr::Tuple(items) => {
            let names = items.iter().map(|item| parameters_of(item)?.pop());
            names.collect()
        }
        _ => None,
    }
}
