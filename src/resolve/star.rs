//! A star in a select list, with its EXCLUDE, REPLACE and RENAME.
//!
//! <https://duckdb.org/docs/stable/sql/expressions/star>

use std::slice;

use sqlparser::ast::{self, ExcludeSelectItem, Ident, RenameSelectItem, WildcardAdditionalOptions};

use super::Problem;
use super::expression::{path_of, whole};
use super::resolver::Resolver;
use super::scope::{Named, Scope};
use super::table::{Draft, Listing, Read, TableId, Value};
use crate::sql::Column;

/// What a star does to one column.
enum Change<'q> {
    Exclude,
    Replace(Column, Value<'q>),
    Rename(String),
}

/// One of the columns that a star stands for.
#[derive(Clone, Copy)]
struct Place {
    /// The index of its table among the star's.
    index: usize,
    /// Its position in that table.
    position: usize,
}

impl<'q> Resolver<'q> {
    pub fn star(
        &mut self,
        tables: &[Named],
        options: &'q WildcardAdditionalOptions,
        scope: &Scope,
        draft: &mut Draft<'q>,
    ) {
        let Some(changes) = self.changes(tables, options, scope) else {
            let mut reads: Vec<Read> = whole(tables).collect();
            for replacement in replacements(options) {
                self.leniently(|this| this.expression(&replacement.expr, scope, &mut reads));
            }
            draft.push_opaque(reads);
            return;
        };

        for (index, &Named { table, .. }) in tables.iter().enumerate() {
            let own = || changes.iter().filter(|(place, _)| place.index == index);
            let mut left_out = vec![];
            for (place, change) in own() {
                if matches!(change, Change::Exclude) {
                    left_out.push(place.position);
                }
            }

            let first = draft.columns.len();
            self.copy_columns(table, &left_out, draft);
            for (place, change) in own() {
                apply(change, table, place.position, first, draft);
            }
        }
    }

    /// `None` if the columns cannot be known.
    fn changes(
        &mut self,
        tables: &[Named],
        options: &'q WildcardAdditionalOptions,
        scope: &Scope,
    ) -> Option<Vec<(Place, Change<'q>)>> {
        if options.opt_ilike.is_some()
            || options.opt_except.is_some()
            || options.opt_alias.is_some()
        {
            return None;
        }

        let mut changes = vec![];
        for name in exclusions(options) {
            for place in self.required(&path_of(name), tables)? {
                changes.push((place, Change::Exclude));
            }
        }

        for replacement in replacements(options) {
            // Of two columns with that name, the engine replaces one and drops the other.
            let [place] = self.required(&[&replacement.column_name], tables)?[..] else {
                return None;
            };
            let value = Value::Computed(&replacement.expr, self.reads_of(&replacement.expr, scope));
            let column = Column {
                name: self.name(&replacement.column_name).into(),
                data_type: self.type_of(&replacement.expr),
            };
            changes.push((place, Change::Replace(column, value)));
        }

        // The engine passes over a name that is not there.
        for renaming in renamings(options) {
            if !self.are_complete(tables) {
                return None;
            }
            for place in self.matching(&[&renaming.ident], tables)? {
                changes.push((place, Change::Rename(self.name(&renaming.alias))));
            }
        }
        Some(changes)
    }

    /// As [`Self::matching`], for a name that must be there.
    fn required(&mut self, path: &[&Ident], tables: &[Named]) -> Option<Vec<Place>> {
        let found = self.matching(path, tables)?;
        if found.is_empty() && self.are_complete(tables) {
            self.report(Problem::MissingColumn, path.last()?, self.described(tables));
            return None;
        }
        Some(found)
    }

    /// Every column that a dotted name means.
    /// `None` if it names a table that the star does not have by itself, such as a side of USING.
    fn matching(&self, path: &[&Ident], tables: &[Named]) -> Option<Vec<Place>> {
        let (column, qualifiers) = path.split_last()?;
        let column = self.name(column);
        let qualifier = qualifiers.last().map(|it| self.name(it));
        let is_meant = |table: &Named| match (&qualifier, &table.name) {
            (None, _) => true,
            (Some(qualifier), Some(name)) => self.syntax.same_name(qualifier, name),
            (Some(_), None) => false,
        };
        if !tables.iter().any(is_meant) {
            return None;
        }

        let mut found = vec![];
        for (index, named) in tables.iter().enumerate().filter(|(_, it)| is_meant(it)) {
            let columns = &self[named.table].columns;
            let Some(first) = columns.position(&column, self.syntax) else {
                continue;
            };
            found.push(Place {
                index,
                position: first,
            });
            if columns.is_repeated(first, self.syntax) {
                let later = first + 1..columns.len();
                let same = later.filter(|&at| self.syntax.same_name(&columns[at].name, &column));
                found.extend(same.map(|position| Place { index, position }));
            }
        }

        // A column whose name is not known may be the one, and then the others move.
        let has_unnamed = tables
            .iter()
            .any(|it| self[it.table].listing == Listing::Unnamed);
        (!has_unnamed).then_some(found)
    }

    fn are_complete(&self, tables: &[Named]) -> bool {
        tables
            .iter()
            .all(|it| self[it.table].listing == Listing::Complete)
    }
}

/// Changes the draft's copy of a column, which is at `first` or after it.
fn apply<'q>(
    change: &Change<'q>,
    table: TableId,
    position: usize,
    first: usize,
    draft: &mut Draft<'q>,
) {
    if matches!(change, Change::Exclude) {
        return;
    }
    let is_copy = |at: &usize| matches!(draft.listed[*at], Value::Copied(id, from) if id == table && from == position);

    // Each excluded column before it has moved it one place to the left.
    let end = draft.listed.len().min(first + position + 1);
    let Some(at) = (first..end).rev().find(is_copy) else {
        return;
    };
    match change {
        Change::Replace(column, value) => draft.replace(at, column.clone(), value.clone()),
        Change::Rename(name) => draft.columns[at].name = name.as_str().into(),
        Change::Exclude => {}
    }
}

fn exclusions(options: &WildcardAdditionalOptions) -> &[ast::ObjectName] {
    match &options.opt_exclude {
        None => &[],
        Some(ExcludeSelectItem::Single(name)) => slice::from_ref(name),
        Some(ExcludeSelectItem::Multiple(names)) => names,
    }
}

fn replacements(
    options: &WildcardAdditionalOptions,
) -> impl Iterator<Item = &ast::ReplaceSelectElement> {
    options
        .opt_replace
        .iter()
        .flat_map(|list| &list.items)
        .map(|item| &**item)
}

pub(super) fn renamings(options: &WildcardAdditionalOptions) -> &[ast::IdentWithAlias] {
    match &options.opt_rename {
        None => &[],
        Some(RenameSelectItem::Single(renaming)) => slice::from_ref(renaming),
        Some(RenameSelectItem::Multiple(renamings)) => renamings,
    }
}
