//! Where quotes, comments and words end.
//!
//! sqlparser's tokenizer misreads some valid SQL, and a misread quote would let text escape from
//! the statement that we put around it. So this scanner decides, and the parser gets its tokens.
//! It works on bytes, because every character that matters to it is ASCII. [`super::Syntax`]
//! lists the manuals that the rules come from.

use super::scan::{Kind, Token};
use super::{Fault, PLACEHOLDER, Syntax};

const VERTICAL_TAB: u8 = 0x0b;

/// A run of these is one operator.
/// <https://www.postgresql.org/docs/current/sql-syntax-lexical.html#SQL-SYNTAX-OPERATORS>
const OPERATOR_BYTES: &[u8] = b"+-*/<>=~!@#%^&|?";

const UNCLOSED_QUOTE: &str = "this quote is never closed";

/// What a backslash means between quotes.
#[derive(Clone, Copy, PartialEq)]
enum Backslash {
    Plain,
    Escapes,
}

/// Yields the tokens of a text one by one. It stops after the first fault.
pub struct Scanner<'a, 's> {
    sql: &'a str,
    syntax: &'s Syntax,
    /// The offset of the next byte to read.
    at: usize,
}

impl<'a> Iterator for Scanner<'a, '_> {
    type Item = Result<Token<'a>, Fault>;

    // This and the three steps that every token takes are inlined into the loop of `scan`.
    // Without that, scanning is a fifth slower.
    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let token = self.next_token();
        if token.is_err() {
            self.at = self.sql.len();
        }
        token.transpose()
    }
}

impl<'a, 's> Scanner<'a, 's> {
    pub fn new(sql: &'a str, syntax: &'s Syntax) -> Self {
        Self { sql, syntax, at: 0 }
    }

    #[inline]
    fn next_token(&mut self) -> Result<Option<Token<'a>>, Fault> {
        self.skip_spaces_and_comments()?;
        if self.is_at_end() {
            return Ok(None);
        }

        let start = self.at;
        let kind = self.read_token()?;
        let text = &self.sql[start..self.at];
        Ok(Some(Token { kind, text, start }))
    }

    /// Moves past one token, and says what kind it was.
    #[inline]
    fn read_token(&mut self) -> Result<Kind, Fault> {
        let syntax = self.syntax;
        match self.peek(0) {
            b'\'' => self.read_string(b'\'', self.backslash_in_strings()),
            b'"' if syntax.double_quoted_strings => {
                self.read_string(b'"', self.backslash_in_strings())
            }
            b'"' => self.read_quoted_name(b'"'),
            b'`' if syntax.backtick_names => self.read_quoted_name(b'`'),
            b'[' if syntax.bracket_names => self.read_quoted_name(b']'),
            b'$' => self.read_dollar(),
            b'0'..=b'9' => Ok(self.read_number()),
            // `.5` is a number, but the dot in `t.5` belongs to the name.
            b'.' if self.peek(1).is_ascii_digit() && !self.follows_word() => Ok(self.read_number()),
            byte if is_word_byte(byte) => self.read_word(),
            _ => Ok(self.read_punctuation()),
        }
    }

    fn read_punctuation(&mut self) -> Kind {
        let (kind, length) = match self.peek(0) {
            b'(' | b'[' | b'{' => (Kind::Open, 1),
            b')' | b']' | b'}' => (Kind::Close, 1),
            b',' => (Kind::Comma, 1),
            b'.' => (Kind::Dot, 1),
            b';' => (Kind::Semicolon, 1),
            b':' if self.peek(1) == b':' => (Kind::Cast, 2),
            b':' if self.peek(1) == b'=' => (Kind::Operator, 2),
            b':' | b'\\' => (Kind::Operator, 1),
            _ => return self.read_operator(),
        };
        self.at += length;
        kind
    }

    /// A comment ends an operator, although it opens with the same characters.
    fn read_operator(&mut self) -> Kind {
        self.at += 1;
        while OPERATOR_BYTES.contains(&self.peek(0))
            && !self.is_at_line_comment()
            && !self.is_at_block_comment()
        {
            self.at += 1;
        }
        Kind::Operator
    }

    /// Reads a word, or a string that has a letter as its prefix.
    fn read_word(&mut self) -> Result<Kind, Fault> {
        let start = self.at;
        self.skip_while(is_word_byte);

        match (&self.sql[start..self.at], self.peek(0)) {
            ("e" | "E", b'\'') if self.syntax.escape_strings => {
                self.read_string(b'\'', Backslash::Escapes)
            }
            ("b" | "B" | "x" | "X" | "n" | "N", b'\'') => {
                self.read_string(b'\'', self.backslash_in_strings())
            }
            // A placeholder stands for a value, so it must not be taken for a column's name.
            (word, _) if word.starts_with(PLACEHOLDER.0) => Ok(Kind::Number),
            _ => Ok(Kind::Word),
        }
    }

    /// Letters may follow the digits, as in `0x1f` and `1e5`. The engine judges what they mean.
    fn read_number(&mut self) -> Kind {
        self.skip_while(|byte| byte.is_ascii_digit() || byte == b'_' || byte == b'.');

        let has_signed_exponent = matches!(self.peek(0), b'e' | b'E')
            && matches!(self.peek(1), b'+' | b'-')
            && self.peek(2).is_ascii_digit();
        if has_signed_exponent {
            self.at += 2;
        }

        self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        Kind::Number
    }

    /// Reads a string such as `$tag$...$tag$`, or else a parameter such as `$1`.
    fn read_dollar(&mut self) -> Result<Kind, Fault> {
        let start = self.at;
        self.at += 1;
        let is_numbered = self.peek(0).is_ascii_digit();
        self.skip_while(|byte| is_word_byte(byte) && byte != b'$');
        if is_numbered || !self.syntax.dollar_quotes || self.peek(0) != b'$' {
            return Ok(Kind::Operator);
        }

        self.at += 1;
        let tag = &self.sql[start..self.at];
        let Some(length) = self.sql[self.at..].find(tag) else {
            return Err(Fault::new(UNCLOSED_QUOTE, start..self.at));
        };
        self.at += length + tag.len();
        Ok(Kind::String)
    }

    fn read_string(&mut self, quote: u8, backslash: Backslash) -> Result<Kind, Fault> {
        let start = self.at;
        let may_continue = quote == b'\'' && self.syntax.continued_strings;

        self.skip_quoted(quote, backslash, start)?;
        while may_continue && self.skip_to_continuation() {
            self.skip_quoted(quote, backslash, start)?;
        }
        Ok(Kind::String)
    }

    fn read_quoted_name(&mut self, closer: u8) -> Result<Kind, Fault> {
        self.skip_quoted(closer, Backslash::Plain, self.at)?;
        Ok(Kind::QuotedName)
    }

    /// Moves from an opening quote to just past its `closer`. A fault points at `start`.
    fn skip_quoted(&mut self, closer: u8, backslash: Backslash, start: usize) -> Result<(), Fault> {
        self.at += 1;
        while !self.is_at_end() {
            let byte = self.peek(0);
            self.at += 1;

            if byte == closer {
                // A doubled quote stands for one quote. Square brackets have no such escape.
                if self.peek(0) != closer || closer == b']' {
                    return Ok(());
                }
                self.at += 1;
            } else if byte == b'\\' && backslash == Backslash::Escapes {
                self.at += 1;
            }
        }
        Err(Fault::new(UNCLOSED_QUOTE, start..start + 1))
    }

    /// Moves to the opening quote of a string's next part, if it has one.
    ///
    /// A string that opens on a later line, with only spaces and line comments between, is part of
    /// the one before. That matters after `E'...'`, whose escapes go on into the next part.
    /// <https://www.postgresql.org/docs/current/sql-syntax-lexical.html#SQL-SYNTAX-STRINGS>
    fn skip_to_continuation(&mut self) -> bool {
        let end = self.at;
        self.skip_while(|byte| byte.is_ascii_whitespace());
        while self.is_at_line_comment() {
            self.skip_while(|byte| byte != b'\n' && byte != b'\r');
            self.skip_while(|byte| byte.is_ascii_whitespace());
        }

        let continues = self.peek(0) == b'\'' && self.sql[end..self.at].contains(['\n', '\r']);
        if !continues {
            self.at = end;
        }
        continues
    }

    #[inline]
    fn skip_spaces_and_comments(&mut self) -> Result<(), Fault> {
        loop {
            self.skip_while(|byte| byte.is_ascii_whitespace() || byte == VERTICAL_TAB);
            if self.is_at_line_comment() {
                self.skip_line_comment();
            } else if self.is_at_block_comment() {
                self.skip_block_comment()?;
            } else {
                return Ok(());
            }
        }
    }

    fn skip_line_comment(&mut self) {
        if self.syntax.return_ends_comment {
            self.skip_while(|byte| byte != b'\n' && byte != b'\r');
        } else {
            self.skip_while(|byte| byte != b'\n');
        }
    }

    /// <https://www.postgresql.org/docs/current/sql-syntax-lexical.html#SQL-SYNTAX-COMMENTS>
    fn skip_block_comment(&mut self) -> Result<(), Fault> {
        let start = self.at;
        self.at += 2;

        let mut depth = 1;
        while depth > 0 {
            if self.is_at_end() {
                return Err(Fault::new("this comment is never closed", start..start + 2));
            }
            if self.peek(0) == b'*' && self.peek(1) == b'/' {
                depth -= 1;
                self.at += 2;
            } else if self.is_at_block_comment() && self.syntax.nested_comments {
                depth += 1;
                self.at += 2;
            } else {
                self.at += 1;
            }
        }
        Ok(())
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        let rest = &self.sql.as_bytes()[self.at..];
        self.at += rest.iter().take_while(|&&byte| test(byte)).count();
    }

    /// The byte that is `ahead` of the next one, or 0 past the end of the text.
    fn peek(&self, ahead: usize) -> u8 {
        let bytes = self.sql.as_bytes();
        bytes.get(self.at + ahead).copied().unwrap_or(0)
    }

    fn is_at_end(&self) -> bool {
        self.at >= self.sql.len()
    }

    fn is_at_line_comment(&self) -> bool {
        match (self.peek(0), self.peek(1)) {
            // A control character or the end of the text counts as a space.
            (b'-', b'-') => !self.syntax.dash_comments_need_space || self.peek(2) <= b' ',
            (b'#', _) => self.syntax.hash_comments,
            _ => false,
        }
    }

    fn is_at_block_comment(&self) -> bool {
        self.peek(0) == b'/' && self.peek(1) == b'*'
    }

    fn follows_word(&self) -> bool {
        self.at > 0 && is_word_byte(self.sql.as_bytes()[self.at - 1])
    }

    fn backslash_in_strings(&self) -> Backslash {
        if self.syntax.backslash_escapes {
            Backslash::Escapes
        } else {
            Backslash::Plain
        }
    }
}

/// Every character outside ASCII counts as a letter.
/// <https://www.postgresql.org/docs/current/sql-syntax-lexical.html#SQL-SYNTAX-IDENTIFIERS>
fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::{postgres, syntax_of};

    fn texts<'a>(engine: &str, sql: &'a str) -> Vec<&'a str> {
        Scanner::new(sql, syntax_of(engine))
            .map(|token| token.unwrap().text)
            .collect()
    }

    #[test]
    fn a_backslash_escapes_only_where_the_engine_says() {
        assert_eq!(texts("postgres", r"'a\' b"), [r"'a\'", "b"]);
        assert_eq!(texts("postgres", r"E'a\' b'"), [r"E'a\' b'"]);
        assert_eq!(texts("mysql", r"'a\' b'"), [r"'a\' b'"]);
        assert_eq!(texts("sqlite", "'it''s' x"), ["'it''s'", "x"]);
    }

    #[test]
    fn a_string_continues_only_on_a_later_line() {
        let continued = "E'a' -- note\n'\\' b'";
        assert_eq!(texts("postgres", continued), [continued]);
        assert_eq!(texts("postgres", "'a' 'b'"), ["'a'", "'b'"]);
        assert_eq!(texts("sqlite", "'a'\n'b'"), ["'a'", "'b'"]);
    }

    #[test]
    fn a_dollar_quote_ends_at_its_own_tag() {
        assert_eq!(texts("postgres", "$a$ $$ ' $a$ $1"), ["$a$ $$ ' $a$", "$1"]);
        assert_eq!(texts("postgres", "a$b$ c"), ["a$b$", "c"]);
    }

    #[test]
    fn comments_follow_each_engines_rules() {
        assert_eq!(texts("postgres", "/* /* */ a */ b"), ["b"]);
        assert_eq!(texts("sqlite", "/* /* */ a"), ["a"]);
        assert_eq!(texts("postgres", "1--1"), ["1"]);
        assert_eq!(texts("mysql", "1--1 # note"), ["1", "--", "1"]);
        assert_eq!(texts("postgres", "-- a\rb"), ["b"]);
        assert_eq!(texts("sqlite", "-- a\rb\nc"), ["c"]);
        assert_eq!(texts("postgres", "a <@/* b */ c"), ["a", "<@", "c"]);
    }

    #[test]
    fn a_number_keeps_its_point_and_its_exponent() {
        assert_eq!(texts("postgres", "1.5e-3-.5"), ["1.5e-3", "-", ".5"]);
        assert_eq!(texts("mysql", "t.5"), ["t", ".", "5"]);
    }

    #[test]
    fn what_is_never_closed_is_blamed_where_it_opens() {
        for (sql, opener) in [
            ("a 'b", "'"),
            ("a E'b\\", "'"),
            ("a \"b", "\""),
            ("a $q$ b", "$q$"),
            ("a /* /* */", "/*"),
        ] {
            let mut scanner = Scanner::new(sql, postgres());
            let fault = scanner.find_map(Result::err).unwrap();
            assert_eq!(&sql[fault.span], opener, "{sql}");
            assert!(scanner.next().is_none(), "{sql}");
        }
    }
}
