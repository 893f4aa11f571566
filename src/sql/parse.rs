//! Handing our tokens to sqlparser, and placing its complaints.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use sqlparser::ast;
use sqlparser::dialect::{Dialect, GenericDialect, dialect_from_str};
use sqlparser::keywords::{ALL_KEYWORDS, ALL_KEYWORDS_INDEX, Keyword};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token as Theirs, TokenWithSpan, Tokenizer, Word};

use super::scan::{Kind, Token};
use super::{CheckedQuery, Fault, Syntax};
use crate::limits;

/// What the parser made of a query.
pub enum ParsedQuery {
    Tree(Box<ast::Query>),
    /// Syntax that the parser does not know. The engine may well know it.
    Unknown(Fault),
}

impl CheckedQuery<'_> {
    /// Fails only where the query is certainly wrong.
    pub fn parse(&self) -> Result<ParsedQuery, Fault> {
        if self.tokens.len() > limits::PARSED_TOKENS {
            let message = format!("it has more than {} tokens", limits::PARSED_TOKENS);
            return Ok(ParsedQuery::Unknown(Fault::new(
                message,
                self.tokens[0].span(),
            )));
        }
        let grammar = grammar_of(self.syntax);
        match whole(&self.tokens, &*grammar, self.syntax, |parser| {
            parser.parse_query()
        }) {
            Ok(tree) => Ok(ParsedQuery::Tree(tree)),
            Err(error) => match self.impossible_pair() {
                Some(fault) => Err(fault),
                None => Ok(ParsedQuery::Unknown(
                    self.placed(self.innermost_error(&*grammar).unwrap_or(error)),
                )),
            },
        }
    }

    /// The parser backtracks out of a subquery or a CASE and blames its start, so each is tried alone.
    fn innermost_error(&self, grammar: &dyn Dialect) -> Option<ParserError> {
        let (mut open, mut budget) = (vec![], 10 * limits::PARSED_TOKENS);
        for (at, token) in self.tokens.iter().enumerate() {
            let in_case = open
                .last()
                .is_some_and(|&start: &usize| self.tokens[start].is("case"));
            if token.kind == Kind::Open || token.is("case") {
                open.push(at);
            } else if token.kind == Kind::Close || in_case && token.is("end") {
                let start = open.pop()?;
                budget = budget.checked_sub(at - start)?;
                let error = if in_case {
                    whole(
                        &self.tokens[start..=at],
                        grammar,
                        self.syntax,
                        Parser::parse_expr,
                    )
                    .err()
                } else if self.tokens[start + 1].is_any("select with") {
                    whole(
                        &self.tokens[start + 1..at],
                        grammar,
                        self.syntax,
                        Parser::parse_query,
                    )
                    .err()
                } else {
                    None
                };
                if error.is_some() {
                    return error;
                }
            }
        }
        None
    }

    fn placed(&self, error: ParserError) -> Fault {
        let text = error.to_string();
        let text = text.trim_start_matches("sql parser error: ");
        let (message, column) = text
            .rsplit_once(" at Line: 1, Column: ")
            .unwrap_or((text, ""));
        let offset = column
            .parse()
            .map_or(self.sql.len(), |column: usize| column.saturating_sub(1));
        let token = self.tokens[self
            .tokens
            .partition_point(|token| token.start <= offset)
            .saturating_sub(1)];
        Fault::new(
            message
                .replace("Expected:", "expected")
                .replace("found:", "found"),
            token.span(),
        )
    }
}

fn grammar_of(syntax: &Syntax) -> Box<dyn Dialect> {
    dialect_from_str(syntax.grammar).unwrap_or_else(|| Box::new(GenericDialect))
}

/// The tree of one statement, if the parser knows it.
pub(super) fn statement(sql: &str, syntax: &Syntax) -> Option<ast::Statement> {
    let tokens = super::scan::scan(sql, syntax)
        .ok()
        .filter(|tokens| tokens.len() <= limits::PARSED_TOKENS)?;
    whole(
        &tokens,
        &*grammar_of(syntax),
        syntax,
        Parser::parse_statement,
    )
    .ok()
}

/// Parses `tokens` to their end.
fn whole<'d, T>(
    tokens: &[Token],
    grammar: &'d dyn Dialect,
    syntax: &Syntax,
    parse: impl FnOnce(&mut Parser<'d>) -> Result<T, ParserError>,
) -> Result<T, ParserError> {
    let mut theirs = Vec::with_capacity(tokens.len());
    for token in tokens {
        // Our byte offset stands in for their column.
        let place = |offset: usize| Location::new(1, offset as u64 + 1);
        let mut push = |translated| {
            theirs.push(TokenWithSpan::at(
                translated,
                place(token.start),
                place(token.end()),
            ))
        };
        match translate(token, syntax) {
            Some(translated) => push(translated),
            None => Tokenizer::new(grammar, token.text)
                .tokenize()?
                .into_iter()
                .for_each(push),
        }
    }
    let mut parser = Parser::new(grammar)
        .with_recursion_limit(4 * limits::SQL_NESTING)
        .with_tokens_with_locations(theirs);
    let tree = parse(&mut parser)?;
    match parser.peek_token_ref() {
        next if next.token == Theirs::EOF => Ok(tree),
        next => parser.expected_ref("the end of the query", next),
    }
}

/// A table is several times as fast as the library's own search.
fn keyword(word: &str) -> Keyword {
    static ALL: LazyLock<FxHashMap<&[u8], Keyword>> = LazyLock::new(|| {
        ALL_KEYWORDS
            .iter()
            .map(|name| name.as_bytes())
            .zip(ALL_KEYWORDS_INDEX.iter().copied())
            .collect()
    });
    let mut buffer = [0; 64];
    let Some(upper) = buffer.get_mut(..word.len()) else {
        return Keyword::NoKeyword;
    };
    upper.copy_from_slice(word.as_bytes());
    upper.make_ascii_uppercase();
    ALL.get(&*upper).copied().unwrap_or(Keyword::NoKeyword)
}

/// The common tokens; sqlparser's tokenizer reads the rest.
fn translate(token: &Token, syntax: &Syntax) -> Option<Theirs> {
    Some(match (token.kind, token.text) {
        (Kind::Word, word) => Theirs::Word(Word {
            value: word.into(),
            quote_style: None,
            keyword: keyword(word),
        }),
        (Kind::QuotedName, _) => Theirs::make_word(&token.name(syntax)?, Some(syntax.quote)),
        (Kind::String, text) if text.starts_with(['b', 'B', 'x', 'X']) => {
            Theirs::HexStringLiteral(text.into())
        }
        (Kind::String, text) => Theirs::SingleQuotedString(text.trim_matches('\'').into()),
        (Kind::Number, digits) => Theirs::Number(digits.into(), false),
        (Kind::Comma, _) => Theirs::Comma,
        (Kind::Dot, _) => Theirs::Period,
        (Kind::Cast, _) => Theirs::DoubleColon,
        (_, "(") => Theirs::LParen,
        (_, ")") => Theirs::RParen,
        (_, "=") => Theirs::Eq,
        (_, "*") => Theirs::Mul,
        (_, "+") => Theirs::Plus,
        (_, "-") => Theirs::Minus,
        _ => return None,
    })
}
