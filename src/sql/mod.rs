//! SQL as text: names, types, tokens, and the checks on a query.
//!
//! A query passes three steps. [`scan`] splits it into tokens, by the rules in an engine's
//! [`Syntax`]. [`CheckedQuery`] proves from the tokens that it is exactly one query. Then
//! sqlparser, which only `resolve` uses besides, tries to make a syntax tree of it: a [`ParsedQuery`].
//!
//! The parser does not know all that the engines do, so a query may have no tree and still be
//! right. Tokens may refuse a query, but only a tree may permit a shortcut.

pub mod casts;
mod check;
mod column_type;
mod columns;
pub mod edit;
pub mod embedded;
mod findings;
mod fold;
mod form;
mod functions;
mod limit;
mod name;
mod parse;
mod reading;
pub mod scan;
mod scanner;
mod scoping;
pub mod session;
mod shapes;
mod spans;
mod statement;
mod suspects;
mod syntax;
#[cfg(test)]
pub(crate) mod tests;
mod ties;
pub mod types;
mod typing;
mod walk;
pub mod writes;

use std::ops::Range;

pub use check::CheckedQuery;
pub use column_type::{ColumnType, TypeFamily};
pub use columns::{Column, Columns};
pub use findings::{FilterPlace, Findings};
pub use fold::{WIDEST_LINE, folded};
pub use form::{Form, RowCount, has_group_by, number_literal};
pub use functions::{
    NOW, OTHER_AGGREGATES, SCALARS, STANDARD_AGGREGATES, TODAY, is_one_of, is_volatile,
};
pub use limit::limited;
pub use name::{Quoting, Relation, RelationKind, digest, hexadecimal};
pub use parse::ParsedQuery;
pub use scoping::Scoping;
pub use shapes::{Numbering, Shapes, Spelling, TableCall};
pub use spans::Spans;
pub use statement::{Statement, statements};
pub use suspects::{Expression, Guarantee, Suspects};
pub use syntax::Syntax;
pub use typing::{Call, Choice, FunctionTable, Operand, Typing};
pub use walk::{for_each_relation, has_expression, walk};

/// The characters that enclose the number of a value that only the run knows.
///
/// Unicode keeps them for a program's own use, so no user's text needs them.
/// <https://www.unicode.org/faq/private_use.html#noncharacters>
pub const PLACEHOLDER: (char, char) = ('\u{FDD0}', '\u{FDD1}');

/// Something wrong at a place in SQL text.
#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub message: String,
    /// In bytes.
    pub span: Range<usize>,
}

impl Fault {
    pub fn new(message: impl Into<String>, span: Range<usize>) -> Self {
        Self {
            message: message.into(),
            span,
        }
    }
}
