//! SQL as text: names, tokens, the checks on a query, and its columns. The only user of sqlparser.

pub mod casts;
mod check;
mod columns;
pub mod dump;
pub mod edit;
mod expression;
mod form;
mod grouping;
mod infer;
mod name;
mod parse;
pub mod scan;
pub mod types;

use std::ops::Range;

pub use check::{CheckedQuery, Statement, statements};
pub use columns::{Column, Columns};
pub use form::{Form, RowCount};
pub use name::{Quoting, Relation, RelationKind, digest, hexadecimal};
pub use parse::ParsedQuery;

/// How an engine writes SQL.
#[derive(Debug)]
pub struct Syntax {
    /// sqlparser's name for the closest grammar that it has.
    pub grammar: &'static str,
    /// The character that quotes a name.
    pub quote: char,
    /// Bare names fold to lower case and quoted ones are exact. Otherwise letter case never matters.
    pub folds_to_lower: bool,
    /// `$tag$...$tag$`, `E'...'` and nested comments.
    pub dollar_quotes: bool,
    /// `\` escapes in every string, `"..."` is a string, and `#` opens a comment.
    pub backslash_strings: bool,
    /// `[name]` and `` `name` `` quote a name too.
    pub bracket_names: bool,
    pub trailing_commas: bool,
    /// `*` over a USING join puts the shared columns first.
    pub shared_columns_first: bool,
    /// Unnamed columns and the types of expressions follow the rules in [`types`].
    pub known_expressions: bool,
}

/// Something wrong at a place in SQL text.
#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub message: String,
    pub span: Range<usize>,
}

impl Fault {
    fn new(message: impl Into<String>, span: Range<usize>) -> Self {
        Self { message: message.into(), span }
    }
}

/// Encloses the number of a value that only the run knows. Unicode keeps these two for a program's own use.
pub const HOLE: (char, char) = ('\u{FDD0}', '\u{FDD1}');
