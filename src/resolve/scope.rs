//! What the names at one place in a query can refer to, and the search for one of them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Searched;
use super::resolver::{Binding, Resolver};
use super::table::{Listing, Read, TableId};

/// A table under the name that its query knows it by.
#[derive(Debug, Clone)]
pub(super) struct Named {
    pub name: Option<String>,
    pub table: TableId,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Scope<'s> {
    /// The query around this one.
    pub outer: Option<&'s Scope<'s>>,
    /// The tables that can stand before a dot.
    pub named: &'s [Named],
    /// The tables that `*` stands for, and a bare name is sought in. A USING join is one of them
    /// in place of its two sides.
    pub visible: &'s [Named],
    /// The select list's names, where this clause may use them. A column of `visible` wins.
    pub aliases: Option<&'s Aliases>,
    /// The parameters of the lambda that this is the body of.
    pub parameters: &'s [String],
    /// What each named window reads.
    pub windows: &'s [(String, Vec<Read>)],
}

/// The names that a select list gives.
#[derive(Default)]
pub(super) struct Aliases {
    /// By comparable name.
    pub columns: FxHashMap<String, Binding>,
    /// The select list's table, if it has columns of unknown names.
    pub open: Option<TableId>,
}

/// The outcome of a search for a column.
pub(super) enum Search {
    Found(Binding),
    /// Any of these may be the column.
    Unknown(Vec<Read>),
    Ambiguous(Vec<Searched>),
    Missing,
}

impl<'s> Scope<'s> {
    /// A scope with no tables of its own.
    pub fn inside(outer: Option<&'s Scope<'s>>) -> Self {
        Self {
            outer,
            ..Self::default()
        }
    }

    /// This scope and those around it, the innermost first.
    pub fn outwards(&self) -> impl Iterator<Item = &Scope<'s>> {
        std::iter::successors(Some(self), |scope| scope.outer)
    }
}

impl Resolver<'_> {
    /// Looks for a name with no table before it.
    pub fn search(&self, name: &str, scope: &Scope) -> Search {
        let mut possible = vec![];
        for level in scope.outwards() {
            if self.is_among(name, level.parameters) {
                return Search::Unknown(possible);
            }

            match self.search_level(name, level) {
                Search::Missing => {}
                Search::Unknown(reads) => possible.extend(reads),
                found if possible.is_empty() => return found,
                // An unknown table further in may have the name too, and would hide this one.
                Search::Found(outer) => {
                    possible.push(Read::Column(outer.table, outer.position));
                    return Search::Unknown(possible);
                }
                Search::Ambiguous(_) => return Search::Unknown(possible),
            }
        }

        if possible.is_empty() {
            Search::Missing
        } else {
            Search::Unknown(possible)
        }
    }

    fn search_level(&self, name: &str, level: &Scope) -> Search {
        let in_tables = self.search_tables(name, level.visible);
        let Some(aliases) = level.aliases else {
            return in_tables;
        };

        let alias = aliases.columns.get(&*self.syntax.comparable(name));
        let mut possible = match (in_tables, alias) {
            (Search::Found(column), _) => return Search::Found(column),
            (Search::Missing | Search::Ambiguous(_), Some(alias)) => {
                return Search::Found(alias.clone());
            }
            (Search::Ambiguous(tables), None) => return Search::Ambiguous(tables),
            (Search::Missing, None) if aliases.open.is_none() => return Search::Missing,
            (Search::Missing, None) => vec![],
            (Search::Unknown(reads), _) => reads,
        };

        possible.extend(alias.map(|alias| Read::Column(alias.table, alias.position)));
        possible.extend(aliases.open.map(|table| Read::Unlisted(table, name.into())));
        Search::Unknown(possible)
    }

    /// Looks for a name in the tables of one FROM clause.
    ///
    /// If one table is known to have it, the others need not be known. Were it in one of those as
    /// well, the engine would refuse the query.
    pub fn search_tables(&self, name: &str, tables: &[Named]) -> Search {
        let mut found = None;
        let mut possible = vec![];
        for &Named { table, .. } in tables {
            let Some(position) = self[table].columns.position(name, self.syntax) else {
                if self[table].listing != Listing::Complete {
                    possible.push(Read::Unlisted(table, Arc::from(name)));
                }
                continue;
            };

            if found.is_some() || self.repeats(table, position) {
                return Search::Ambiguous(self.tables_with(name, tables));
            }
            found = Some(self.column_at(table, position));
        }

        match found {
            Some(column) => Search::Found(column),
            None if possible.is_empty() => Search::Missing,
            None => Search::Unknown(possible),
        }
    }

    pub fn column_at(&self, table: TableId, position: usize) -> Binding {
        Binding {
            table,
            position,
            data_type: self[table].columns[position].data_type.clone(),
        }
    }

    fn repeats(&self, table: TableId, position: usize) -> bool {
        !self.syntax.scoping.renames_repeated_columns
            && self[table].columns.is_repeated(position, self.syntax)
    }

    fn tables_with(&self, name: &str, tables: &[Named]) -> Vec<Searched> {
        let has_name = |it: &&Named| self[it.table].columns.find(name, self.syntax).is_some();
        let searched = |it: &Named| self.searched(it.table, it.name.as_deref());
        tables.iter().filter(has_name).map(searched).collect()
    }

    /// The tables of this name in the innermost scope that has any. Two tables from different
    /// schemas can have one name.
    pub fn tables_named(&self, name: &str, scope: &Scope) -> Vec<Named> {
        let is_named = |it: &&Named| {
            let own = it.name.as_deref();
            own.is_some_and(|own| self.syntax.same_name(own, name))
        };
        for level in scope.outwards() {
            let tables: Vec<Named> = level.named.iter().filter(is_named).cloned().collect();
            if !tables.is_empty() {
                return tables;
            }
        }
        vec![]
    }

    /// Every table that a name can be sought in, for the message that it is in none.
    pub fn all_searched(&self, scope: &Scope) -> Vec<Searched> {
        let tables = scope.outwards().flat_map(|level| level.named);
        let searched = |it: &Named| self.searched(it.table, it.name.as_deref());
        tables.map(searched).collect()
    }

    fn is_among(&self, name: &str, names: &[String]) -> bool {
        names.iter().any(|it| self.syntax.same_name(it, name))
    }
}
