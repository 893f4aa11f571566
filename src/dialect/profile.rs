//! A profile's target, as a dialect reads it.

use crate::diagnostic::{Diagnostic, Result};

/// Fields are rendered only when they are asked for, so a password never is.
pub trait ProfileFields {
    fn text(&self, field: &str) -> Result<Option<String>>;

    /// The entries of a field that is a mapping.
    fn entries(&self, field: &str) -> Result<Vec<ProfileEntry>>;

    /// The entries of each item of a field that is a list. Those of an inner mapping have names such
    /// as `options.type`, and an item that is no mapping has one entry without a name.
    fn items(&self, field: &str) -> Result<Vec<Vec<ProfileEntry>>>;
}

pub struct ProfileEntry {
    pub name: String,
    /// `None` if it reads a secret, or a variable that is not set. That fails only a dialect that
    /// wants the entry.
    pub value: Option<String>,
}

impl ProfileEntry {
    pub(super) fn for_script(&self) -> Result<String> {
        self.value.clone().ok_or_else(|| {
            Diagnostic::error(format!(
                "the profile's setting `{}` cannot go into a script",
                self.name
            ))
            .help("it reads a secret, or a variable that is not set")
        })
    }
}
