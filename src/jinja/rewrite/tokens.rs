//! The tokens of a template, each with its place in the source.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Index, Range};

use minijinja::machinery::{self, Span, Token};
use minijinja::syntax::SyntaxConfig;

use crate::jinja::Outcome;

/// A token is named by its position in this list. Places in the source are byte offsets.
pub(super) struct Tokens<'a> {
    pub source: &'a str,
    all: Vec<(Token<'a>, Span)>,
}

impl<'a> Index<usize> for Tokens<'a> {
    type Output = Token<'a>;

    fn index(&self, at: usize) -> &Token<'a> {
        &self.all[at].0
    }
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Outcome<Self> {
        let all = machinery::tokenize(source, false, SyntaxConfig::default());
        Ok(Self {
            source,
            all: all.collect::<Outcome<_>>()?,
        })
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, at: usize) -> Option<&Token<'a>> {
        self.all.get(at).map(|(token, _)| token)
    }

    pub fn before(&self, at: usize) -> Option<&Token<'a>> {
        self.get(at.checked_sub(1)?)
    }

    pub fn start(&self, at: usize) -> usize {
        self.all[at].1.start_offset as usize
    }

    pub fn end(&self, at: usize) -> usize {
        self.all[at].1.end_offset as usize
    }

    pub fn span(&self, at: usize) -> Range<usize> {
        self.start(at)..self.end(at)
    }

    pub fn text(&self, at: usize) -> &'a str {
        &self.source[self.span(at)]
    }

    /// The source with a space for each line break between two tokens of a tag, so offsets hold.
    ///
    /// minijinja keeps the place of a call only if it is on one line. Of any other it would report
    /// the line of the last argument.
    pub fn with_one_line_tags(&self) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(self.source);
        let mut is_in_tag = false;
        for at in 0..self.len() {
            if is_in_tag {
                let gap = self.end(at - 1)..self.start(at);
                if self
                    .source
                    .get(gap.clone())
                    .is_some_and(|it| it.contains('\n'))
                {
                    let spaces = " ".repeat(gap.len());
                    text.to_mut().replace_range(gap, &spaces);
                }
            }
            match self[at] {
                Token::BlockStart | Token::VariableStart => is_in_tag = true,
                Token::BlockEnd | Token::VariableEnd => is_in_tag = false,
                _ => {}
            }
        }
        text
    }

    /// The token with which a span of the syntax tree starts.
    pub fn first_of(&self, span: Span) -> usize {
        self.all
            .partition_point(|(_, token)| token.start_offset < span.start_offset)
    }

    /// The token with which a span of the syntax tree ends.
    pub fn last_of(&self, span: Span) -> usize {
        self.all
            .partition_point(|(_, token)| token.end_offset < span.end_offset)
            .min(self.len() - 1)
    }

    /// The first token in the range, outside brackets, that passes the test; or the range's end.
    pub fn find(&self, range: Range<usize>, test: impl Fn(&Token) -> bool) -> usize {
        let mut depth = 0;
        for at in range.clone() {
            let token = &self[at];
            if depth == 0 && test(token) {
                return at;
            }
            if opens_bracket(token) {
                depth += 1;
            } else if closes_bracket(token) {
                depth -= 1;
            }
        }
        range.end
    }

    /// Whether a value ends just before this token. That tells `a - b` from `-b`.
    pub fn follows_value(&self, at: usize) -> bool {
        match self.before(at) {
            Some(Token::Ident(word)) => !is_operator_word(word),
            Some(Token::Str(_) | Token::String(_)) => true,
            Some(Token::Int(_) | Token::Int128(_) | Token::Float(_)) => true,
            Some(token) => closes_bracket(token),
            None => false,
        }
    }

    /// The words in the range that may be variables: not attributes, filters or tags' keywords.
    pub fn names(&self, range: Range<usize>) -> impl Iterator<Item = &'a str> {
        range.filter_map(|at| match (self.before(at), &self[at]) {
            (Some(Token::Dot | Token::BlockStart | Token::Pipe), _) => None,
            (_, Token::Ident(name)) => Some(*name),
            _ => None,
        })
    }
}

/// The place of the token at which the rewriter gave up. It travels as the source of the error,
/// since only minijinja can set an error's own place.
#[derive(Debug)]
pub(in crate::jinja) struct RefusedToken(pub Range<usize>);

impl fmt::Display for RefusedToken {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "at byte {}", self.0.start)
    }
}

impl std::error::Error for RefusedToken {}

pub(super) fn opens_bracket(token: &Token) -> bool {
    matches!(
        token,
        Token::ParenOpen | Token::BracketOpen | Token::BraceOpen
    )
}

pub(super) fn closes_bracket(token: &Token) -> bool {
    matches!(
        token,
        Token::ParenClose | Token::BracketClose | Token::BraceClose
    )
}

pub(super) fn is_assign(token: &Token) -> bool {
    matches!(token, Token::Assign)
}

pub(super) fn is_comma(token: &Token) -> bool {
    matches!(token, Token::Comma)
}

pub(super) fn is_in(token: &Token) -> bool {
    matches!(token, Token::Ident("in"))
}

pub(super) fn is_operator_word(word: &str) -> bool {
    matches!(
        word,
        "not" | "in" | "if" | "elif" | "else" | "and" | "or" | "is"
    )
}
