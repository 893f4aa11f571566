//! Binding one name, which may have dots in it, to what it stands for.

use sqlparser::ast::{Expr, Ident};

use super::expression::whole;
use super::resolver::Resolver;
use super::scope::{Named, Scope};
use super::search::Search;
use super::table::Read;
use super::{Meant, Problem};
use crate::sql::{PLACEHOLDER, scan};

const TAKEN_FOR_A_STRING: &str =
    "the engine takes a name in double quotes for a string if no column has it";

impl Resolver<'_> {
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
            [first, ..] if is_variable(first) => {}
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
        if is_bare && scan::is_listed(&name, scoping.bare_functions) {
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

        if self.settle(search, ident, expr, reads) || self.is_hidden_column(ident) {
            return;
        }
        if self.is_implied(ident, scope, reads) || scan::is_listed(&name, scoping.bare_functions) {
            return;
        }

        let may_be_string = scoping.quoted_names_may_be_strings && !is_bare;
        let excuse = may_be_string.then_some(TAKEN_FOR_A_STRING);
        let first = self.faults.len();
        self.report_with_excuse(
            Problem::MissingColumn,
            ident,
            self.all_searched(scope),
            excuse,
        );
        if self.faults.len() > first {
            self.explain(first, self.meant_by(ident, scope));
        }
    }

    fn meant_by(&self, ident: &Ident, scope: &Scope) -> Option<Meant> {
        // In `sum(amount) as amount`, the alias comes after the name, and is not what it means.
        let alias = self.first_alias(&self.name(ident), scope.own_items);
        if alias.is_some_and(|alias| alias.span.start < ident.span.start) {
            return Some(Meant::Alias);
        }
        (ident.quote_style == Some('"')).then_some(Meant::Text)
    }

    /// Whether a name that the search missed is an alias, or a table that the engine has named.
    fn is_implied(&self, ident: &Ident, scope: &Scope, reads: &mut Vec<Read>) -> bool {
        if let Some(giver) = self.giver_of_alias(ident, scope) {
            reads.extend(whole(giver.visible));
            return true;
        }

        let stem = ident.value.trim_end_matches(|it: char| it.is_ascii_digit());
        let is_table =
            !stem.is_empty() && scan::is_listed(stem, self.syntax.scoping.implied_tables);
        if is_table {
            reads.extend(whole(scope.visible));
        }
        is_table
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
            if self.settle(search, ident, whole_expr, reads) {
                return;
            }
            lacking = Some((ident, tables));
        }

        if scoping.fields {
            let search = self.search(&self.name(path[0]), scope);
            if self.leniently(|this| this.settle(search, path[0], None, reads)) {
                return;
            }
            if self.is_implied(path[0], scope, reads) {
                return;
            }
        }

        // `schema.table` can be a whole row too.
        if scoping.fields && scoping.whole_rows && lacking.is_none() {
            let tables = self.tables_named(&self.name(path[path.len() - 1]), scope);
            if !tables.is_empty() {
                reads.extend(whole(&tables));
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
        let table_name = tables[0].name.as_deref().unwrap_or_default();
        let namesakes: Vec<Named> = scope
            .outwards()
            .flat_map(|level| self.named_in(table_name, level))
            .collect();
        if !matches!(self.search_tables(&name, &namesakes), Search::Missing) {
            reads.extend(whole(&namesakes));
            return;
        }

        if !self.is_hidden_column(ident) {
            self.report(Problem::MissingColumn, ident, self.described(&namesakes));
        }
    }

    /// Binds the name to what a search has found, or reports that it is ambiguous. It returns false, and
    /// does nothing, if the name is missing.
    fn settle(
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

    /// Whether a table may have this column without listing it.
    pub fn is_hidden_column(&self, ident: &Ident) -> bool {
        let scoping = &self.syntax.scoping;
        let has_prefix = |prefix| ident.value.starts_with(prefix);
        scan::is_listed(&ident.value, scoping.system_columns)
            || scoping.hidden_column_prefix.is_some_and(has_prefix)
    }
}

/// `@name` is the session's, and no table's.
fn is_variable(ident: &Ident) -> bool {
    ident.quote_style.is_none() && ident.value.starts_with('@')
}
