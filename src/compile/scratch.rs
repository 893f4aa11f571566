//! The tables and views that a template makes with `run_query`, and then asks about. A probe never
//! runs that statement, so only the statement itself can tell their columns.

use std::cell::RefCell;

use super::alterations::may_alter_relation;
use super::host::NodeHost;
use crate::ir::has_placeholders;
use crate::resolve::resolve;
use crate::sql::{self, CheckedQuery, Columns, Relation, RelationKind, Syntax};

/// A relation that the current branch of a template has made.
pub(super) struct Scratch {
    /// `None` if it was not made from a query, or if a later statement may have altered it.
    query: Option<String>,
}

impl NodeHost {
    pub fn scratch(&self, relation: &Relation) -> Option<Scratch> {
        let syntax = self.syntax();
        let mut scratch = None;
        for text in self.session.run_since_first_creation() {
            for statement in sql::statements(&text, syntax).unwrap_or_default() {
                if let Some(made) = statement.creation()
                    && is_name_of(&made.name, relation, syntax)
                {
                    let query = made.query.map(String::from);
                    scratch = Some(Scratch { query });
                } else if let Some(scratch) = &mut scratch
                    && may_alter_relation(&statement, &relation.identifier, syntax)
                {
                    scratch.query = None;
                }
            }
        }
        scratch
    }

    /// The columns that its query shows. The script checks those that a star took them from.
    pub fn scratch_columns(&self, scratch: &Scratch) -> Option<Columns> {
        let syntax = self.syntax();
        let query = CheckedQuery::new(scratch.query.as_ref()?, syntax).ok()?;
        let parsed = query.parse().ok()?;

        let read = RefCell::new(vec![]);
        let stored = |name: &[String]| {
            read.borrow_mut().extend(Relation::of_parts(name));
            self.columns_named(name).into()
        };
        let columns = resolve(&parsed, syntax, &stored)?.columns_in(RelationKind::Table);
        let starred = self.starred(query.text(), read.take());

        let columns = columns.filter(|it| !it.names().any(has_placeholders))?;
        for assumption in starred {
            self.session.assume(assumption);
        }
        Some(columns)
    }
}

/// Whether a statement's name for a relation has the same parts as the template's.
fn is_name_of(name: &[String], relation: &Relation, syntax: &Syntax) -> bool {
    let stored = relation.stored(syntax);
    let is_same = |written: &str, asked: &str| syntax.same_name(written, asked);
    match name {
        [identifier] => stored.schema.is_empty() && is_same(identifier, &stored.identifier),
        [outer @ .., schema, identifier] => {
            let is_in_database = |database: &String| is_same(database, &stored.database);
            is_same(identifier, &stored.identifier)
                && is_same(schema, &stored.schema)
                && (stored.database.is_empty() || outer.iter().all(is_in_database))
        }
        [] => false,
    }
}
