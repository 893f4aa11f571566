//! Where quotes, comments and words end. sqlparser's tokenizer misreads some valid SQL, so this one decides.

use std::ops::Range;

use super::{Fault, PLACEHOLDER, Syntax};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    QuotedName,
    String,
    Number,
    Open,
    Close,
    Comma,
    Dot,
    Semicolon,
    /// `::`
    Cast,
    Operator,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is(&self, word: &str) -> bool {
        self.kind == Kind::Word && self.text.eq_ignore_ascii_case(word)
    }

    /// Whether this is one of `words`, which spaces separate.
    pub fn is_any(&self, words: &str) -> bool {
        self.kind == Kind::Word
            && words
                .split(' ')
                .any(|word| self.text.eq_ignore_ascii_case(word))
    }

    /// The stored form of the name that this token is, if it is one.
    pub fn name(&self, syntax: &Syntax) -> Option<String> {
        match self.kind {
            Kind::Word => Some(syntax.stored(self.text, false)),
            Kind::QuotedName => {
                let (inner, quote) = self.text[1..].split_at(self.text.len() - 2);
                Some(inner.replace(&quote.repeat(2), quote))
            }
            _ => None,
        }
    }
}

/// The tokens of `sql`, without its spaces and comments.
pub fn scan<'a>(sql: &'a str, syntax: &Syntax) -> Result<Vec<Token<'a>>, Fault> {
    if let Some(at) = memchr::memchr(0, sql.as_bytes()) {
        return Err(Fault::new("SQL cannot hold a NUL character", at..at + 1));
    }
    let mut tokens = Vec::with_capacity(sql.len() / 4);
    for token in Scanner::new(sql, syntax) {
        let token = token?;
        if token.text == "\\" {
            return Err(Fault::new(
                "a backslash outside a string would start a client command",
                token.span(),
            ));
        }
        tokens.push(token);
    }
    Ok(tokens)
}

/// The index of the bracket that closes the one at `open`, or the last index.
pub fn closing(tokens: &[Token], open: usize) -> usize {
    outermost(&tokens[open + 1..])
        .find(|(_, token)| token.kind == Kind::Close)
        .map_or(tokens.len() - 1, |(at, _)| open + 1 + at)
}

/// The tokens that no bracket encloses, with their indexes. A bracketed group shows as its opening bracket.
pub fn outermost<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = (usize, &'t Token<'a>)> {
    let mut depth = 0usize;
    tokens.iter().enumerate().filter(move |(_, token)| {
        let outside = depth == 0;
        match token.kind {
            Kind::Open => depth += 1,
            Kind::Close => depth = depth.saturating_sub(1),
            _ => {}
        }
        outside
    })
}

/// Splits at each `separator` outside brackets, leaving out empty pieces.
pub fn split<'t, 'a>(tokens: &'t [Token<'a>], separator: Kind) -> Vec<&'t [Token<'a>]> {
    let ends = outermost(tokens)
        .filter(|(_, token)| token.kind == separator)
        .map(|(at, _)| at)
        .chain([tokens.len()]);
    let mut start = 0;
    ends.map(|end| &tokens[std::mem::replace(&mut start, end + 1)..end])
        .filter(|piece| !piece.is_empty())
        .collect()
}

/// The text from the first token to the last.
pub fn text_of<'a>(sql: &'a str, tokens: &[Token]) -> &'a str {
    tokens
        .first()
        .zip(tokens.last())
        .map_or("", |(first, last)| &sql[first.start..last.end()])
}

pub struct Scanner<'a, 's> {
    sql: &'a str,
    syntax: &'s Syntax,
    at: usize,
}

impl<'a, 's> Scanner<'a, 's> {
    pub fn new(sql: &'a str, syntax: &'s Syntax) -> Self {
        Self { sql, syntax, at: 0 }
    }

    fn byte(&self, ahead: usize) -> u8 {
        self.sql
            .as_bytes()
            .get(self.at + ahead)
            .copied()
            .unwrap_or(0)
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        self.at += self.sql.as_bytes()[self.at..]
            .iter()
            .take_while(|&&byte| test(byte))
            .count();
    }

    fn at_line_comment(&self) -> bool {
        match (self.byte(0), self.byte(1)) {
            (b'-', b'-') => !self.syntax.dash_comments_need_space || self.byte(2) <= b' ',
            (b'#', _) => self.syntax.hash_comments,
            _ => false,
        }
    }

    fn at_block_comment(&self) -> bool {
        self.byte(0) == b'/' && self.byte(1) == b'*'
    }

    fn skip_blanks(&mut self) -> Result<(), Fault> {
        loop {
            self.skip_while(|byte| byte.is_ascii_whitespace() || byte == 0x0b);
            if self.at_line_comment() {
                self.skip_while(|byte| {
                    byte != b'\n' && (byte != b'\r' || !self.syntax.return_ends_comment)
                });
            } else if self.at_block_comment() {
                self.block_comment()?;
            } else {
                return Ok(());
            }
        }
    }

    fn block_comment(&mut self) -> Result<(), Fault> {
        let (start, mut depth) = (self.at, 1);
        self.at += 2;
        while depth > 0 {
            match (self.byte(0), self.byte(1)) {
                _ if self.at >= self.sql.len() => {
                    return Err(Fault::new("this comment is never closed", start..start + 2));
                }
                (b'*', b'/') => (depth, self.at) = (depth - 1, self.at + 2),
                (b'/', b'*') if self.syntax.nested_comments => {
                    (depth, self.at) = (depth + 1, self.at + 2)
                }
                _ => self.at += 1,
            }
        }
        Ok(())
    }

    fn quoted(&mut self, close: u8, escapes: bool, kind: Kind) -> Result<Kind, Fault> {
        let start = self.at;
        self.at += 1;
        while self.at < self.sql.len() {
            match self.byte(0) {
                b'\\' if escapes => self.at += 2,
                byte if byte == close && self.byte(1) == close && close != b']' => self.at += 2,
                byte if byte == close => {
                    self.at += 1;
                    if !(close == b'\'' && self.syntax.continued_strings && self.string_goes_on()) {
                        return Ok(kind);
                    }
                }
                _ => self.at += 1,
            }
        }
        Err(Fault::new("this quote is never closed", start..start + 1))
    }

    /// A string that opens on a later line, with only blanks between, is part of the one before.
    fn string_goes_on(&mut self) -> bool {
        let end = self.at;
        self.skip_while(|byte| byte.is_ascii_whitespace());
        while self.at_line_comment() {
            self.skip_while(|byte| byte != b'\n' && byte != b'\r');
            self.skip_while(|byte| byte.is_ascii_whitespace());
        }
        let goes_on = self.byte(0) == b'\'' && self.sql[end..self.at].contains(['\n', '\r']);
        self.at = if goes_on { self.at + 1 } else { end };
        goes_on
    }

    fn dollar(&mut self) -> Result<Kind, Fault> {
        let start = self.at;
        self.at += 1;
        let numbered = self.byte(0).is_ascii_digit();
        self.skip_while(|byte| is_word(byte) && byte != b'$');
        if numbered || !self.syntax.dollar_quotes || self.byte(0) != b'$' {
            return Ok(Kind::Operator);
        }
        let tag = &self.sql[start..=self.at];
        let length = self.sql[self.at + 1..].find(tag);
        self.at += 1
            + tag.len()
            + length.ok_or_else(|| Fault::new("this quote is never closed", start..self.at + 1))?;
        Ok(Kind::String)
    }

    fn word(&mut self) -> Result<Kind, Fault> {
        let start = self.at;
        self.skip_while(is_word);
        match (&self.sql[start..self.at], self.byte(0)) {
            ("e" | "E", b'\'') if self.syntax.escape_strings => {
                self.quoted(b'\'', true, Kind::String)
            }
            ("b" | "B" | "x" | "X" | "n" | "N", b'\'') => {
                self.quoted(b'\'', self.syntax.backslash_escapes, Kind::String)
            }
            (word, _) if word.starts_with(PLACEHOLDER.0) => Ok(Kind::Number),
            _ => Ok(Kind::Word),
        }
    }

    fn number(&mut self) -> Kind {
        self.skip_while(|byte| byte.is_ascii_digit() || byte == b'_' || byte == b'.');
        if matches!(self.byte(0), b'e' | b'E')
            && matches!(self.byte(1), b'+' | b'-')
            && self.byte(2).is_ascii_digit()
        {
            self.at += 2;
        }
        self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        Kind::Number
    }

    fn operator(&mut self) -> Kind {
        self.at += 1;
        while b"+-*/<>=~!@#%^&|?".contains(&self.byte(0))
            && !self.at_line_comment()
            && !self.at_block_comment()
        {
            self.at += 1;
        }
        Kind::Operator
    }

    fn kind(&mut self, after_name: bool) -> Result<Kind, Fault> {
        let Syntax {
            backslash_escapes,
            double_quoted_strings,
            backtick_names,
            bracket_names,
            ..
        } = *self.syntax;
        let (kind, length) = match self.byte(0) {
            b'\'' => return self.quoted(b'\'', backslash_escapes, Kind::String),
            b'"' if double_quoted_strings => {
                return self.quoted(b'"', backslash_escapes, Kind::String);
            }
            b'"' => return self.quoted(b'"', false, Kind::QuotedName),
            b'`' if backtick_names => return self.quoted(b'`', false, Kind::QuotedName),
            b'[' if bracket_names => return self.quoted(b']', false, Kind::QuotedName),
            b'$' => return self.dollar(),
            b'0'..=b'9' => return Ok(self.number()),
            b'.' if self.byte(1).is_ascii_digit() && !after_name => return Ok(self.number()),
            byte if is_word(byte) => return self.word(),
            b'(' | b'[' | b'{' => (Kind::Open, 1),
            b')' | b']' | b'}' => (Kind::Close, 1),
            b',' => (Kind::Comma, 1),
            b'.' => (Kind::Dot, 1),
            b';' => (Kind::Semicolon, 1),
            b':' if self.byte(1) == b':' => (Kind::Cast, 2),
            b':' if self.byte(1) == b'=' => (Kind::Operator, 2),
            b':' | b'\\' => (Kind::Operator, 1),
            _ => return Ok(self.operator()),
        };
        self.at += length;
        Ok(kind)
    }
}

impl<'a> Iterator for Scanner<'a, '_> {
    type Item = Result<Token<'a>, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        let token = self.skip_blanks().and_then(|()| {
            let start = self.at;
            if start >= self.sql.len() {
                return Ok(None);
            }
            let kind = self.kind(start > 0 && is_word(self.sql.as_bytes()[start - 1]))?;
            Ok(Some(Token {
                kind,
                text: &self.sql[start..self.at],
                start,
            }))
        });
        if token.is_err() {
            self.at = self.sql.len();
        }
        token.transpose()
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || byte >= 0x80
}
