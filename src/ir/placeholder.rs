//! Places in SQL text for values that only the run knows.
//!
//! A placeholder travels through templates as a marker: a short text that says all there is to know
//! about it. [`UserSql`](super::UserSql) cuts the markers out of the rendered text.

use std::ops::Range;

use super::Period;
use crate::sql::scan::{Kind, Token};
use crate::sql::{PLACEHOLDER, Syntax, hexadecimal};

#[derive(Debug, Clone, PartialEq)]
pub enum Placeholder {
    Fetched {
        fetch: usize,
        reading: usize,
    },
    /// A term of a hook's [`Results`](super::Results). It is escaped already.
    Result(usize),
    RunId,
    /// This and the next three are UTC times, written by a `strftime` format.
    RunStart(String),
    BatchStart(String),
    BatchEnd(String),
    PeriodStart(PeriodOfRun, String),
    /// A condition: the batch's row `s` differs from the stored row `t` in one of `columns`. If
    /// there are none, that means all but those in `except`.
    Changed {
        columns: Vec<String>,
        except: Vec<String>,
    },
}

/// A period of a microbatch model, counted from the one in which the run starts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PeriodOfRun {
    pub period: Period,
    pub offset: i64,
}

impl Placeholder {
    /// The same time, written by another format.
    pub fn in_format(&self, format: &str) -> Self {
        let format = format.to_owned();
        match self {
            Self::RunStart(_) => Self::RunStart(format),
            Self::BatchStart(_) => Self::BatchStart(format),
            Self::BatchEnd(_) => Self::BatchEnd(format),
            Self::PeriodStart(period, _) => Self::PeriodStart(*period, format),
            Self::Fetched { .. } | Self::Result(_) | Self::RunId | Self::Changed { .. } => {
                self.clone()
            }
        }
    }

    pub fn marker(&self) -> String {
        // Hexadecimal keeps the marker one word to the SQL scanner.
        let hex = |text: &str| hexadecimal(text.as_bytes());
        let code = match self {
            Self::Fetched { fetch, reading } => format!("f{fetch}_{reading}"),
            Self::Result(term) => format!("t{term}"),
            Self::RunId => "i".to_owned(),
            Self::RunStart(format) => format!("r{}", hex(format)),
            Self::BatchStart(format) => format!("s{}", hex(format)),
            Self::BatchEnd(format) => format!("e{}", hex(format)),
            Self::PeriodStart(PeriodOfRun { period, offset }, format) => {
                format!("p{}_{}", hex(&format!("{offset} {period}")), hex(format))
            }
            Self::Changed { columns, except } => {
                format!("c{}_{}", hex(&columns.join("\0")), hex(&except.join("\0")))
            }
        };
        format!("{}{code}{}", PLACEHOLDER.0, PLACEHOLDER.1)
    }

    fn parse(code: &str) -> Option<Self> {
        let (kind, rest) = code.split_at_checked(1)?;
        Some(match (kind, rest.split_once('_')) {
            // A template may have put the text around the marker into upper case.
            ("f" | "F", Some((fetch, reading))) => Self::Fetched {
                fetch: fetch.parse().ok()?,
                reading: reading.parse().ok()?,
            },
            ("c", Some((columns, except))) => Self::Changed {
                columns: decode_names(columns)?,
                except: decode_names(except)?,
            },
            ("p", Some((period, format))) => {
                Self::PeriodStart(decode_period(period)?, decode(format)?)
            }
            ("t", _) => Self::Result(rest.parse().ok()?),
            ("i", _) => Self::RunId,
            ("r", _) => Self::RunStart(decode(rest)?),
            ("s", _) => Self::BatchStart(decode(rest)?),
            ("e", _) => Self::BatchEnd(decode(rest)?),
            _ => return None,
        })
    }

    /// Each placeholder in `text`, with the range of its marker.
    pub fn all_in(text: &str) -> impl Iterator<Item = (Range<usize>, Self)> {
        text.match_indices(PLACEHOLDER.0)
            .filter_map(|(start, opening)| {
                let rest = &text[start + opening.len()..];
                let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
                let after = rest[length..].strip_prefix(PLACEHOLDER.1)?;
                let end = text.len() - after.len();
                Some((start..end, Self::parse(&rest[..length])?))
            })
    }
}

fn decode(hex: &str) -> Option<String> {
    let mut bytes = vec![];
    for at in (0..hex.len()).step_by(2) {
        bytes.push(u8::from_str_radix(hex.get(at..at + 2)?, 16).ok()?);
    }
    String::from_utf8(bytes).ok()
}

fn decode_period(hex: &str) -> Option<PeriodOfRun> {
    let text = decode(hex)?;
    let (offset, name) = text.split_once(' ')?;
    let (_, period) = Period::NAMES
        .into_iter()
        .find(|(known, _)| *known == name)?;
    Some(PeriodOfRun {
        period,
        offset: offset.parse().ok()?,
    })
}

fn decode_names(hex: &str) -> Option<Vec<String>> {
    let joined = decode(hex)?;
    Some(joined.split_terminator('\0').map(String::from).collect())
}

pub fn has_placeholders(text: &str) -> bool {
    !text.is_ascii() && Placeholder::all_in(text).next().is_some()
}

/// What a placeholder stands inside, and so what its value must not break out of.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Enclosure {
    Nothing,
    /// Between these quotes. With `backslashes`, that character escapes there too.
    Quotes {
        quote: char,
        backslashes: bool,
    },
    DollarQuotes,
}

impl Enclosure {
    /// The quotes of a plain string.
    pub const STRING: Self = Self::Quotes {
        quote: '\'',
        backslashes: false,
    };

    /// The enclosure of a marker that is part of this token.
    pub fn of(token: &Token, syntax: &Syntax) -> Self {
        match (token.kind, token.text.chars().next_back()) {
            (Kind::String, Some('$')) => Self::DollarQuotes,
            (Kind::String, Some(quote)) => Self::Quotes {
                quote,
                backslashes: syntax.backslash_escapes || token.text.starts_with(['e', 'E']),
            },
            (Kind::QuotedName, Some(quote)) => Self::Quotes {
                quote,
                backslashes: false,
            },
            _ => Self::Nothing,
        }
    }
}
