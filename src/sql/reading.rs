//! Making sqlparser read a query's words as the engine does.
//!
//! The parser has one list of keywords for all its grammars. So it takes `from a semi join b` for a
//! semi join where the engine sees the alias `semi`, and `interval - 1` for a literal where the
//! engine sees a column. Such words are handed to it as plain names.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use sqlparser::ast::{self, DataType, Expr, SelectItem, Visitor};
use sqlparser::dialect::Dialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token as ParserToken, Word};

use super::parse::keyword;
use super::scan::{self, Kind, Token};
use super::{CheckedQuery, Syntax};

/// Words that mean something to the parser in a query, and are plain names on some engine.
const RARE_KEYWORDS: &str = "analyze anti array asof cluster connect connect_by_root convert \
    current_catalog current_user distribute div explain fetch format full glob global ilike lambda \
    lateral localtime localtimestamp match match_condition match_recognize member minus notnull open \
    operator output overlaps pivot prewhere qualify regexp returning rlike safe_cast sample semi \
    session_user settings sort start struct tablesample top try_cast try_convert unpivot user view xor";

static RARE: LazyLock<FxHashSet<Keyword>> =
    LazyLock::new(|| RARE_KEYWORDS.split(' ').map(keyword).collect());

/// What can follow the quoted number of an interval.
const UNITS: &str = "year month day hour minute second";

/// The character sets whose name can stand before a string.
/// <https://dev.mysql.com/doc/refman/8.4/en/charset-introducer.html>
const INTRODUCERS: &str = "_ascii _binary _latin1 _utf8 _utf8mb3 _utf8mb4";

/// How the engine reads a word that the parser would read in another way.
pub(super) enum Reading {
    Name,
    /// As it would read these keywords.
    Keywords(&'static [&'static str]),
}

/// `None` if the parser reads the word at `at`, which it knows as `known`, as the engine does.
pub(super) fn reading_of(
    tokens: &[Token],
    at: usize,
    known: Keyword,
    syntax: &Syntax,
    dialect: &dyn Dialect,
) -> Option<Reading> {
    let previous = at.checked_sub(1).map(|before| &tokens[before]);
    let following = &tokens[at + 1..];
    let is_dot = |token: &Token| token.kind == Kind::Dot;
    if previous.is_some_and(is_dot) || following.first().is_some_and(is_dot) {
        return Some(Reading::Name);
    }

    let word = &tokens[at];
    let is_own = || word.is_any(syntax.shapes.keywords);
    if known == Keyword::NoKeyword {
        let is_alias = || previous.is_some_and(|it| it.is("as"));
        if word.is("isnull") && is_own() && !is_alias() {
            return Some(Reading::Keywords(&["is", "null"]));
        }
        let is_positional = word.is("positional") && scan::is_word_at(following, 0, "join");
        return (is_positional && is_own()).then_some(Reading::Keywords(&["cross"]));
    }

    let is_type = || previous.is_some_and(|it| it.kind == Kind::Cast || it.is("as"));
    if known == Keyword::INTERVAL && is_type() {
        return None;
    }
    if RARE.contains(&known) && !is_own() || is_name_before(following, known, syntax) {
        return Some(Reading::Name);
    }
    if is_before_alias(word, following, syntax) && !is_type() && names_a_type(word, known, dialect)
    {
        return Some(Reading::Name);
    }

    match known {
        Keyword::NOTNULL if !previous.is_some_and(|it| it.is("as")) => {
            Some(Reading::Keywords(&["is", "not", "null"]))
        }
        // It has the columns of a plain join, and some of its rows.
        Keyword::ASOF if scan::is_word_at(following, 0, "join inner left right full semi anti") => {
            Some(Reading::Keywords(&[]))
        }
        _ => None,
    }
}

/// Whether the tokens after a keyword show that it is a name here.
fn is_name_before(following: &[Token], known: Keyword, syntax: &Syntax) -> bool {
    use Keyword::{
        AND, COLLATE, EXISTS, FORMAT, GLOB, ILIKE, IN, INTERVAL, LIKE, MATCH, OPERATOR, OR,
        OVERLAPS, PARTITION, REGEXP, RLIKE, SIMILAR, STRUCT, TRIM,
    };

    let next = following.first().map_or("", |token| token.text);
    match known {
        INTERVAL => !syntax.shapes.reserves_interval && !continues_interval(following, syntax),
        TRIM | STRUCT => next != "(",
        FORMAT => !scan::is_word_at(following, 0, "json"),
        SIMILAR => !scan::is_word_at(following, 0, "to"),
        PARTITION => next != "(" && !scan::is_word_at(following, 0, "by"),
        EXISTS => next != "(" && !scan::is_word_at(following, 0, "path"),
        // An operator with nothing to its right is an alias.
        AND | OR | LIKE | ILIKE | REGEXP | RLIKE | GLOB | MATCH | COLLATE | IN | OPERATOR
        | OVERLAPS => next.eq_ignore_ascii_case("from"),
        _ => false,
    }
}

/// Whether the word INTERVAL is a literal's start or a type with more to it.
fn continues_interval(following: &[Token], syntax: &Syntax) -> bool {
    if syntax.shapes.literal_types == Some("") {
        return false;
    }
    match following {
        [next, ..] if matches!(next.kind, Kind::String | Kind::Number) => true,
        [next, ..] if next.text == "(" || next.is_any(UNITS) => true,
        [sign, number, unit, ..] => {
            matches!(sign.text, "+" | "-") && number.kind == Kind::String && unit.is_any(UNITS)
        }
        _ => false,
    }
}

/// Whether an alias in quotes may follow. After a type's name, the parser takes it for a literal.
fn is_before_alias(word: &Token, following: &[Token], syntax: &Syntax) -> bool {
    match following.first().map(|next| next.kind) {
        Some(Kind::QuotedName) => true,
        Some(Kind::String) => syntax
            .shapes
            .literal_types
            .is_some_and(|types| !word.is_any(types)),
        _ => false,
    }
}

fn names_a_type(word: &Token, known: Keyword, dialect: &dyn Dialect) -> bool {
    use Keyword::{AND, AS, BY, ELSE, FROM, JOIN, ON, OR, SELECT, THEN, WHEN, WHERE};

    // Asking the parser is slow, and these are most of the words that stand before quotes.
    if matches!(
        known,
        AND | AS | BY | ELSE | FROM | JOIN | ON | OR | SELECT | THEN | WHEN | WHERE
    ) {
        return false;
    }
    let token = ParserToken::Word(Word {
        value: word.text.into(),
        quote_style: None,
        keyword: known,
    });
    let parsed = Parser::new(dialect)
        .with_tokens(vec![token])
        .parse_data_type();
    parsed.is_ok_and(|it| !matches!(it, DataType::Custom(..)))
}

impl CheckedQuery<'_> {
    /// Whether the engine may read the query in another way than `tree` says.
    pub(super) fn may_be_misread(&self, tree: &ast::Query) -> bool {
        if self.has_executable_comment() || self.has_unicode_escapes() || self.has_sized_interval()
        {
            return true;
        }

        // The tokens are much quicker to search than the tree.
        let is_suspect = |pair: &[Token]| match pair[1].kind {
            Kind::Operator => pair[1].text == ":",
            Kind::String => {
                pair[0].is_name() && !pair[0].is_any("when then else like and interval date")
            }
            _ => false,
        };
        self.tokens.windows(2).any(is_suspect)
            && super::walk(tree, &mut Misreadings(self.syntax)).is_break()
    }

    /// The parser would take the `U&` of `U&"a"` for a column and an operator.
    fn has_unicode_escapes(&self) -> bool {
        self.tokens.windows(3).any(|three| {
            three[1].text == "&"
                && three[0].is("u")
                && three[2].start == three[0].start + 2
                && matches!(three[2].kind, Kind::String | Kind::QuotedName)
        })
    }

    /// The parser drops the precision of `interval(3) '1 second'`.
    fn has_sized_interval(&self) -> bool {
        self.tokens.windows(5).any(|five| {
            five[4].kind == Kind::String
                && five[3].kind == Kind::Close
                && five[1].kind == Kind::Open
                && five[0].is("interval")
        })
    }

    /// Some engines run what a `/*! */` comment holds, and the tree lacks it.
    /// <https://dev.mysql.com/doc/refman/8.4/en/comments.html>
    fn has_executable_comment(&self) -> bool {
        if !self.syntax.executable_comments {
            return false;
        }

        // Comments are in the gaps between the tokens.
        let is_executable = |gap: &str| gap.contains("/*!") || gap.contains("/*M!");
        let mut gap_start = 0;
        for token in &self.tokens {
            if is_executable(&self.sql[gap_start..token.start]) {
                return true;
            }
            gap_start = token.end();
        }
        is_executable(&self.sql[gap_start..])
    }
}

/// Stops at a part of the tree that the engine has no syntax for.
struct Misreadings<'a>(&'a Syntax);

impl Visitor for Misreadings<'_> {
    type Break = ();

    fn pre_visit_select(&mut self, select: &ast::Select) -> ControlFlow<()> {
        // `mood 'sad'` is a literal of the type `mood`.
        let has_string_alias = |item: &SelectItem| match item {
            SelectItem::ExprWithAlias { alias, .. } => alias.quote_style == Some('\''),
            _ => false,
        };
        if self.0.shapes.literal_types.is_none() && select.projection.iter().any(has_string_alias) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        match expr {
            // In `total: price`, the first name is an alias.
            Expr::JsonAccess { .. } => ControlFlow::Break(()),
            Expr::Prefixed { prefix, .. } if !scan::is_listed(&prefix.value, INTRODUCERS) => {
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        }
    }
}
