//! What a compile asks of the database through a probe, and what its scripts then take for granted.

use std::sync::Arc;

use crate::sql::{Relation, RelationKind};

pub const CATALOG_FORMAT: u64 = 1;
/// Some clients mangle backslashes, so text is percent-encoded and JSON's own escapes are never needed.
pub const ESCAPES: [(char, &str); 6] = [
    ('%', "%25"),
    ('"', "%22"),
    ('\\', "%5C"),
    ('\n', "%0A"),
    ('\r', "%0D"),
    ('\t', "%09"),
];

pub fn escaped(text: &str) -> String {
    ESCAPES.iter().fold(text.to_owned(), |text, (plain, code)| {
        text.replace(*plain, code)
    })
}

#[derive(Debug, Clone)]
pub enum Assumption {
    Answer(Probe, Arc<Answer>),
    Kind(Relation, Option<RelationKind>),
    Columns(Relation, Vec<String>),
    ColumnType {
        relation: Relation,
        column: String,
        data_type: String,
    },
}

/// A query for the probe to ask.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Probe {
    pub sql: String,
    pub width: usize,
}

#[derive(Debug)]
pub struct Answer {
    /// The engine's name for each column's type, where a row tells it.
    pub types: Vec<Option<String>>,
    pub rows: Vec<Vec<Option<String>>>,
}

impl Answer {
    /// Each row exactly as the probe's query prints it.
    pub fn printed_rows(&self) -> Vec<String> {
        let cell = |cell: &Option<String>| {
            cell.as_ref()
                .map_or("null".to_owned(), |text| format!("\"{}\"", escaped(text)))
        };
        self.rows
            .iter()
            .map(|row| format!("[{}]", row.iter().map(cell).collect::<Vec<_>>().join(", ")))
            .collect()
    }
}
