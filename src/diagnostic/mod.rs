//! Messages with a file, a span and help.

mod collection;
mod invisible;
mod outline;
mod policy;
mod render;
mod source;

use std::fmt::{self, Display};
use std::ops::Deref;
use std::path::Path;

pub use collection::{Diagnostics, locked};
pub use invisible::invisible_name;
pub use policy::WarningPolicy;
pub use source::{Location, SourceFile};

pub type Result<T> = std::result::Result<T, Diagnostic>;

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

/// One message for the user. Its details are boxed, which keeps every [`Result`] small.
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
    /// dbt's name for a warning that it gives too, as `warn_error_options` takes it.
    pub event: Option<&'static str>,
    /// An answer from the database may mend it.
    pub needs_probe: bool,
    /// How often its template has printed the same line before.
    pub repeat: usize,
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
            event: None,
            needs_probe: false,
            repeat: 0,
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

    /// A failure of the file system. `action` is a verb, such as "read".
    pub fn io(action: &str, path: &Path, error: impl Display) -> Self {
        Self::fatal(format!("cannot {action} {}: {error}", path.display()))
    }

    /// Sets the place, unless a more exact one is known already.
    pub fn at(mut self, location: Location) -> Self {
        if self.location.is_some() {
            return self;
        }
        let location = location.exact();
        let names_one_already = self.message.contains("(U+");
        if self.level != Level::Info
            && !names_one_already
            && let Some(note) = invisible::note_on_line(&location)
        {
            self.0.notes.push((note, None));
        }
        self.0.location = Some(location);
        self
    }

    pub fn note(mut self, note: impl Into<String>, location: Option<Location>) -> Self {
        self.0
            .notes
            .push((note.into(), location.map(|place| place.exact())));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Takes the other's location and notes, such as the chain of macro calls that led there.
    pub fn in_place_of(mut self, other: &Self) -> Self {
        self.0.location.clone_from(&other.location);
        self.0.notes.clone_from(&other.notes);
        self
    }

    /// Names the node that cannot compile because of this.
    pub fn stops(mut self, node: String) -> Self {
        self.0.nodes = vec![node];
        self
    }

    /// Marks a warning that dbt gives too, under this name.
    pub fn event(mut self, name: &'static str) -> Self {
        self.0.event = Some(name);
        self
    }

    pub fn needing_probe(mut self) -> Self {
        self.0.needs_probe = true;
        self
    }

    pub fn set_repeat(&mut self, repeat: usize) {
        self.0.repeat = repeat;
    }

    pub fn with_level(mut self, level: Level) -> Self {
        self.0.level = level;
        self
    }

    /// Adds "did you mean", if one of `known` is close to `given`.
    pub fn suggest<S: AsRef<str>>(self, given: &str, known: impl IntoIterator<Item = S>) -> Self {
        match closest(given, known) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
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

impl Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// The name that takes the fewest edits to reach from `given`, if a typing mistake could explain
/// them. Of several as close, it is the first in alphabetical order.
fn closest<S: AsRef<str>>(given: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    let given = given.to_lowercase();
    let most_edits = (given.len() / 3).clamp(1, 4);

    let mut candidates = vec![];
    for name in known {
        let name = name.as_ref();
        // The lengths rule out most names, at far less cost than the distance.
        if name.len().abs_diff(given.len()) > most_edits {
            continue;
        }
        let edits = strsim::osa_distance(&given, &name.to_lowercase());
        if edits <= most_edits {
            candidates.push((edits, name.to_owned()));
        }
    }

    let (_, name) = candidates.into_iter().min()?;
    Some(name)
}

/// Names in backticks, joined by commas.
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let quoted: Vec<String> = names
        .into_iter()
        .map(|name| format!("`{}`", name.as_ref()))
        .collect();
    quoted.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_close_name_is_suggested() {
        let known = ["orders", "Borders", "customers"];
        assert_eq!(closest("ORDRES", known).unwrap(), "orders");
        assert_eq!(closest("border", known).unwrap(), "Borders");
        assert_eq!(closest("items", known), None);
    }

    #[test]
    fn the_first_place_that_is_set_stays() {
        let file = SourceFile::new("a.sql", "select 1");
        let error = Diagnostic::error("wrong")
            .at(file.at(7..8))
            .at(file.start());
        assert_eq!(error.location.as_ref().unwrap().span, 7..8);
    }
}
