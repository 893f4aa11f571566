//! Anything that has rows and columns, and where each of its columns comes from.

use std::sync::Arc;

use sqlparser::ast::{self, Expr};

use super::Doubt;
use crate::sql::{Column, Columns};

/// Stands for the name of a column that the engine names by rules that we do not know.
pub(super) const UNKNOWN_NAME: &str = "";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TableId(pub usize);

/// What an expression or a clause takes from a table.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Read {
    /// The column at this position.
    Column(TableId, usize),
    /// The column of this name, if it is among those that the table does not list.
    Unlisted(TableId, Arc<str>),
    /// Every column.
    Whole(TableId),
    /// Which rows it has.
    Rows(TableId),
}

#[derive(Debug)]
pub(super) struct Table<'q> {
    pub kind: Kind<'q>,
    pub columns: Columns,
    pub listing: Listing,
    pub doubt: Option<Doubt>,
    pub values: Values<'q>,
    /// What chooses its rows.
    pub rows: Vec<Read>,
}

/// The piece of the query that a table stands for.
#[derive(Debug)]
pub(super) enum Kind<'q> {
    /// A relation in the database, by its position among the query's inputs.
    Stored(usize),
    Select(&'q ast::Select),
    SetOperation(Arms),
    Values(&'q ast::Values),
    /// A query's body under its ORDER BY and its LIMIT.
    Limited(&'q ast::Query),
    /// Anything else, such as a join or a list of new names.
    Other,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Arms {
    pub left: TableId,
    pub right: TableId,
    pub operator: ast::SetOperator,
    pub quantifier: ast::SetQuantifier,
}

/// How much of a table its list of columns tells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Listing {
    Complete,
    /// Each column is at its position, but some have [`UNKNOWN_NAME`].
    Unnamed,
    /// It may have more columns, anywhere among these.
    Open,
}

/// Where a table's columns get their values.
#[derive(Debug)]
pub(super) enum Values<'q> {
    /// From the database.
    Stored,
    /// Each from the same column of another table. A chain of `select *` thus copies nothing.
    Same(TableId),
    Each {
        /// By position.
        listed: Vec<Value<'q>>,
        /// What the columns that it does not list come from.
        unlisted: Vec<Unlisted>,
    },
}

#[derive(Debug, Clone)]
pub(super) enum Value<'q> {
    /// Another table's column, as a star passes it on.
    Copied(TableId, usize),
    Computed(&'q Expr, Vec<Read>),
    /// Made from these with no expression of its own, as a union's column is.
    Combined(Vec<Read>),
}

#[derive(Debug, Clone)]
pub(super) enum Unlisted {
    /// The columns that this table does not list either, under the same names.
    Copied(TableId),
    /// Any of them may be made from this.
    Combined(Read),
}

impl Table<'_> {
    /// A table of which we know only what it is made from.
    pub fn opaque(reads: Vec<Read>) -> Self {
        Self {
            kind: Kind::Other,
            columns: Columns::default(),
            listing: Listing::Open,
            doubt: None,
            values: Values::Each {
                listed: vec![],
                unlisted: reads.iter().cloned().map(Unlisted::Combined).collect(),
            },
            rows: reads,
        }
    }

    /// A table that repeats the columns and the rows of this one. `id` is this one's own.
    pub fn passed_on(&self, id: TableId) -> Self {
        Self {
            kind: Kind::Other,
            columns: self.columns.clone(),
            listing: self.listing,
            doubt: self.doubt.clone(),
            values: Values::Same(id),
            rows: vec![Read::Rows(id)],
        }
    }
}

/// The columns of a table that is being put together.
pub(super) struct Draft<'q> {
    pub columns: Vec<Column>,
    pub listed: Vec<Value<'q>>,
    pub unlisted: Vec<Unlisted>,
    pub listing: Listing,
    pub doubt: Option<Doubt>,
}

impl<'q> Draft<'q> {
    pub fn new() -> Self {
        Self {
            columns: vec![],
            listed: vec![],
            unlisted: vec![],
            listing: Listing::Complete,
            doubt: None,
        }
    }

    pub fn push(&mut self, column: Column, value: Value<'q>) {
        if &*column.name == UNKNOWN_NAME {
            self.listing = self.listing.max(Listing::Unnamed);
        }
        self.columns.push(column);
        self.listed.push(value);
    }

    pub fn replace(&mut self, position: usize, column: Column, value: Value<'q>) {
        if &*column.name == UNKNOWN_NAME {
            self.listing = self.listing.max(Listing::Unnamed);
        }
        self.columns[position] = column;
        self.listed[position] = value;
    }

    /// Adds an unknown number of columns.
    pub fn push_unlisted(&mut self, unlisted: Unlisted) {
        self.listing = Listing::Open;
        self.unlisted.push(unlisted);
    }

    /// Adds an unknown number of columns, any of which may be made from any of `reads`.
    pub fn push_opaque(&mut self, reads: Vec<Read>) {
        self.listing = Listing::Open;
        self.unlisted
            .extend(reads.into_iter().map(Unlisted::Combined));
    }

    pub fn inherit_doubt(&mut self, table: &Table) {
        if self.doubt.is_none() {
            self.doubt.clone_from(&table.doubt);
        }
    }

    pub fn finish(self, kind: Kind<'q>, rows: Vec<Read>) -> Table<'q> {
        Table {
            kind,
            columns: self.columns.into_iter().collect(),
            listing: self.listing,
            doubt: self.doubt,
            values: Values::Each {
                listed: self.listed,
                unlisted: self.unlisted,
            },
            rows,
        }
    }
}
