//! Handing our tokens to sqlparser, and placing its complaints in the user's text.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use sqlparser::ast;
use sqlparser::dialect::{Dialect, GenericDialect, dialect_from_str};
use sqlparser::keywords::{ALL_KEYWORDS, ALL_KEYWORDS_INDEX, Keyword};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token as ParserToken, TokenWithSpan, Tokenizer, Word};

use super::reading::{Reading, reading_of};
use super::scan::{self, Kind, Token};
use super::{CheckedQuery, Fault, PLACEHOLDER, Syntax};
use crate::limits;

/// The parser goes several calls deeper for each level of brackets.
const RECURSION_LIMIT: usize = 4 * limits::SQL_NESTING;

/// Where a CASE fails, the parser tries the word as a name and reads on, once for each CASE around it.
/// So the parts of a query whose CASEs nest deeper than this are tried alone first.
const SHALLOW_CASES: usize = 32;

/// The line on which the parser is told that all tokens stand. On line 0 it leaves the place out of its errors.
const LINE_WITHOUT_PLACES: u64 = 0;
const LINE_WITH_PLACES: u64 = 1;

/// What the parser made of a query.
pub enum ParsedQuery {
    Tree(Box<ast::Query>),
    /// Syntax that the parser does not know. The engine may well know it.
    Unknown(Fault),
    /// The parser took it, but the engine may read it in another way.
    Misread,
}

impl ParsedQuery {
    pub fn tree(&self) -> Option<&ast::Query> {
        match self {
            Self::Tree(query) => Some(query),
            Self::Unknown(_) | Self::Misread => None,
        }
    }
}

impl CheckedQuery<'_> {
    /// Fails only where the query is certainly wrong.
    pub fn parse(&self) -> Result<ParsedQuery, Fault> {
        if self.tokens.len() > limits::PARSED_TOKENS {
            let message = format!("it has more than {} tokens", limits::PARSED_TOKENS);
            let fault = Fault::new(message, self.tokens[0].span());
            return Ok(ParsedQuery::Unknown(fault));
        }

        let grammar = Grammar::of(self.syntax);
        let error = match self.tree(&grammar) {
            Ok(tree) if self.may_be_misread(&tree) => return Ok(ParsedQuery::Misread),
            Ok(tree) => {
                let unknown = self.apply_join().map(ParsedQuery::Unknown);
                return Ok(unknown.unwrap_or(ParsedQuery::Tree(tree)));
            }
            Err(error) => error,
        };

        self.check_neighbours()?;
        let error = self.innermost_error(&grammar).unwrap_or(error);
        Ok(ParsedQuery::Unknown(self.to_fault(&error)))
    }

    /// The parser takes SQL Server's `outer apply` in every grammar, though no engine here has it.
    fn apply_join(&self) -> Option<Fault> {
        let is_it = |three: &&[Token]| {
            three[2].is("apply") && three[1].is_any("cross outer") && three[0].kind != Kind::Dot
        };
        let found = self.tokens.windows(3).find(is_it)?;
        let message = "`apply` is no kind of join on this engine";
        Some(Fault::new(message, found[2].span()))
    }

    fn tree(&self, grammar: &Grammar) -> Result<Box<ast::Query>, ParserError> {
        let parsed = self.tree_by(grammar);
        let is_used =
            |word| scan::is_listed(word, self.syntax.shapes.keywords) && self.has_word(word);
        if parsed.is_ok() || !["rename", "ignore", "respect"].into_iter().any(is_used) {
            return parsed;
        }

        // Only the generic grammar knows a star's RENAME, and IGNORE NULLS in a call's brackets.
        let generic = Grammar {
            dialect: Box::new(GenericDialect),
            ..*grammar
        };
        self.tree_by(&generic).or(parsed)
    }

    fn tree_by(&self, grammar: &Grammar) -> Result<Box<ast::Query>, ParserError> {
        let depth = self.depth_of_cases();
        if depth > RECURSION_LIMIT {
            return Err(ParserError::RecursionLimitExceeded);
        }
        if depth > SHALLOW_CASES
            && let Some(error) = self.innermost_error(grammar)
        {
            return Err(error);
        }
        grammar.parse(&self.tokens, Parser::parse_query)
    }

    fn depth_of_cases(&self) -> usize {
        let mut deepest = 0;
        let mut depth: usize = 0;
        for (at, token) in self.tokens.iter().enumerate() {
            if opens_case(&self.tokens, at) {
                depth += 1;
            } else if token.is("end") {
                depth = depth.saturating_sub(1);
            }
            deepest = deepest.max(depth);
        }
        deepest
    }

    /// The error of the first subquery or CASE that does not parse on its own.
    ///
    /// When a nested part fails, the parser backs out and blames the start of the outer one, which
    /// may be many lines above the cause. So each part is tried alone, the innermost first.
    /// A part that parses is replaced by a trivial one, so that no token is parsed again for each level around it.
    fn innermost_error(&self, grammar: &Grammar) -> Option<ParserError> {
        let mut kept: Vec<Token> = vec![];
        let mut open: Vec<usize> = vec![];

        for (at, &token) in self.tokens.iter().enumerate() {
            kept.push(token);
            let last = kept.len() - 1;
            if token.kind == Kind::Open || opens_case(&self.tokens, at) {
                open.push(last);
                continue;
            }

            let in_case = open.last().is_some_and(|&start| kept[start].is("case"));
            let closes = token.kind == Kind::Close || in_case && token.is("end");
            if !closes {
                continue;
            }
            let start = open.pop()?;

            let (error, replacement) = if in_case {
                let parsed = grammar.parse(&kept[start..], Parser::parse_expr);
                (parsed.err(), "when true then true")
            } else if kept[start + 1].is_any("select with") {
                let parsed = grammar.parse(&kept[start + 1..last], Parser::parse_query);
                (parsed.err(), "select true")
            } else {
                continue;
            };
            if error.is_some() {
                return error;
            }

            let place = kept[start + 1];
            let words = replacement.split(' ').map(|text| Token {
                kind: Kind::Word,
                text,
                ..place
            });
            kept.splice(start + 1..last, words);
        }
        None
    }

    /// The parser's error has its place only in its text, as the column that [`location`] gave.
    fn to_fault(&self, error: &ParserError) -> Fault {
        let text = error.to_string();
        let text = text.trim_start_matches("sql parser error: ");
        let (message, column) = text
            .rsplit_once(" at Line: 1, Column: ")
            .unwrap_or((text, ""));

        // An error with no place is about the end of the query.
        let offset = match column.parse::<usize>() {
            Ok(column) => column.saturating_sub(1),
            Err(_) => self.sql.len(),
        };
        let tokens_up_to_offset = self.tokens.partition_point(|token| token.start <= offset);
        let blamed = self.tokens[tokens_up_to_offset.saturating_sub(1)];

        let message = message
            .replace("Expected:", "expected")
            .replace("found:", "found");
        Fault::new(message, blamed.span())
    }
}

fn opens_case(tokens: &[Token], at: usize) -> bool {
    tokens[at].is("case") && !scan::is_used_as_name(tokens, at)
}

/// The tree of one statement, if the parser knows it.
pub(super) fn statement(sql: &str, syntax: &Syntax) -> Option<ast::Statement> {
    let tokens = scan::scan(sql, syntax).ok()?;
    if tokens.len() > limits::PARSED_TOKENS {
        return None;
    }
    let grammar = Grammar {
        reads_query: false,
        ..Grammar::of(syntax)
    };
    grammar.parse(&tokens, Parser::parse_statement).ok()
}

/// sqlparser, set up for one engine.
struct Grammar<'a> {
    dialect: Box<dyn Dialect>,
    syntax: &'a Syntax,
    /// Other statements have keywords that a query lacks, such as VIEW.
    reads_query: bool,
}

impl<'a> Grammar<'a> {
    fn of(syntax: &'a Syntax) -> Self {
        let dialect = dialect_from_str(syntax.grammar).unwrap_or_else(|| Box::new(GenericDialect));
        Self {
            dialect,
            syntax,
            reads_query: true,
        }
    }

    /// Applies one of the parser's rules, which has to use up all the tokens.
    ///
    /// The parser words an error for each alternative that it tries and gives up, several for every
    /// name. Writing their places takes a sixth of its time, so only a failure is parsed with them.
    fn parse<'g, T>(
        &'g self,
        tokens: &[Token],
        rule: impl Fn(&mut Parser<'g>) -> Result<T, ParserError>,
    ) -> Result<T, ParserError> {
        self.parse_on(LINE_WITHOUT_PLACES, tokens, &rule)
            .or_else(|_| self.parse_on(LINE_WITH_PLACES, tokens, &rule))
    }

    fn parse_on<'g, T>(
        &'g self,
        line: u64,
        tokens: &[Token],
        rule: impl Fn(&mut Parser<'g>) -> Result<T, ParserError>,
    ) -> Result<T, ParserError> {
        let mut parser = Parser::new(&*self.dialect)
            .with_recursion_limit(RECURSION_LIMIT)
            .with_tokens_with_locations(self.translate(tokens, line)?);
        let tree = rule(&mut parser)?;

        let next = parser.peek_token_ref();
        if next.token != ParserToken::EOF {
            return parser.expected_ref("the end of the query", next);
        }
        Ok(tree)
    }

    fn translate(&self, tokens: &[Token], line: u64) -> Result<Vec<TokenWithSpan>, ParserError> {
        let mut translated = Vec::with_capacity(tokens.len());
        for (at, token) in tokens.iter().enumerate() {
            let start = location(line, token.start);
            let end = location(line, token.end());

            if let Some(mut common) = translate_common(token, self.syntax) {
                if let Some(keywords) = self.correct(&mut common, tokens, at) {
                    let words = keywords.iter().map(|it| ParserToken::make_keyword(it));
                    translated.extend(words.map(|word| TokenWithSpan::at(word, start, end)));
                } else {
                    translated.push(TokenWithSpan::at(common, start, end));
                }
                continue;
            }

            // The tokenizer sees only this token, so its own error would have the wrong place.
            let Ok(pieces) = Tokenizer::new(&*self.dialect, token.text).tokenize() else {
                let message = format!("did not expect {}{start}", token.text);
                return Err(ParserError::ParserError(message));
            };
            for piece in pieces {
                translated.push(TokenWithSpan::at(piece, start, end));
            }
        }
        Ok(translated)
    }

    /// Makes the token at `at` a name if the engine takes it for one. Returns any keywords that
    /// must stand in its place.
    fn correct(
        &self,
        token: &mut ParserToken,
        tokens: &[Token],
        at: usize,
    ) -> Option<&'static [&'static str]> {
        if !self.reads_query {
            return None;
        }
        let previous = tokens[..at].last();
        let follows_as = || previous.is_some_and(|it| it.is("as"));
        let follows_cast = || previous.is_some_and(|it| it.kind == Kind::Cast);

        match token {
            ParserToken::Word(word) if word.quote_style.is_none() => {
                match reading_of(tokens, at, word.keyword, self.syntax, &*self.dialect)? {
                    Reading::Name => word.keyword = Keyword::NoKeyword,
                    Reading::Keywords(keywords) => return Some(keywords),
                }
            }
            // Where no value can stand, a placeholder is a type or a name.
            ParserToken::Number(text, _)
                if text.starts_with(PLACEHOLDER.0) && (follows_as() || follows_cast()) =>
            {
                *token = ParserToken::make_word(text, None);
            }
            ParserToken::SingleQuotedString(text)
                if self.syntax.shapes.string_names
                    && follows_as()
                    && !text.contains(['\'', '"', '\\']) =>
            {
                *token = ParserToken::make_word(text, Some(self.syntax.quote));
            }
            _ => {}
        }
        None
    }
}

/// The parser takes the whole query for one line, so that its columns are our byte offsets.
fn location(line: u64, offset: usize) -> Location {
    Location::new(line, offset as u64 + 1)
}

/// Translates all tokens but the rarer operators, which are left to sqlparser's tokenizer.
///
/// Nothing reads a string's value from the tree, so its escapes are not resolved.
fn translate_common(token: &Token, syntax: &Syntax) -> Option<ParserToken> {
    let translated = match (token.kind, token.text) {
        (Kind::Word, word) => ParserToken::Word(Word {
            value: word.into(),
            quote_style: None,
            keyword: keyword(word),
        }),
        (Kind::QuotedName, _) => ParserToken::make_word(&token.name(syntax)?, Some(syntax.quote)),

        (Kind::String, text) if text.starts_with(['b', 'B', 'x', 'X']) => {
            ParserToken::HexStringLiteral(text.into())
        }
        (Kind::String, text) => ParserToken::SingleQuotedString(string_text(text)),
        (Kind::Number, digits) => ParserToken::Number(digits.into(), false),

        (Kind::Comma, _) => ParserToken::Comma,
        (Kind::Dot, _) => ParserToken::Period,
        (Kind::Cast, _) => ParserToken::DoubleColon,
        (_, "(") => ParserToken::LParen,
        (_, ")") => ParserToken::RParen,
        (_, "=") => ParserToken::Eq,
        (_, "*") => ParserToken::Mul,
        (_, "+") => ParserToken::Plus,
        (_, "-") => ParserToken::Minus,
        _ => return None,
    };
    Some(translated)
}

/// The text that the tree keeps for a string. Two strings must get the same text only if they have
/// the same value, but `$$a''b$$` and `'a''b'` differ. So a string in other quotes keeps those, and is
/// marked with a leading `'`, which the inside of a plain string never starts with alone.
fn string_text(written: &str) -> String {
    let text = without_quotes(written);
    if written.starts_with('$') || written.starts_with('"') && text.contains(['\'', '"']) {
        return format!("'{written}");
    }
    text.to_owned()
}

/// A string with a prefix, such as `E'a'`, keeps its first quote.
fn without_quotes(text: &str) -> &str {
    let text = text.strip_prefix(['\'', '"']).unwrap_or(text);
    text.strip_suffix(['\'', '"']).unwrap_or(text)
}

/// sqlparser's keywords, in upper case. A hash table is several times as fast as its own search.
static KEYWORDS: LazyLock<FxHashMap<&[u8], Keyword>> = LazyLock::new(|| {
    let names = ALL_KEYWORDS.iter().map(|name| name.as_bytes());
    names.zip(ALL_KEYWORDS_INDEX.iter().copied()).collect()
});

pub(super) fn keyword(word: &str) -> Keyword {
    // No keyword is longer than this buffer, which saves an allocation for every word.
    let mut buffer = [0; 64];
    let Some(upper) = buffer.get_mut(..word.len()) else {
        return Keyword::NoKeyword;
    };

    upper.copy_from_slice(word.as_bytes());
    upper.make_ascii_uppercase();
    KEYWORDS.get(&*upper).copied().unwrap_or(Keyword::NoKeyword)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::{parsed, postgres};

    fn complaint(sql: &str) -> Fault {
        match parsed(sql, postgres()) {
            ParsedQuery::Tree(_) | ParsedQuery::Misread => panic!("{sql} has a tree"),
            ParsedQuery::Unknown(fault) => fault,
        }
    }

    #[test]
    fn a_complaint_points_at_the_innermost_cause() {
        for sql in [
            "select 'é' as a\nfrom t x oops",
            "with a as (select (select 1 from t x oops)) select 1",
        ] {
            assert_eq!(&sql[complaint(sql).span], "oops", "{sql}");
        }
    }

    #[test]
    fn a_join_that_only_the_parser_has_is_the_complaint() {
        for join in ["cross apply", "OUTER APPLY"] {
            let sql = format!("select b.x from a {join} (select a.x) as b");
            assert!(sql[complaint(&sql).span].eq_ignore_ascii_case("apply"));
        }
        assert!(
            parsed("select t.cross apply from t", postgres())
                .tree()
                .is_some()
        );
    }

    #[test]
    fn a_cause_outside_thousands_of_nested_cases_is_found() {
        let cases = "case when a then ".repeat(3000) + "1" + &" end".repeat(3000);
        let sql = format!("select {cases}, (select 1 from t x oops)");
        assert_eq!(&sql[complaint(&sql).span], "oops");
    }

    #[test]
    fn a_complaint_drops_the_parsers_own_line_and_column() {
        let fault = complaint("select a from t x oops");
        assert_eq!(fault.message, "expected the end of the query, found oops");
    }

    #[test]
    fn every_keyword_is_found_in_any_letter_case() {
        for (name, expected) in ALL_KEYWORDS.iter().zip(ALL_KEYWORDS_INDEX) {
            assert_eq!(keyword(&name.to_lowercase()), *expected);
        }
        assert_eq!(keyword(&"a".repeat(100)), Keyword::NoKeyword);
    }
}
