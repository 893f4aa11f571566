//! Template source, with the way back to the user's file.

use std::error::Error as _;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use minijinja::Error;

use super::rewrite::{Form, RefusedToken, Rewritten, Watching};
use super::trace;
use crate::diagnostic::{Diagnostic, Location, Result, SourceFile};

#[derive(Debug)]
pub struct Template {
    place: Location,
    /// The source, where it is not the file's own text: a hook or a setting.
    detached: Option<String>,
    form: Form,
    /// One for each kind of [`Watching`], made on first use.
    rewritten: [OnceLock<Result<Box<Rewritten>>>; 3],
}

impl Template {
    pub fn of_file(file: &Arc<SourceFile>) -> Self {
        Self::of_range(file, 0..file.text.len())
    }

    pub fn of_range(file: &Arc<SourceFile>, range: Range<usize>) -> Self {
        Self {
            place: file.at(range),
            detached: None,
            form: Form::Text,
            rewritten: Default::default(),
        }
    }

    /// A template whose source is not a range of a file. Every message about it points at `place`.
    pub fn detached(source: impl Into<String>, place: Location) -> Self {
        Self {
            place,
            detached: Some(source.into()),
            form: Form::Text,
            rewritten: Default::default(),
        }
    }

    pub(super) fn of_macro(file: &Arc<SourceFile>, range: Range<usize>) -> Self {
        Self {
            form: Form::Macro,
            ..Self::of_range(file, range)
        }
    }

    pub fn source(&self) -> &str {
        self.detached
            .as_deref()
            .unwrap_or_else(|| &self.place.file.text[self.place.span.clone()])
    }

    pub fn place(&self) -> Location {
        self.locate(0..0)
    }

    pub(super) fn rewritten(&self, watching: Watching) -> Result<&Rewritten> {
        let rewritten = self.rewritten[watching as usize].get_or_init(|| {
            Rewritten::new(self.source(), self.form, watching)
                .map(Box::new)
                .map_err(|error| self.rewrite_failure(&error))
        });
        rewritten.as_deref().map_err(Clone::clone)
    }

    fn rewrite_failure(&self, error: &Error) -> Diagnostic {
        let refused = error.source().and_then(|source| source.downcast_ref());
        let range = refused.map(|RefusedToken(range)| range.clone());
        let place = match range.or(error.range()) {
            Some(range) => self.locate(range),
            None => self.locate_line(error.line().unwrap_or(1)),
        };
        Diagnostic::error(trace::message(error)).at(place)
    }

    /// A range of the source, in the user's file.
    pub fn locate(&self, range: Range<usize>) -> Location {
        if self.detached.is_some() {
            return self.place.clone();
        }
        let Location { file, span, .. } = &self.place;
        let in_file = |offset: usize| (span.start + offset).min(span.end);
        file.at(in_file(range.start)..in_file(range.end))
    }

    /// A line of the source, counted from 1, in the user's file.
    pub(super) fn locate_line(&self, line: usize) -> Location {
        if self.detached.is_some() {
            return self.place.clone();
        }
        let (first_line, _) = self.place.line_and_column();
        self.place.file.line(first_line + line.saturating_sub(1))
    }
}

/// Whether a text has the start of an expression, a statement or a comment.
pub(super) fn has_tags(text: &str) -> bool {
    // Most texts have no brace, which is quicker to look for.
    text.contains('{') && ["{{", "{%", "{#"].iter().any(|start| text.contains(start))
}
