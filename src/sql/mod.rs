//! SQL as text: names, tokens, the checks on a query, and its columns. The only user of sqlparser.

pub mod casts;
mod check;
mod column_type;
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
pub use column_type::{ColumnType, TypeFamily};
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
    /// `$tag$...$tag$` is a string.
    pub dollar_quotes: bool,
    /// `E'...'` is a string in which `\` escapes.
    pub escape_strings: bool,
    /// Two strings with only a line break between them are one.
    pub continued_strings: bool,
    /// `\` escapes in every string.
    pub backslash_escapes: bool,
    /// `"..."` is a string, not a name.
    pub double_quoted_strings: bool,
    /// `[name]` quotes a name.
    pub bracket_names: bool,
    /// `` `name` `` quotes a name.
    pub backtick_names: bool,
    /// `/* /* */ */` is one comment.
    pub nested_comments: bool,
    /// `#` opens a comment.
    pub hash_comments: bool,
    /// `--` opens a comment only before white space, so `1--1` is 2.
    pub dash_comments_need_space: bool,
    /// A carriage return ends a line's comment, as a line feed does.
    pub return_ends_comment: bool,
    /// The engine runs what `/*! ... */` holds.
    pub executable_comments: bool,
    /// A select list may end in a comma.
    pub trailing_commas: bool,
    /// `*` over a USING join puts the shared columns first.
    pub shared_columns_first: bool,
    /// One item of a select list may stand for several columns, as `columns('a.*')` does.
    pub expanding_functions: bool,
    /// A column with no alias is named after its function, its cast or its place in VALUES.
    pub derived_column_names: bool,
    /// The catalog prints a type by its one standard name, such as `integer` for `int4`.
    pub canonical_type_names: bool,
    /// Literals, operators and functions have the types that [`types`] gives them.
    pub typed_expressions: bool,
}

/// Something wrong at a place in SQL text.
#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub message: String,
    pub span: Range<usize>,
}

impl Fault {
    fn new(message: impl Into<String>, span: Range<usize>) -> Self {
        Self {
            message: message.into(),
            span,
        }
    }
}

/// Encloses the number of a value that only the run knows. Unicode keeps these two for a program's own use.
pub const PLACEHOLDER: (char, char) = ('\u{FDD0}', '\u{FDD1}');
