//! Places in SQL text for values that only the run knows.
//!
//! A placeholder travels through templates as a marker: a short text that says all there is to know about it.

use crate::sql::scan::{Kind, Scanner};
use crate::sql::{PLACEHOLDER, Syntax};

#[derive(Debug, Clone, PartialEq)]
pub enum Placeholder {
    Fetched {
        fetch: usize,
        reading: usize,
    },
    RunId,
    /// These three are UTC times, written by a `strftime` format.
    RunStart(String),
    BatchStart(String),
    BatchEnd(String),
    /// A condition: the batch's row `s` differs from the stored row `t` in one of these columns. None means all.
    Changed {
        columns: Vec<String>,
        except: Vec<String>,
    },
}

impl Placeholder {
    pub fn marker(&self) -> String {
        // Hexadecimal keeps the marker one word to the SQL scanner.
        let hex = |text: &str| crate::sql::hexadecimal(text.as_bytes());
        let code = match self {
            Self::Fetched { fetch, reading } => format!("f{fetch}_{reading}"),
            Self::RunId => "i".to_owned(),
            Self::RunStart(format) => format!("r{}", hex(format)),
            Self::BatchStart(format) => format!("s{}", hex(format)),
            Self::BatchEnd(format) => format!("e{}", hex(format)),
            Self::Changed { columns, except } => {
                format!("c{}_{}", hex(&columns.join("\0")), hex(&except.join("\0")))
            }
        };
        format!("{}{code}{}", PLACEHOLDER.0, PLACEHOLDER.1)
    }

    fn parse(code: &str) -> Option<Self> {
        let text = |hex: &str| {
            String::from_utf8(
                (0..hex.len())
                    .step_by(2)
                    .map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok())
                    .collect::<Option<_>>()?,
            )
            .ok()
        };
        let names = |hex: &str| {
            Some(
                text(hex)?
                    .split('\0')
                    .filter(|name| !name.is_empty())
                    .map(String::from)
                    .collect(),
            )
        };
        let (kind, rest) = code.split_at_checked(1)?;
        Some(match (kind, rest.split_once('_')) {
            ("f", Some((fetch, reading))) => Self::Fetched {
                fetch: fetch.parse().ok()?,
                reading: reading.parse().ok()?,
            },
            ("c", Some((columns, except))) => Self::Changed {
                columns: names(columns)?,
                except: names(except)?,
            },
            ("i", _) => Self::RunId,
            ("r", _) => Self::RunStart(text(rest)?),
            ("s", _) => Self::BatchStart(text(rest)?),
            ("e", _) => Self::BatchEnd(text(rest)?),
            _ => return None,
        })
    }

    /// Each placeholder in `text`, with the range of its marker.
    pub fn all_in(text: &str) -> impl Iterator<Item = (std::ops::Range<usize>, Self)> {
        text.match_indices(PLACEHOLDER.0)
            .filter_map(|(start, opening)| {
                let rest = &text[start + opening.len()..];
                let code = &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?];
                rest[code.len()..]
                    .starts_with(PLACEHOLDER.1)
                    .then_some(())?;
                Some((
                    start..start + opening.len() + code.len() + PLACEHOLDER.1.len_utf8(),
                    Self::parse(code)?,
                ))
            })
    }
}

pub fn has_placeholders(text: &str) -> bool {
    !text.is_ascii() && Placeholder::all_in(text).next().is_some()
}

/// What a placeholder stands inside, and so what its value must not break out of.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Enclosure {
    Nothing,
    /// Between these quotes; `backslashes` if that character escapes there too.
    Quotes {
        quote: char,
        backslashes: bool,
    },
    DollarQuotes,
}

#[derive(Debug)]
pub enum Piece<'a> {
    Text(&'a str),
    Value(Placeholder, Enclosure),
}

/// SQL cut at its placeholders. A placeholder in a comment is left out.
pub fn pieces<'a>(sql: &'a str, syntax: &Syntax) -> Vec<Piece<'a>> {
    let (mut pieces, mut at) = (vec![], 0);
    let mut tokens = Scanner::new(sql, syntax).flatten().peekable();
    for (range, placeholder) in Placeholder::all_in(sql) {
        pieces.push(Piece::Text(&sql[at..range.start]));
        at = range.end;
        while tokens.next_if(|token| token.end() <= range.start).is_some() {}
        let Some(token) = tokens.peek().filter(|token| token.start <= range.start) else {
            continue;
        };
        let enclosure = match (token.kind, token.text.chars().next_back()) {
            (Kind::String, Some('$')) => Enclosure::DollarQuotes,
            (Kind::String, Some(quote)) => Enclosure::Quotes {
                quote,
                backslashes: syntax.backslash_escapes || token.text.starts_with(['e', 'E']),
            },
            (Kind::QuotedName, Some(quote)) => Enclosure::Quotes {
                quote,
                backslashes: false,
            },
            _ => Enclosure::Nothing,
        };
        pieces.push(Piece::Value(placeholder, enclosure));
    }
    pieces.push(Piece::Text(&sql[at..]));
    pieces
}
