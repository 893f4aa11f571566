//! Fitting text with terms to SQL: a value stays text in the quotes that it stands in, and a
//! conditional part is either inside one statement or made of whole ones.

use super::terms::{Terms, condition, marker};
use super::text::Piece;
use crate::dialect::Dialect;
use crate::ir::{Condition, Enclosure, Guarded, Operator, Term};
use crate::sql::scan::{self, Kind, Token};

/// The words after which a quoted text is code.
const BEFORE_CODE: &str = "do as plpgsql execute";

const BARE_MESSAGE: &str = "a result's message stands outside quotes, where it could be any SQL";
const IN_CODE: &str =
    "a result's message stands in code that is in single quotes: put the code in dollar quotes";
const UNEVEN: &str = "a part of the SQL that depends on `results` begins and ends in different quotes, comments or \
                      statements";

/// A piece of text with the token that it stands in, if that is in quotes.
struct Placed<'a> {
    start: usize,
    piece: Piece<'a>,
    quotes: Option<usize>,
    is_in_comment: bool,
}

/// The text with each marker as spaces around a comma, so that it joins no token.
fn masked(pieces: &[(usize, Piece)], length: usize) -> String {
    let mut masked = String::with_capacity(length);
    for (at, (start, piece)) in pieces.iter().enumerate() {
        if let Piece::Fixed(text) = piece {
            masked += text;
        } else {
            let end = pieces.get(at + 1).map_or(length, |(next, _)| *next);
            masked += &format!(" ,{}", " ".repeat(end - start - 2));
        }
    }
    masked
}

fn placed<'a>(pieces: &[(usize, Piece<'a>)], tokens: &[Token]) -> Vec<Placed<'a>> {
    let place = |&(start, piece): &(usize, Piece<'a>)| {
        let comma = start + 1;
        let at = tokens.partition_point(|token| token.end() <= comma);
        let token = tokens.get(at).filter(|token| token.start <= comma);
        Placed {
            start,
            piece,
            quotes: token.filter(|it| it.kind != Kind::Comma).map(|_| at),
            is_in_comment: token.is_none(),
        }
    };
    pieces.iter().map(place).collect()
}

impl Terms {
    /// The text without the conditions that always hold, and the conditional parts that are blank.
    /// In SQL a blank part counts only inside quotes.
    pub(super) fn simplified(
        &mut self,
        text: &str,
        dialect: Option<&dyn Dialect>,
    ) -> Result<String, String> {
        let pieces = self.pieces(text);
        let masked = masked(&pieces, text.len());
        let mut tokens = vec![];
        if let Some(dialect) = dialect {
            tokens = scan::scan(&masked, dialect.syntax()).map_err(|fault| fault.message)?;
        }

        let mut simple = String::new();
        let mut open = vec![];
        for place in placed(&pieces, &tokens) {
            match place.piece {
                Piece::If(test) => {
                    let is_certain = *self.term(test) == Term::Bool(true);
                    let start = simple.len();
                    if !is_certain {
                        simple += &marker(test);
                    }
                    open.push((is_certain, start..simple.len(), place));
                }
                Piece::End => {
                    let (is_certain, opening, first) = open.pop().ok_or(UNEVEN)?;
                    let inner = &simple[opening.end..];
                    let is_bare_sql =
                        dialect.is_some() && place.quotes.is_none() && first.quotes.is_none();
                    let is_commented = first.is_in_comment || place.is_in_comment;
                    let is_blank = is_bare_sql && !is_commented && inner.trim().is_empty();

                    if is_certain {
                        continue;
                    }
                    if inner.is_empty() || is_blank {
                        simple.replace_range(opening, "");
                    } else if dialect.is_some() && (first.quotes != place.quotes || is_commented) {
                        return Err(UNEVEN.into());
                    } else {
                        simple += &self.written(Piece::End);
                    }
                }
                Piece::Value(_) if dialect.is_some() && place.is_in_comment => {}
                piece => simple += &self.written(piece),
            }
        }
        if open.is_empty() {
            Ok(simple)
        } else {
            Err(UNEVEN.into())
        }
    }

    /// Escapes each value that may hold any character. Dollar quotes have no escape, so those
    /// around such a value become plain ones.
    pub(super) fn escaped(&mut self, text: &str, dialect: &dyn Dialect) -> Result<String, String> {
        let pieces = self.pieces(text);
        let masked = masked(&pieces, text.len());
        let tokens = scan::scan(&masked, dialect.syntax()).map_err(|fault| fault.message)?;

        let mut safe = String::new();
        let mut copied = 0;
        for place in placed(&pieces, &tokens) {
            let Piece::Value(term) = place.piece else {
                continue;
            };
            if place.start < copied || place.is_in_comment || !self.is_data(term) {
                continue;
            }

            let at = place.quotes.ok_or(BARE_MESSAGE)?;
            let token = &tokens[at];
            let is_code =
                at > 0 && token.kind == Kind::String && tokens[at - 1].is_any(BEFORE_CODE);
            let quoted = &text[token.start..token.end()];
            safe += &text[copied..token.start];
            copied = token.end();

            match Enclosure::of(token, dialect.syntax()) {
                Enclosure::DollarQuotes => {
                    let tag = quoted[1..].find('$').map_or(1, |end| end + 2);
                    let mut inner = quoted[tag..quoted.len() - tag].to_owned();
                    if is_code {
                        inner = self.escaped(&inner, dialect)?;
                    }
                    let literal = dialect.literal(&inner);
                    let token = Token {
                        text: &literal,
                        ..*token
                    };
                    let enclosure = Enclosure::of(&token, dialect.syntax());
                    safe += &format!(" {}", self.in_quotes(&literal, enclosure, false));
                }
                _ if is_code => return Err(IN_CODE.into()),
                enclosure => safe += &self.in_quotes(quoted, enclosure, true),
            }
        }
        Ok(safe + &text[copied..])
    }

    /// Doubles the quotes and backslashes in each value. If the template wrote the quotes, as `are_users`
    /// says, it may have doubled them already, and that is undone first.
    fn in_quotes(&mut self, quoted: &str, enclosure: Enclosure, are_users: bool) -> String {
        let Enclosure::Quotes { quote, backslashes } = enclosure else {
            return quoted.into();
        };
        let special = [backslashes.then_some('\\'), Some(quote)];

        let mut safe = String::new();
        for (_, mut piece) in self.pieces(quoted) {
            if let Piece::Value(term) = &mut piece
                && self.is_data(*term)
            {
                let given = *term;
                for single in special.into_iter().flatten().map(String::from) {
                    let double = single.repeat(2);
                    let doubling = Operator::Replace(single.clone(), double.clone());
                    if are_users && self.applies(given, &doubling) {
                        *term = self.edited(Operator::Replace(double, single), *term);
                    }
                    *term = self.edited(doubling, *term);
                }
            }
            safe += &self.written(piece);
        }
        safe
    }

    /// Whether the operator is among those that made a text.
    fn applies(&self, term: usize, wanted: &Operator) -> bool {
        let mut pending = vec![term];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(term) = pending.pop() {
            if let Term::Apply(operator, operands) = self.term(term)
                && self.is_data(term)
                && seen.insert(term)
            {
                if operator == wanted {
                    return true;
                }
                pending.extend(operands);
            }
        }
        false
    }

    /// Cuts out each conditional part that ends a statement, with the conditions around it.
    pub(super) fn in_statements(
        &self,
        text: &str,
        dialect: &dyn Dialect,
    ) -> Result<Vec<Guarded<String>>, String> {
        let pieces = self.pieces(text);
        let masked = masked(&pieces, text.len());
        let tokens = scan::scan(&masked, dialect.syntax()).map_err(|fault| fault.message)?;
        let token_at = |start: usize| tokens.partition_point(|token| token.start < start);
        let ends: Vec<usize> = tokens
            .iter()
            .filter(|it| it.kind == Kind::Semicolon)
            .map(|it| it.start)
            .collect();
        let ends_before = |start: usize| ends.partition_point(|end| *end < start);

        // The markers of the parts to cut out, by their place among the pieces.
        let mut cuts = vec![];
        let mut open = vec![];
        for (at, (start, piece)) in pieces.iter().enumerate() {
            if let Piece::If(_) = piece {
                open.push(at);
            } else if *piece == Piece::End
                && let Some(first) = open.pop()
                && ends_before(pieces[first].0) < ends_before(*start)
            {
                cuts.extend([first, at]);
            }
        }
        cuts.sort_unstable();

        let mut parts = vec![];
        let mut when: Vec<Condition> = vec![];
        let mut start = 0;
        for at in cuts {
            let (end, piece) = pieces[at];
            let last = tokens[token_at(start)..token_at(end)].last();
            if last.is_some_and(|token| token.kind != Kind::Semicolon) {
                return Err(UNEVEN.into());
            }
            parts.push(Guarded {
                when: when.clone(),
                item: text[start..end].to_owned(),
            });
            match piece {
                Piece::If(test) => when.push(condition(test, true)),
                _ => {
                    when.pop();
                }
            }
            start = pieces[at + 1].0;
        }
        parts.push(Guarded::always(text[start..].to_owned()));
        parts.retain(|part| !part.item.trim().is_empty());
        Ok(parts)
    }
}
