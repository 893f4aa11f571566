//! The search for a column or a table in a scope.

use std::sync::Arc;

use super::Searched;
use super::resolver::{Binding, Resolver};
use super::scope::{Named, Scope};
use super::table::{Listing, Read, TableId};

/// The outcome of a search for a column.
pub(super) enum Search {
    Found(Binding),
    /// Any of these may be the column.
    Unknown(Vec<Read>),
    Ambiguous(Vec<Searched>),
    Missing,
}

impl Resolver<'_> {
    /// Looks for a name with no table before it.
    pub fn search(&self, name: &str, scope: &Scope) -> Search {
        let mut possible = vec![];
        for (depth, level) in scope.outwards().enumerate() {
            if self.is_among(name, level.parameters) {
                return Search::Unknown(possible);
            }

            match self.search_level(name, level) {
                Search::Missing => {}
                Search::Unknown(reads) => possible.extend(reads),
                // A table further in may have gained the name, and would hide these.
                Search::Ambiguous(mut tables) if possible.is_empty() => {
                    let mut inner = scope.outwards().take(depth).flat_map(|it| it.visible);
                    if let Some(doubt) = inner.find_map(|it| self[it.table].doubt.clone()) {
                        tables[0].doubt = Some(doubt);
                    }
                    return Search::Ambiguous(tables);
                }
                found if possible.is_empty() => return found,
                // A table further in whose columns are unknown may have the name, and would hide this one.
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
        let narrowed = level
            .index
            .and_then(|index| index.visible.narrow(level.visible, name, self.syntax));
        let in_tables = self.search_tables(name, narrowed.as_deref().unwrap_or(level.visible));

        let Some(aliases) = level.aliases else {
            return in_tables;
        };
        let yields_to_alias = match in_tables {
            Search::Found(_) => false,
            Search::Ambiguous(_) => self.syntax.scoping.aliases_settle_ambiguity,
            Search::Unknown(_) | Search::Missing => true,
        };
        if !yields_to_alias {
            return in_tables;
        }

        match (in_tables, self.search_aliases(name, aliases)) {
            (Search::Unknown(mut possible), Search::Found(alias)) => {
                possible.push(Read::Column(alias.table, alias.position));
                Search::Unknown(possible)
            }
            (Search::Unknown(mut possible), Search::Unknown(more)) => {
                possible.extend(more);
                Search::Unknown(possible)
            }
            (in_tables, Search::Missing) => in_tables,
            (_, in_aliases) => in_aliases,
        }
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

            if found.is_some() || self[table].columns.is_repeated(position, self.syntax) {
                return self.choose_among(name, tables);
            }
            found = Some(self.first_of_its_name(table, position));
        }

        match found {
            Some(column) => Search::Found(column),
            None if possible.is_empty() => Search::Missing,
            None => Search::Unknown(possible),
        }
    }

    fn first_of_its_name(&self, table: TableId, position: usize) -> Binding {
        let mut column = self.column_at(table, position);

        // A column that is not listed may come before it, and keep the name.
        if self.syntax.scoping.renames_repeated_columns && self[table].listing == Listing::Open {
            column.data_type = None;
        }
        column
    }

    /// Several columns of these tables have the name.
    fn choose_among(&self, name: &str, tables: &[Named]) -> Search {
        let scoping = &self.syntax.scoping;
        let mut holders = self.holders(name, tables);

        let is_shared = |it: &Named| self.merges.contains_key(&it.table);
        if scoping.shared_columns_win && holders.iter().any(is_shared) {
            holders.retain(is_shared);
        }
        if let [only] = &holders[..]
            && let columns = &self[only.table].columns
            && let Some(position) = columns.position(name, self.syntax)
            && (scoping.renames_repeated_columns || !columns.is_repeated(position, self.syntax))
        {
            return Search::Found(self.first_of_its_name(only.table, position));
        }

        if holders.is_empty() {
            return Search::Unknown(tables.iter().map(|it| Read::Whole(it.table)).collect());
        }
        Search::Ambiguous(self.described(&holders))
    }

    /// The tables that have the name. A join counts as its sides, unless it has made one column
    /// of theirs.
    fn holders(&self, name: &str, tables: &[Named]) -> Vec<Named> {
        let mut holders = vec![];
        let mut waiting: Vec<&Named> = tables.iter().rev().collect();
        while let Some(named) = waiting.pop() {
            if self[named.table].columns.find(name, self.syntax).is_none() {
                continue;
            }
            match self.merges.get(&named.table) {
                Some(merge) if !self.is_among(name, &merge.shared) => {
                    waiting.extend(merge.sides.iter().rev());
                }
                _ => holders.push(named.clone()),
            }
        }
        holders
    }

    pub fn column_at(&self, table: TableId, position: usize) -> Binding {
        Binding {
            table,
            position,
            data_type: self[table].columns[position].data_type.clone(),
        }
    }

    /// The tables of this name in the innermost scope that has any. Two tables from different
    /// schemas can have one name.
    pub fn tables_named(&self, name: &str, scope: &Scope) -> Vec<Named> {
        let mut levels = scope.outwards().map(|level| self.named_in(name, level));
        levels.find(|it| !it.is_empty()).unwrap_or_default()
    }

    /// The tables of this name in one FROM clause.
    pub fn named_in(&self, name: &str, level: &Scope) -> Vec<Named> {
        let is_named = |it: &&Named| {
            let own = it.name.as_deref();
            own.is_some_and(|own| self.syntax.same_name(own, name))
        };
        let narrowed = level
            .index
            .and_then(|index| index.named.narrow(level.named, name, self.syntax));
        let tables = narrowed.as_deref().unwrap_or(level.named);
        tables.iter().filter(is_named).cloned().collect()
    }

    /// Every table that a name can be sought in, for the message that it is in none.
    pub fn all_searched(&self, scope: &Scope) -> Vec<Searched> {
        if self.is_quiet() {
            return vec![];
        }
        let levels = scope.outwards().map(|level| match level.named {
            [] => level.visible,
            named => named,
        });
        levels.flat_map(|tables| self.described(tables)).collect()
    }

    pub fn described(&self, tables: &[Named]) -> Vec<Searched> {
        let searched = |it: &Named| self.searched(it.table, it.name.as_deref());
        tables.iter().map(searched).collect()
    }

    fn is_among(&self, name: &str, names: &[String]) -> bool {
        names.iter().any(|it| self.syntax.same_name(it, name))
    }
}
