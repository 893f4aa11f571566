//! Text that holds figures, or parts that are there only under a condition.

use std::sync::Arc;

use super::terms::{Terms, marker};
use crate::ir::{Operator, Placeholder, Term, TermType};
use crate::jinja::Value;
use crate::live::Session;

/// A part of rendered text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Piece<'a> {
    /// It may hold the markers of other placeholders.
    Fixed(&'a str),
    Value(usize),
    /// What follows, up to the matching end, is there only if this term is true.
    If(usize),
    End,
}

pub(super) fn has_terms(text: &str) -> bool {
    !text.is_ascii()
        && Placeholder::all_in(text).any(|(_, it)| matches!(it, Placeholder::Result(_)))
}

impl Terms {
    /// The text in pieces, each with the place where it starts.
    pub(super) fn pieces<'a>(&self, text: &'a str) -> Vec<(usize, Piece<'a>)> {
        let mut pieces = vec![];
        let mut start = 0;
        for (range, placeholder) in Placeholder::all_in(text) {
            let Placeholder::Result(term) = placeholder else {
                continue;
            };
            let piece = match self.all.get(term) {
                Some((Term::EndOfText, _)) => Piece::End,
                Some((_, TermType::Bool)) => Piece::If(term),
                Some(_) => Piece::Value(term),
                None => continue,
            };
            pieces.push((start, Piece::Fixed(&text[start..range.start])));
            pieces.push((range.start, piece));
            start = range.end;
        }
        pieces.push((start, Piece::Fixed(&text[start..])));
        pieces
    }

    pub(super) fn written(&mut self, piece: Piece) -> String {
        match piece {
            Piece::Fixed(text) => text.into(),
            Piece::Value(term) | Piece::If(term) => marker(term),
            Piece::End => marker(self.add(Term::EndOfText, TermType::Text)),
        }
    }
}

impl Session {
    pub(super) fn text_if(&self, test: usize, text: &str) -> String {
        let mut terms = self.terms();
        match terms.term(test) {
            Term::Bool(true) => text.into(),
            Term::Bool(false) => String::new(),
            _ if text.is_empty() => String::new(),
            _ => format!("{}{text}{}", marker(test), terms.written(Piece::End)),
        }
    }

    /// `None` if the text holds a placeholder of another kind.
    pub(super) fn term_of_text(&self, text: &str) -> Option<usize> {
        let mut terms = self.terms();
        if Placeholder::all_in(text).any(|(_, it)| !matches!(it, Placeholder::Result(_))) {
            return None;
        }

        let mut open = vec![];
        let mut parts = vec![];
        for (_, piece) in terms.pieces(text) {
            match piece {
                Piece::Fixed("") => {}
                Piece::Fixed(text) => parts.push(terms.text(text)),
                Piece::Value(term) => parts.push(term),
                Piece::If(test) => open.push((test, std::mem::take(&mut parts))),
                Piece::End => {
                    let inner = concatenated(&mut terms, &parts);
                    let (test, outer) = open.pop()?;
                    let empty = terms.text("");
                    parts = outer;
                    parts.push(terms.choose(test, inner, empty));
                }
            }
        }
        Some(concatenated(&mut terms, &parts))
    }

    /// Whether the text has any character. With `ignores_spaces`, whether it has any other than a space.
    pub(super) fn has_content(&self, text: &str, ignores_spaces: bool) -> bool {
        let mut terms = self.terms();
        let mut open = vec![];
        let mut any = terms.truth(false);
        for (_, piece) in terms.pieces(text) {
            let found = match piece {
                Piece::Fixed(text) if ignores_spaces => terms.truth(!text.trim().is_empty()),
                Piece::Fixed(text) => terms.truth(!text.is_empty()),
                Piece::Value(mut term) => {
                    if ignores_spaces {
                        term = terms.edited(Operator::Trim, term);
                    }
                    let empty = terms.text("");
                    let is_empty =
                        terms.apply(Operator::Compare("=="), &[term, empty], TermType::Bool);
                    terms.add(Term::All(vec![(is_empty, false)]), TermType::Bool)
                }
                Piece::If(test) => {
                    open.push((test, any));
                    any = terms.truth(false);
                    continue;
                }
                Piece::End => {
                    let Some((test, outer)) = open.pop() else {
                        continue;
                    };
                    let no = terms.truth(false);
                    let inner = terms.choose(test, any, no);
                    any = outer;
                    inner
                }
            };
            any = terms.either(any, found);
        }
        drop(terms);
        self.ask(any)
    }

    /// Edits each piece by itself, which is right for an edit of single characters.
    pub(super) fn edit_pieces(
        &self,
        text: &str,
        operator: &Operator,
        edit: impl Fn(&str) -> String,
    ) -> String {
        let mut terms = self.terms();
        let mut edited = String::new();
        for (_, piece) in terms.pieces(text) {
            match piece {
                Piece::Fixed(text) => {
                    let mut start = 0;
                    for (range, _) in Placeholder::all_in(text) {
                        edited += &edit(&text[start..range.start]);
                        edited += &text[range.clone()];
                        start = range.end;
                    }
                    edited += &edit(&text[start..]);
                }
                Piece::Value(term) => edited += &marker(terms.edited(operator.clone(), term)),
                other => edited += &terms.written(other),
            }
        }
        edited
    }

    /// The text without the spaces around it. Those at the edge of a conditional part stay, where
    /// the text is not blank.
    pub(super) fn trimmed_text(self: &Arc<Self>, text: &str) -> Value {
        let text = text.trim();
        let pieces = self.terms().pieces(text);
        if let [
            (_, Piece::Fixed("")),
            (_, Piece::Value(term)),
            (_, Piece::Fixed("")),
        ] = pieces[..]
        {
            let trimmed = self.terms().edited(Operator::Trim, term);
            return self.value_of(trimmed);
        }
        if self.has_content(text, true) {
            text.into()
        } else {
            "".into()
        }
    }
}

fn concatenated(terms: &mut Terms, parts: &[usize]) -> usize {
    match parts {
        [] => terms.text(""),
        [only] => *only,
        _ => terms.apply(Operator::Concatenate, parts, TermType::Text),
    }
}
