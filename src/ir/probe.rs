//! What a compile asks of the database through a probe, and what its scripts then take for granted.

use std::sync::Arc;

use crate::sql::{Form, Relation, RelationKind};

pub const CATALOG_FORMAT: u64 = 1;

/// Some clients mangle backslashes, so text is percent-encoded and JSON's own escapes are never
/// needed.
pub const ESCAPES: [(char, &str); 6] = [
    ('%', "%25"),
    ('"', "%22"),
    ('\\', "%5C"),
    ('\n', "%0A"),
    ('\r', "%0D"),
    ('\t', "%09"),
];

pub fn escaped(text: &str) -> String {
    let mut text = text.to_owned();
    for (plain, code) in ESCAPES {
        text = text.replace(plain, code);
    }
    text
}

#[derive(Debug, Clone, PartialEq)]
pub enum Assumption {
    /// The text is the file and line at which the query is asked.
    Answer(Probe, Arc<Answer>, String),
    /// The names of a query's columns, in order.
    Names(Probe, Arc<Answer>, String),
    /// `None` means that there is no such relation.
    Kind(Relation, Option<RelationKind>),
    /// There is no such relation, so that of the state to defer to stands for it.
    Unbuilt(Relation),
    Columns(Relation, Vec<String>),
    /// Some columns of the relation, each with its type as the catalog prints it.
    ColumnTypes(Relation, Vec<(String, String)>),
}

/// The name that a node has under one target. With it a catalog can serve another.
#[derive(Debug, Clone)]
pub struct Place {
    /// The node's unique id.
    pub id: String,
    pub what: Placed,
    /// As stored.
    pub relation: Relation,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Placed {
    Source,
    Built,
    /// No node, but the target's own database and schema.
    Target,
}

/// A query for the probe to ask.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Probe {
    pub sql: String,
    /// How many columns it has.
    pub width: usize,
    pub order: RowOrder,
    /// Only the engine knows all the names of its columns, or even how many there are.
    pub asks_names: bool,
    /// The same query, with an order for the rows that its own ORDER BY leaves tied.
    pub untied: Option<String>,
    /// It is of use only if this relation exists.
    pub only_with: Option<Relation>,
}

/// What a query's syntax tree shows about the order of its rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowOrder {
    /// There is no tree.
    Unknown,
    Unordered,
    Ordered,
    OrderedAndLimited,
}

impl RowOrder {
    pub fn of(form: Option<Form>) -> Self {
        match form {
            None => Self::Unknown,
            Some(form) if !form.is_ordered => Self::Unordered,
            Some(form) if form.is_limited => Self::OrderedAndLimited,
            Some(_) => Self::Ordered,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    /// The names of the columns, if the probe asked for them.
    pub names: Option<Vec<String>>,
    /// The rows are those of [`Probe::untied`].
    pub is_untied: bool,
    /// The engine's name for each column's type, where a row tells it.
    pub types: Vec<Option<String>>,
    pub rows: Vec<Vec<Option<String>>>,
}

impl Answer {
    /// How many columns it has.
    pub fn width(&self) -> usize {
        self.names.as_ref().map_or(self.types.len(), Vec::len)
    }

    /// The names exactly as the probe's query prints them.
    pub fn printed_names(&self) -> String {
        let names = self.names.iter().flatten();
        let quoted: Vec<String> = names.map(|name| format!("\"{}\"", escaped(name))).collect();
        quoted.join(", ")
    }

    /// Each row exactly as the probe's query prints it.
    pub fn printed_rows(&self) -> Vec<String> {
        self.rows.iter().map(|row| printed_row(row)).collect()
    }
}

fn printed_row(row: &[Option<String>]) -> String {
    let mut cells = vec![];
    for cell in row {
        cells.push(match cell {
            Some(text) => format!("\"{}\"", escaped(text)),
            None => "null".to_owned(),
        });
    }
    format!("[{}]", cells.join(", "))
}
