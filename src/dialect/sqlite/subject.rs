//! What a hook's statement is about, read from its first tokens.
//!
//! This only chooses the evidence of the statement's success. It permits nothing: a statement that
//! is misread leaves no evidence, and the run fails.

use super::Sqlite;
use crate::dialect::Dialect;
use crate::sql::Statement;
use crate::sql::scan::{self, Kind, Token};

/// A name in a statement.
pub(super) struct Name {
    pub schema: Option<String>,
    pub identifier: String,
    /// The positions of its first and last tokens.
    pub first: usize,
    pub last: usize,
}

/// The table of an INSERT, UPDATE or DELETE.
pub(super) struct ChangedTable {
    /// As CREATE TRIGGER has it: `insert`, `update` or `delete`.
    pub event: &'static str,
    pub name: Name,
}

/// What a CREATE, DROP or ALTER is about.
pub(super) struct DefinedObject {
    /// As `sqlite_master` has it: `table`, `view`, `index` or `trigger`.
    pub kind: String,
    pub name: Name,
    /// The statement says IF EXISTS or IF NOT EXISTS.
    pub is_optional: bool,
}

pub(super) fn changed_table(statement: &Statement) -> Option<ChangedTable> {
    if !statement.starts_with_any("insert replace update delete with") {
        return None;
    }
    let tokens = &statement.tokens;
    let (at, word) = scan::outermost(tokens).find(|(_, it)| it.is_any("into update delete"))?;

    let (event, words_before_name) = if word.is("into") {
        ("insert", 1)
    } else if word.is("delete") {
        ("delete", 2)
    } else if tokens.get(at + 1)?.is("or") {
        // As in UPDATE OR IGNORE.
        ("update", 3)
    } else {
        ("update", 1)
    };
    let name = name_at(tokens, at + words_before_name)?;
    Some(ChangedTable { event, name })
}

pub(super) fn defined_object(statement: &Statement) -> Option<DefinedObject> {
    if !statement.starts_with_any("create drop alter") {
        return None;
    }

    // One word may come between, as in CREATE UNIQUE INDEX.
    let tokens = &statement.tokens;
    let mut first_words = tokens.iter().take(3);
    let kind_at = first_words.position(|token| token.is_any("table view index trigger"))?;

    let mut name_starts = kind_at + 1;
    while tokens.get(name_starts)?.is_any("if not exists") {
        name_starts += 1;
    }
    Some(DefinedObject {
        kind: tokens[kind_at].text.to_lowercase(),
        name: name_at(tokens, name_starts)?,
        is_optional: tokens[name_starts - 1].is("exists"),
    })
}

/// The name, with or without a schema, whose first token is at this position.
fn name_at(tokens: &[Token], first: usize) -> Option<Name> {
    let has_schema = tokens.get(first + 1).is_some_and(|it| it.kind == Kind::Dot);
    let mut schema = None;
    let mut last = first;
    if has_schema {
        schema = Some(name_of(&tokens[first])?);
        last += 2;
    }

    Some(Name {
        schema,
        identifier: name_of(tokens.get(last)?)?,
        first,
        last,
    })
}

/// SQLite takes a string for a name where only a name can stand.
/// <https://www.sqlite.org/lang_keywords.html>
pub(super) fn name_of(token: &Token) -> Option<String> {
    if token.kind != Kind::String {
        return token.name(Sqlite.syntax());
    }
    let inside = token.text.strip_prefix('\'')?.strip_suffix('\'')?;
    Some(inside.replace("''", "'"))
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::sql::statements;

    pub fn statement(sql: &str) -> Statement<'_> {
        statements(sql, Sqlite.syntax()).unwrap().pop().unwrap()
    }

    #[test]
    fn a_change_has_an_event_and_a_table() {
        for (sql, event, table) in [
            ("replace into log values (1)", "insert", "log"),
            ("update or ignore main.[a b] set n = 1", "update", "a b"),
            ("with x as (select 1) delete from 'it''s'", "delete", "it's"),
        ] {
            let changed = changed_table(&statement(sql)).unwrap();
            assert_eq!((changed.event, &*changed.name.identifier), (event, table));
        }
        assert!(changed_table(&statement("with x as (select 1) select 2")).is_none());
        assert!(changed_table(&statement("delete from")).is_none());
    }

    #[test]
    fn a_definition_has_a_kind_and_a_name() {
        let sql = "CREATE UNIQUE INDEX IF NOT EXISTS aux.by_id on t (id)";
        let index = defined_object(&statement(sql)).unwrap();
        assert_eq!(index.kind, "index");
        assert_eq!(index.name.schema.as_deref(), Some("aux"));
        assert_eq!(index.name.identifier, "by_id");
        assert!(index.is_optional);

        assert!(
            !defined_object(&statement("drop view v"))
                .unwrap()
                .is_optional
        );
        assert!(defined_object(&statement("drop table if exists")).is_none());
    }
}
