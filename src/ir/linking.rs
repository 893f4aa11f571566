//! Where a script finds the fixed routines that it calls, on an engine whose scripts call any.

use std::sync::Arc;

#[derive(Debug, Clone, Default)]
pub enum Linking {
    /// The script carries those that it needs, and installs nothing.
    #[default]
    Standalone,
    /// `runtime.sql` has installed them.
    Installed(Arc<RuntimeSchema>),
}

/// The schema that holds the installed routines.
#[derive(Debug)]
pub struct RuntimeSchema {
    /// As stored. It has only [characters that need no escape](Self::allows).
    pub name: String,
    /// The target's own schema, whose owner is trusted with the routines.
    pub target: String,
    /// How long the record of runs keeps a row. `None` if runs are not recorded.
    pub keep_runs_days: Option<u32>,
}

impl RuntimeSchema {
    pub const KEEP_RUNS_DAYS: u32 = 30;

    /// The name is pasted into the routines' text, and there also into strings and formats.
    pub fn allows(character: char) -> bool {
        character.is_alphanumeric() || "_-. ".contains(character)
    }
}

impl Linking {
    pub fn records_runs(&self) -> bool {
        matches!(self, Self::Installed(schema) if schema.keep_runs_days.is_some())
    }
}
