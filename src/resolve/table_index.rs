//! An index of a FROM clause, so that a search does not go through every table of a long one.

use rustc_hash::FxHashMap;

use super::scope::Named;
use super::table::{Listing, Table};
use crate::sql::Syntax;

/// The first tables are always searched, so a usual query builds no index.
const UNINDEXED_TABLES: usize = 16;

/// A wider table is always searched, since it has an index of its own.
const MOST_INDEXED_COLUMNS: usize = 64;

/// Positions in a list of tables. A join may since have put another table at one of them, so
/// each is only a place to look.
#[derive(Default)]
pub(super) struct Places {
    /// By comparable name.
    by_name: FxHashMap<String, Vec<usize>>,
    for_any_name: Vec<usize>,
}

#[derive(Default)]
pub(super) struct TableIndex {
    /// In [`Scope::named`](super::scope::Scope::named), by the table's name.
    pub named: Places,
    /// In [`Scope::visible`](super::scope::Scope::visible), by the names of the table's columns.
    pub visible: Places,
}

impl TableIndex {
    pub fn add_named(&mut self, position: usize, name: &str, syntax: &Syntax) {
        if position >= UNINDEXED_TABLES {
            self.named.add(position, name, syntax);
        }
    }

    pub fn add_visible(&mut self, position: usize, table: &Table, syntax: &Syntax) {
        if position < UNINDEXED_TABLES {
            return;
        }
        if table.listing != Listing::Complete || table.columns.len() > MOST_INDEXED_COLUMNS {
            self.visible.for_any_name.push(position);
            return;
        }
        for name in table.columns.names() {
            self.visible.add(position, name, syntax);
        }
    }
}

impl Places {
    fn add(&mut self, position: usize, name: &str, syntax: &Syntax) {
        let name = syntax.comparable(name).into_owned();
        self.by_name.entry(name).or_default().push(position);
    }

    /// Those of `tables` that may have the name. `None` means all of them.
    pub fn narrow(&self, tables: &[Named], name: &str, syntax: &Syntax) -> Option<Vec<Named>> {
        if tables.len() <= UNINDEXED_TABLES {
            return None;
        }

        let mut positions: Vec<usize> = (0..UNINDEXED_TABLES).collect();
        positions.extend(&self.for_any_name);
        if let Some(listed) = self.by_name.get(&*syntax.comparable(name)) {
            positions.extend(listed);
        }
        positions.sort_unstable();
        positions.dedup();

        let table_at = |position| tables.get(position).cloned();
        Some(positions.into_iter().filter_map(table_at).collect())
    }
}
