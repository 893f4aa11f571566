//! Template source, with the way back to the user's file.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::rewrite::{Form, Rewritten};
use crate::diagnostic::{Diagnostic, Location, Result, SourceFile};

#[derive(Debug)]
pub struct Template {
    place: Location,
    /// The source, where it is not the file's own text: a hook or a setting.
    detached: Option<String>,
    form: Form,
    /// Plain and watched, each made on first use.
    rewritten: [OnceLock<Result<Rewritten>>; 2],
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

    /// Every message about it points at `place`.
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

    pub(super) fn rewritten(&self, watched: bool) -> Result<&Rewritten> {
        let make = || {
            Rewritten::new(self.source(), self.form, watched).map_err(|error| {
                let place = error.range().map_or_else(
                    || self.locate_line(error.line().unwrap_or(1)),
                    |range| self.locate(range),
                );
                Diagnostic::error(super::trace::message(&error)).at(place)
            })
        };
        self.rewritten[usize::from(watched)]
            .get_or_init(make)
            .as_ref()
            .map_err(Clone::clone)
    }

    /// A range of the source, in the user's file.
    pub fn locate(&self, range: Range<usize>) -> Location {
        let Location { file, span } = &self.place;
        let inside = |offset: usize| (span.start + offset).min(span.end);
        if self.detached.is_some() {
            self.place.clone()
        } else {
            file.at(inside(range.start)..inside(range.end))
        }
    }

    pub(super) fn locate_line(&self, line: usize) -> Location {
        match self.detached {
            Some(_) => self.place.clone(),
            None => self
                .place
                .file
                .line(self.place.line_and_column().0 + line.saturating_sub(1)),
        }
    }
}
