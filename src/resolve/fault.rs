//! A name that the engine will not find, or will find twice.

use std::ops::Range;

use super::Doubt;
use crate::sql::Columns;

#[derive(Debug, Clone)]
pub struct NameFault {
    pub problem: Problem,
    /// As the engine would store it.
    pub name: String,
    /// In bytes of the query's text.
    pub span: Range<usize>,
    /// The tables that lack the name, or those that each have it.
    pub tables: Vec<Searched>,
    /// Why the engine may take the name even if the tables are as listed.
    pub excuse: Option<Doubt>,
    pub meant: Option<Meant>,
}

/// What a missing column would be in the SQL of some other engine, from which the query may come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Meant {
    /// A name that the query's own select list gives.
    Alias,
    /// The `month` of `dateadd(month, 1, day)`.
    DatePart,
    /// A string in double quotes.
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Problem {
    MissingColumn,
    AmbiguousColumn,
    /// No table in scope has the name that stands before a dot.
    MissingTable,
}

/// A table in which a name was looked for.
#[derive(Debug, Clone)]
pub struct Searched {
    /// What the query calls it. A join, and a subquery with no alias, have no name.
    pub name: Option<String>,
    pub columns: Columns,
    pub doubt: Option<Doubt>,
}

impl NameFault {
    /// Why the name may be right after all. With no doubt, the engine is sure to refuse it.
    pub fn doubt(&self) -> Option<&Doubt> {
        let of_tables = self.tables.iter().find_map(|table| table.doubt.as_ref());
        self.excuse.as_ref().or(of_tables)
    }
}
