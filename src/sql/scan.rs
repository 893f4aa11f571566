//! Tokens, and the ways to find one's place in a list of them.

use std::iter::Enumerate;
use std::ops::Range;
use std::slice;

pub use super::scanner::Scanner;
use super::{Fault, Syntax};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A keyword or a bare name.
    Word,
    QuotedName,
    String,
    Number,
    /// `(`, `[` or `{`
    Open,
    /// `)`, `]` or `}`
    Close,
    Comma,
    Dot,
    Semicolon,
    /// `::`
    Cast,
    /// Any other punctuation.
    Operator,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    /// As written, with its quotes.
    pub text: &'a str,
    /// The offset of its first byte.
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// Whether this is `word`, without quotes and in any letter case.
    pub fn is(&self, word: &str) -> bool {
        self.kind == Kind::Word && self.text.eq_ignore_ascii_case(word)
    }

    /// Whether this is one of `words`, which spaces separate.
    pub fn is_any(&self, words: &str) -> bool {
        self.kind == Kind::Word && is_listed(self.text, words)
    }

    /// Whether this could be the name of something.
    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::QuotedName)
    }

    /// The stored form of the name that this token is, if it is one.
    pub fn name(&self, syntax: &Syntax) -> Option<String> {
        match self.kind {
            Kind::Word => Some(syntax.stored_bare(self.text)),
            Kind::QuotedName => {
                let (inner, quote) = self.text[1..].split_at(self.text.len() - 2);
                if !inner.contains(quote) {
                    return Some(inner.to_owned());
                }
                Some(inner.replace(&quote.repeat(2), quote))
            }
            _ => None,
        }
    }
}

/// Whether `word`, in any letter case, is one of `words`, which spaces separate.
pub fn is_listed(word: &str, words: &str) -> bool {
    let words = words.as_bytes();
    let Some(first) = word.bytes().next() else {
        return words.split(|&byte| byte == b' ').any(<[u8]>::is_empty);
    };

    // Going from one first letter to the next is several times as fast as splitting the list.
    let is_at = |start: usize| {
        let end = start + word.len();
        (start == 0 || words[start - 1] == b' ')
            && (end == words.len() || words.get(end) == Some(&b' '))
            && words[start..end].eq_ignore_ascii_case(word.as_bytes())
    };
    let lower = first.to_ascii_lowercase();
    let upper = first.to_ascii_uppercase();
    memchr::memchr2_iter(lower, upper, words).any(is_at) && !word.contains(' ')
}

/// The tokens of `sql`, without its spaces and comments.
///
/// Scripts are run by command-line clients, so this refuses what a client would not pass on to
/// the engine as it stands.
/// <https://www.postgresql.org/docs/current/app-psql.html#APP-PSQL-META-COMMANDS>
pub fn scan<'a>(sql: &'a str, syntax: &Syntax) -> Result<Vec<Token<'a>>, Fault> {
    if let Some(at) = memchr::memchr(0, sql.as_bytes()) {
        return Err(Fault::new("SQL cannot hold a NUL character", at..at + 1));
    }

    let mut tokens = Vec::with_capacity(sql.len() / 4);
    for token in Scanner::new(sql, syntax) {
        let token = token?;
        if token.text == "\\" {
            let message = "a backslash outside a string would start a client command";
            return Err(Fault::new(message, token.span()));
        }
        tokens.push(token);
    }
    Ok(tokens)
}

/// Whether there is a token at the index `at`, and it is one of `words`.
pub fn is_word_at(tokens: &[Token], at: usize, words: &str) -> bool {
    tokens.get(at).is_some_and(|token| token.is_any(words))
}

/// The stored parts of the dotted name that starts at the index `start`. It is empty if none does.
pub fn name_at(tokens: &[Token], start: usize, syntax: &Syntax) -> Vec<String> {
    let mut parts = vec![];
    for pair in tokens.get(start..).unwrap_or_default().chunks(2) {
        let Some(part) = pair[0].name(syntax) else {
            break;
        };
        parts.push(part);
        if pair.get(1).is_none_or(|next| next.kind != Kind::Dot) {
            break;
        }
    }
    parts
}

/// Each name among the tokens, with the index at which it starts. A keyword counts as a name.
pub fn names(tokens: &[Token], syntax: &Syntax) -> Vec<(usize, Vec<String>)> {
    let mut names = vec![];
    for (at, token) in tokens.iter().enumerate() {
        let follows_dot = at > 0 && tokens[at - 1].kind == Kind::Dot;
        if token.is_name() && !follows_dot {
            names.push((at, name_at(tokens, at, syntax)));
        }
    }
    names
}

/// How many tokens at the start of the list are among `words`.
pub fn count_leading(tokens: &[Token], words: &str) -> usize {
    tokens
        .iter()
        .take_while(|token| token.is_any(words))
        .count()
}

/// Whether a dot stands before the token at the index `at`.
pub fn follows_dot(tokens: &[Token], at: usize) -> bool {
    at > 0 && tokens[at - 1].kind == Kind::Dot
}

/// Whether an opening bracket follows the token at the index `at`, as it does a function's name.
pub fn is_called(tokens: &[Token], at: usize) -> bool {
    tokens.get(at + 1).is_some_and(|next| next.text == "(")
}

/// Whether the token at the index `at` is a name even if it spells a keyword, as it is after a dot or AS.
pub fn is_used_as_name(tokens: &[Token], at: usize) -> bool {
    follows_dot(tokens, at) || at > 0 && tokens[at - 1].is("as")
}

/// The index of the first of `words` that is outside brackets and is not used as a name.
pub fn find_keyword(tokens: &[Token], words: &str) -> Option<usize> {
    for (at, token) in outermost(tokens) {
        if token.is_any(words) && !is_used_as_name(tokens, at) {
            return Some(at);
        }
    }
    None
}

/// The index of the bracket that closes the one at `open`, or else the last index.
pub fn closing(tokens: &[Token], open: usize) -> usize {
    let inside = open + 1;
    match outermost(&tokens[inside..]).find(|(_, token)| token.kind == Kind::Close) {
        Some((at, _)) => inside + at,
        None => tokens.len() - 1,
    }
}

/// The tokens that no bracket encloses, with their indexes. A bracketed group shows as its
/// opening bracket alone.
pub fn outermost<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = (usize, &'t Token<'a>)> {
    Outermost {
        tokens: tokens.iter().enumerate(),
        depth: 0,
    }
}

struct Outermost<'t, 'a> {
    tokens: Enumerate<slice::Iter<'t, Token<'a>>>,
    /// How many brackets are open.
    depth: usize,
}

impl<'t, 'a> Iterator for Outermost<'t, 'a> {
    type Item = (usize, &'t Token<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        for (at, token) in &mut self.tokens {
            let is_outside = self.depth == 0;
            match token.kind {
                Kind::Open => self.depth += 1,
                Kind::Close => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if is_outside {
                return Some((at, token));
            }
        }
        None
    }
}

/// Splits at each `separator` outside brackets, leaving out empty pieces.
pub fn split<'t, 'a>(tokens: &'t [Token<'a>], separator: Kind) -> Vec<&'t [Token<'a>]> {
    let mut pieces = vec![];
    let mut start = 0;
    for (at, token) in outermost(tokens) {
        if token.kind == separator {
            pieces.push(&tokens[start..at]);
            start = at + 1;
        }
    }
    pieces.push(&tokens[start..]);

    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// The text from the first token to the last, with the comments between them.
pub fn text_of<'a>(sql: &'a str, tokens: &[Token]) -> &'a str {
    match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => &sql[first.start..last.end()],
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::{postgres, syntax_of};

    #[test]
    fn a_name_loses_its_quotes_and_a_bare_one_folds() {
        let tokens = scan(r#"Total "Net ""Sum""" 'text'"#, postgres()).unwrap();
        assert_eq!(tokens[0].name(postgres()).unwrap(), "total");
        assert_eq!(tokens[1].name(postgres()).unwrap(), r#"Net "Sum""#);
        assert_eq!(tokens[2].name(postgres()), None);

        let sqlite = syntax_of("sqlite");
        let tokens = scan("[a b]", sqlite).unwrap();
        assert_eq!(tokens[0].name(sqlite).unwrap(), "a b");
    }

    #[test]
    fn only_a_whole_word_is_listed() {
        for word in ["select", "FROM", "for"] {
            assert!(is_listed(word, "select from For"), "{word}");
        }
        for word in ["", " ", "elect", "fro", "form", "select from"] {
            assert!(!is_listed(word, "select from For"), "{word}");
        }
    }

    #[test]
    fn a_quoted_word_is_no_keyword() {
        let tokens = scan(r#"FROM "from""#, postgres()).unwrap();
        assert!(tokens[0].is_any("select from"));
        assert!(!tokens[1].is_any("select from"));
    }

    #[test]
    fn what_a_client_would_misread_is_refused() {
        assert_eq!(scan("select 1 \\g", postgres()).unwrap_err().span, 9..10);
        assert_eq!(scan("select '\0'", postgres()).unwrap_err().span, 8..9);
        assert!(scan("select '\\g'", postgres()).is_ok());
    }

    #[test]
    fn brackets_hide_their_separators() {
        let sql = "a, f(b, c[1, 2]),, d";
        let tokens = scan(sql, postgres()).unwrap();
        let pieces: Vec<&str> = split(&tokens, Kind::Comma)
            .into_iter()
            .map(|piece| text_of(sql, piece))
            .collect();
        assert_eq!(pieces, ["a", "f(b, c[1, 2])", "d"]);
    }

    #[test]
    fn a_bracket_that_is_never_closed_runs_to_the_end() {
        let tokens = scan("(a (b) c) (d e", postgres()).unwrap();
        assert_eq!(closing(&tokens, 0), 6);
        assert_eq!(closing(&tokens, 2), 4);
        assert_eq!(closing(&tokens, 7), tokens.len() - 1);
    }
}
