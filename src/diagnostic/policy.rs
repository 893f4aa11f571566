//! Which of dbt's warnings are errors, and which are silenced.
//!
//! <https://docs.getdbt.com/reference/global-configs/warnings>

use super::{Diagnostic, Level};

/// `warn_error` and `warn_error_options`. The lists hold the names of dbt's events.
#[derive(Debug, Clone, Default)]
pub struct WarningPolicy {
    /// `warn_error`, which outranks the rest.
    pub raises_all: bool,
    /// `error: all`, to which `warn` and `silence` make exceptions.
    pub raises_others: bool,
    pub error: Vec<String>,
    pub warn: Vec<String>,
    pub silence: Vec<String>,
}

impl WarningPolicy {
    pub fn raises(&self, event: &str) -> bool {
        let is_excepted = names(&self.warn, event) || names(&self.silence, event);
        let is_chosen = self.raises_others || names(&self.error, event);
        self.raises_all || (is_chosen && !is_excepted)
    }

    /// The message as the user is to get it, unless it is silenced.
    pub fn apply(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        let (Level::Warning, Some(event)) = (diagnostic.level, diagnostic.event) else {
            return Some(diagnostic);
        };

        if self.raises(event) {
            let setting = if self.raises_all {
                "warn_error"
            } else {
                "warn_error_options"
            };
            let why =
                format!("`{setting}` makes an error of this warning, which dbt calls {event}");
            return Some(diagnostic.with_level(Level::Error).note(why, None));
        }
        (!names(&self.silence, event)).then_some(diagnostic)
    }
}

fn names(list: &[String], event: &str) -> bool {
    list.iter().any(|name| name == event)
}
