//! Tokens that are kept beside their text, so that the text is scanned only once.

use std::ops::Range;

use super::scan::{self, Kind, Token};
use super::{Statement, Syntax};

/// The kind and the place of each token of a text.
#[derive(Debug)]
pub struct Spans(Vec<(Kind, Range<usize>)>);

impl Spans {
    /// The text that these are for starts at `offset` of the text that was scanned.
    pub fn new(tokens: &[Token], offset: usize) -> Self {
        let span = |token: &Token| (token.kind, token.start - offset..token.end() - offset);
        Self(tokens.iter().map(span).collect())
    }

    /// The tokens of `text`, which must be the text that these spans were made for.
    pub fn tokens<'a>(&self, text: &'a str) -> Vec<Token<'a>> {
        let token = |(kind, span): &(Kind, Range<usize>)| Token {
            kind: *kind,
            text: &text[span.clone()],
            start: span.start,
        };
        self.0.iter().map(token).collect()
    }

    /// The same tokens, taken as one statement.
    pub fn statement<'a>(&self, text: &'a str, syntax: &'a Syntax) -> Statement<'a> {
        let tokens = self.tokens(text);
        Statement {
            text: scan::text_of(text, &tokens),
            tokens,
            syntax,
        }
    }
}
