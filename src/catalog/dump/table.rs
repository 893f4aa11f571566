//! The columns that a CREATE TABLE gives its table.

use rustc_hash::FxHashSet;

use super::Dump;
use crate::sql::scan::{self, Kind, Token};
use crate::sql::{Column, ColumnType, Columns, RelationKind};

/// Reserved words that start a table constraint, as in `NOT NULL id`.
const CONSTRAINTS: &str = "constraint primary unique check foreign not";

/// Words that start either an index or a column of that name.
const INDEXES: &str = "key index exclude fulltext spatial vector";

/// Words that come before names in brackets in a column's definition, and so are no index's name.
const BEFORE_NAMES: &str = "struct map union row array geometry geography check default as";

/// Words that end a column's type.
const AFTER_TYPE: &str = "\
    not null default collate constraint primary unique check references generated options \
    compression storage auto_increment comment as";

impl Dump<'_> {
    /// Reads what follows a table's name.
    pub(super) fn create_table(&mut self, name: Vec<String>, tokens: &[Token]) {
        let parents = self.parents(tokens);
        let columns = self.table_columns(&parents, tokens);

        let position = self.add(name, Some(RelationKind::Table), columns);
        for parent in parents {
            self.add_child(&parent, position);
        }
    }

    /// The names after PARTITION OF, OF or INHERITS.
    fn parents(&self, tokens: &[Token]) -> Vec<Vec<String>> {
        let keywords = scan::count_leading(tokens, "partition of");
        if keywords > 0 {
            return vec![self.split_name(&tokens[keywords..]).0];
        }

        let mut outermost = scan::outermost(tokens).skip(1);
        let (Some((_, word)), Some((open, _))) = (outermost.next(), outermost.next()) else {
            return vec![];
        };
        if !word.is("inherits") {
            return vec![];
        }
        let names = items(&tokens[open..]);
        names.iter().map(|name| self.split_name(name).0).collect()
    }

    /// Inherited columns precede a table's own.
    /// <https://www.postgresql.org/docs/current/ddl-inherit.html>
    fn table_columns(&self, parents: &[Vec<String>], tokens: &[Token]) -> Option<Columns> {
        // The list of a partition or a typed table holds only constraints and defaults.
        if scan::is_word_at(tokens, 0, "partition of") {
            return self.columns_of(parents.first()?);
        }

        // With a query, the list need not have all the columns.
        let has_query = scan::outermost(tokens).any(|(_, token)| token.is_any("as select"));
        if has_query || tokens.first()?.text != "(" {
            return None;
        }

        let mut inherited = vec![];
        for parent in parents {
            inherited.extend_from_slice(&self.columns_of(parent)?);
        }
        self.with_own_columns(inherited, tokens)
    }

    /// Adds the columns of the bracketed list that the tokens start with.
    pub(super) fn with_own_columns(
        &self,
        mut columns: Vec<Column>,
        tokens: &[Token],
    ) -> Option<Columns> {
        for item in items(tokens) {
            if !is_constraint_or_index(item) {
                columns.push(self.column(item)?);
            }
        }

        // Columns of one name, a parent's or the table's own, are merged into the first.
        let mut seen = FxHashSet::default();
        columns.retain(|column| seen.insert(column.name.clone()));
        Some(columns.into_iter().collect())
    }

    /// Reads one column's definition.
    fn column(&self, item: &[Token]) -> Option<Column> {
        let (name, rest) = item.split_first()?;
        if name.is("like") {
            return None;
        }

        Some(Column {
            name: name.name(self.syntax)?.into(),
            data_type: self.leading_type(rest),
        })
    }

    /// The type that the tokens start with.
    pub(super) fn leading_type(&self, tokens: &[Token]) -> Option<ColumnType> {
        // In `app.storage` and `storage.size`, the word is a name.
        let is_dot = |at: usize| tokens.get(at).is_some_and(|token| token.kind == Kind::Dot);
        let is_qualified = |at: usize| is_dot(at + 1) || at > 0 && is_dot(at - 1);

        let end = scan::outermost(tokens)
            .find(|&(at, token)| token.is_any(AFTER_TYPE) && !is_qualified(at));
        let length = end.map_or(tokens.len(), |(at, _)| at);
        match scan::text_of(self.sql, &tokens[..length]) {
            "" => None,
            written => self.syntax.typing.listed(written),
        }
    }
}

/// The items of the bracketed list that the tokens start with.
fn items<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let inside = tokens.get(1..scan::closing(tokens, 0));
    scan::split(inside.unwrap_or_default(), Kind::Comma)
}

/// Whether an item of a table's list is something other than a column.
pub(super) fn is_constraint_or_index(item: &[Token]) -> bool {
    let is_period = scan::is_word_at(item, 0, "period") && scan::is_word_at(item, 1, "for");
    if is_period || scan::is_word_at(item, 0, CONSTRAINTS) {
        return true;
    }
    if !scan::is_word_at(item, 0, INDEXES) {
        return false;
    }

    // `key name (a)` is an index, and `key varchar(3)` and `key text default f(a)` are columns.
    let mut at = 1;
    if scan::is_word_at(item, at, "key index") {
        at += 1;
    }
    if item
        .get(at)
        .is_some_and(|name| name.is_name() && !name.is("using") && !name.is_any(BEFORE_NAMES))
    {
        at += 1;
    }
    if scan::is_word_at(item, at, "using") {
        return true;
    }
    matches!(&item[at..], [open, first, ..] if open.text == "(" && (first.is_name() || first.text == "("))
}
