//! The table of every setting that dbt Core 1.11 and its adapters read, with what delsert does about each.
//!
//! A setting is honoured, has no effect on the database, or is refused with a reason. The tests
//! hold the table against dbt's own names, against our code and against docs/settings.md.

mod adapters;
mod config;
mod names;
mod project;
#[cfg(test)]
mod tests;
pub mod variables;

pub use adapters::Adapter;
pub use config::CONFIG;
pub use names::{PROPERTIES, events, misspelling, near, parts_of};
pub use project::{FLAGS, PROJECT};

/// The settings that can stand in one place, such as a profile.
#[derive(Debug, Clone, Copy)]
pub struct List(&'static [Row]);

#[derive(Debug)]
struct Row {
    /// With spaces between them.
    names: &'static str,
    support: Support,
}

#[derive(Debug)]
enum Support {
    Honoured,
    /// It concerns dbt's logs, speed, files or connection, or nodes that build nothing.
    NoEffect,
    Refused(Refusal),
}

/// Why a setting is refused. A value that Python takes for false asks for nothing, and is let through.
#[derive(Debug)]
pub struct Refusal {
    /// What it tells dbt to do, in words that follow "tells dbt to".
    pub effect: &'static str,
    pub scope: Scope,
}

/// Where dbt acts on a setting. Elsewhere it passes over the setting, and so do we.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scope {
    Everywhere,
    /// On nodes whose `materialized` is this.
    Materialized(&'static str),
    /// On nodes that build a relation other than a view.
    Tables,
    /// On an external model, and on a source that a selected node reads.
    Files,
}

const fn honoured(names: &'static str) -> Row {
    Row {
        names,
        support: Support::Honoured,
    }
}

const fn no_effect(names: &'static str) -> Row {
    Row {
        names,
        support: Support::NoEffect,
    }
}

const fn refused(names: &'static str, effect: &'static str) -> Row {
    let refusal = Refusal {
        effect,
        scope: Scope::Everywhere,
    };
    Row {
        names,
        support: Support::Refused(refusal),
    }
}

impl Row {
    fn names(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.names.split_whitespace()
    }

    /// Narrows a refusal to where dbt acts on the setting.
    const fn on(mut self, scope: Scope) -> Self {
        if let Support::Refused(refusal) = &mut self.support {
            refusal.scope = scope;
        }
        self
    }
}

impl List {
    pub fn names(self) -> impl Iterator<Item = &'static str> + Clone {
        self.0.iter().flat_map(Row::names)
    }

    pub fn has(self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }

    pub fn honours(self, name: &str) -> bool {
        let rows = self.0.iter();
        let honoured = rows.filter(|row| matches!(row.support, Support::Honoured));
        honoured.flat_map(Row::names).any(|known| known == name)
    }

    /// The settings that are refused, each with its name.
    pub fn refusals(self) -> impl Iterator<Item = (&'static str, &'static Refusal)> {
        let rows = self.0.iter().filter_map(|row| match &row.support {
            Support::Refused(refusal) => Some((row, refusal)),
            Support::Honoured | Support::NoEffect => None,
        });
        rows.flat_map(|(row, refusal)| row.names().map(move |name| (name, refusal)))
    }
}

impl Refusal {
    /// The message for the setting that `subject` names. It never holds the value, which may be a secret.
    pub fn message(&self, subject: &str) -> String {
        format!(
            "{subject} tells dbt to {}, which delsert cannot do",
            self.effect
        )
    }
}
