//! Messages with a file, a span and help.

mod render;

use std::ops::{Deref, Range};
use std::sync::Arc;

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// A file of the user's, as messages show it.
#[derive(Debug, Default)]
pub struct SourceFile {
    /// Relative to the project, with forward slashes.
    pub path: String,
    pub text: String,
    /// The file may hold passwords, so messages never quote it.
    pub private: bool,
}

impl SourceFile {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            text: text.into(),
            private: false,
        })
    }

    pub fn at(self: &Arc<Self>, span: Range<usize>) -> Location {
        Location {
            file: self.clone(),
            span,
        }
    }

    pub fn start(self: &Arc<Self>) -> Location {
        self.at(0..0)
    }

    /// A line counted from 1, without its indentation.
    pub fn line(self: &Arc<Self>, number: usize) -> Location {
        let start = self
            .text
            .split_inclusive('\n')
            .take(number.saturating_sub(1))
            .map(str::len)
            .sum::<usize>();
        let line = self.text[start..].lines().next().unwrap_or("");
        self.at(start + line.len() - line.trim_start().len()..start + line.len())
    }
}

#[derive(Debug, Clone)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub span: Range<usize>,
}

impl Location {
    /// The next place where `word` stands, or this place if there is none.
    pub fn find(&self, word: &str) -> Location {
        let text = &self.file.text;
        let from = text.floor_char_boundary(self.span.start);
        let inside_word = |c: char| c.is_alphanumeric() || c == '_';
        let mut places = text[from..]
            .match_indices(word)
            .map(|(at, _)| from + at..from + at + word.len());
        let alone = |at: &Range<usize>| {
            !text[..at.start].ends_with(inside_word) && !text[at.end..].starts_with(inside_word)
        };
        places
            .find(alone)
            .map_or_else(|| self.clone(), |span| self.file.at(span))
    }

    /// Both counted from 1; the column in characters.
    pub fn line_and_column(&self) -> (usize, usize) {
        let before = &self.file.text[..self.file.text.floor_char_boundary(self.span.start)];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        (
            before.matches('\n').count() + 1,
            before[line_start..].chars().count() + 1,
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// What a template printed with `log` or `print`.
    Info,
    Warning,
    /// A mistake in the project.
    Error,
    /// Bad usage, or a file that cannot be read or written.
    Fatal,
}

#[derive(Debug, Clone)]
pub struct Diagnostic(Box<Details>);

#[derive(Debug, Clone)]
pub struct Details {
    pub level: Level,
    pub message: String,
    pub location: Option<Location>,
    /// Further facts, such as the chain of macro calls.
    pub notes: Vec<(String, Option<Location>)>,
    pub help: Option<String>,
    /// The nodes that cannot compile because of it.
    pub nodes: Vec<String>,
}

impl Diagnostic {
    pub fn new(level: Level, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            level,
            message: message.into(),
            location: None,
            notes: vec![],
            help: None,
            nodes: vec![],
        }))
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Level::Error, message)
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Level::Warning, message)
    }

    pub fn fatal(message: impl Into<String>) -> Self {
        Self::new(Level::Fatal, message)
    }

    pub fn io(action: &str, path: &std::path::Path, error: impl std::fmt::Display) -> Self {
        Self::fatal(format!("cannot {action} {}: {error}", path.display()))
    }

    /// Sets the place, unless a more exact one is known already.
    pub fn at(mut self, location: Location) -> Self {
        self.0.location.get_or_insert(location);
        self
    }

    pub fn note(mut self, note: impl Into<String>, location: Option<Location>) -> Self {
        self.0.notes.push((note.into(), location));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub fn stops(mut self, node: String) -> Self {
        self.0.nodes = vec![node];
        self
    }

    pub fn with_level(mut self, level: Level) -> Self {
        self.0.level = level;
        self
    }

    /// Adds "did you mean", if one of `known` is close to `given`.
    pub fn suggest<S: AsRef<str>>(self, given: &str, known: impl IntoIterator<Item = S>) -> Self {
        let given = given.to_lowercase();
        let allowed = (given.len() / 3).clamp(1, 4);
        let near = known
            .into_iter()
            .filter(|name| name.as_ref().len().abs_diff(given.len()) <= allowed);
        let scored = near.map(|name| {
            (
                strsim::osa_distance(&given, &name.as_ref().to_lowercase()),
                name.as_ref().to_owned(),
            )
        });
        match scored.min() {
            Some((distance, name)) if distance <= allowed => {
                self.help(format!("did you mean `{name}`?"))
            }
            _ => self,
        }
    }

    pub fn is_error(&self) -> bool {
        matches!(self.level, Level::Error | Level::Fatal)
    }
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// All that one run has to say, from every stage and thread.
#[derive(Debug, Default)]
pub struct Diagnostics(std::sync::Mutex<Vec<Diagnostic>>);

impl Diagnostics {
    pub fn push(&self, diagnostic: Diagnostic) {
        self.extend([diagnostic]);
    }

    pub fn extend(&self, more: impl IntoIterator<Item = Diagnostic>) {
        locked(&self.0).extend(more);
    }

    /// The value of a result, with its error kept for the report.
    pub fn keep<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn any(&self, test: impl Fn(&Diagnostic) -> bool) -> bool {
        locked(&self.0).iter().any(test)
    }

    /// Everything so far, errors last, by file and place, each message once.
    pub fn take(&self) -> Vec<Diagnostic> {
        let place = |d: &Diagnostic| {
            d.location
                .as_ref()
                .map(|at| (at.file.path.clone(), at.span.start))
        };
        let mut collected = std::mem::take(&mut *locked(&self.0));
        // Threads finish in any order. Of several alike, the one with the least detour is kept.
        collected.sort_by_cached_key(|d| (d.is_error().then_some(d.notes.len()), d.nodes.clone()));
        let mut distinct = indexmap::IndexMap::<_, Diagnostic>::new();
        for diagnostic in collected {
            let key = (
                place(&diagnostic),
                diagnostic.message.clone(),
                diagnostic
                    .notes
                    .first()
                    .filter(|note| note.1.is_none())
                    .map(|note| note.0.clone()),
            );
            distinct
                .entry(key)
                .and_modify(|kept| kept.0.nodes.extend(diagnostic.nodes.clone()))
                .or_insert(diagnostic);
        }
        let mut all: Vec<Diagnostic> = distinct.into_values().collect();
        all.sort_by_cached_key(|d| {
            (
                d.is_error(),
                place(d),
                d.is_error().then(|| d.message.clone()),
            )
        });
        all
    }
}

/// Locks a mutex. Nothing here holds one across a broken invariant, so poisoning carries no news.
pub fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Names in backticks, joined by commas.
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    names
        .into_iter()
        .map(|name| format!("`{}`", name.as_ref()))
        .collect::<Vec<_>>()
        .join(", ")
}
