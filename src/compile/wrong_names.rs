//! Messages for the names that an engine will not find, or will find twice.

use super::host::NodeHost;
use crate::diagnostic::{Diagnostic, Level, Location, listed};
use crate::resolve::{NameFault, Problem, Searched};

const MOST_SHOWN_COLUMNS: usize = 20;
const MOST_SHOWN_TABLES: usize = 5;

const WAY_OUT: &str = "if the name is right, set `meta: {delsert: {check_sql: false}}`";

impl NodeHost {
    /// An error if the fault is certain, and otherwise a warning.
    pub fn name_message(&self, fault: &NameFault, place: Location) -> Diagnostic {
        let text = format!("in `{}`: {}", self.node().label(), complaint(fault));
        let message = with_advice(Diagnostic::error(text).at(place), fault);
        match fault.doubt() {
            Some(doubt) => softened(message, doubt),
            None => message,
        }
    }

    /// The node is still rendered to its end, so that those downstream get its columns.
    pub fn report_name(&self, message: Diagnostic) {
        if !self.is_selected() || self.mocks.is_some() {
            return;
        }
        if message.is_error() {
            self.state().has_wrong_name = true;
            let label = self.node().label();
            self.compiler.diagnostics.push(message.stops(label));
        } else {
            self.compiler.diagnostics.push(message);
        }
    }
}

/// Makes a warning of an error, and says why.
pub(super) fn softened(message: Diagnostic, reason: &str) -> Diagnostic {
    if !message.is_error() {
        return message;
    }
    let note = format!("this is only a warning, because {reason}");
    let warning = message.with_level(Level::Warning).note(note, None);
    match warning.help.clone() {
        Some(help) => warning.help(format!("{help}\n{WAY_OUT}")),
        None => warning.help(WAY_OUT),
    }
}

fn complaint(fault: &NameFault) -> String {
    let name = &fault.name;
    match fault.problem {
        Problem::MissingColumn => format!("there is no column `{name}`"),
        Problem::AmbiguousColumn => format!("the column `{name}` is ambiguous"),
        Problem::MissingTable => format!("there is no table or alias `{name}` here"),
    }
}

fn with_advice(mut message: Diagnostic, fault: &NameFault) -> Diagnostic {
    let name = &fault.name;
    let table_names = fault.tables.iter().filter_map(|it| it.name.as_deref());
    let table_names: Vec<&str> = table_names.collect();

    match fault.problem {
        Problem::MissingColumn => {
            for table in fault.tables.iter().take(MOST_SHOWN_TABLES) {
                message = message.note(columns_note(table), None);
            }
            let columns = fault.tables.iter().flat_map(|it| it.columns.names());
            message.suggest(name, columns)
        }
        Problem::AmbiguousColumn => match table_names[..] {
            [first, _, ..] => message
                .note(format!("it is in {}", listed(&table_names)), None)
                .help(format!("say which, such as `{first}.{name}`")),
            _ => message.help("give one of the columns of that name another"),
        },
        Problem::MissingTable if table_names.is_empty() => message,
        Problem::MissingTable => message
            .note(format!("the query reads {}", listed(&table_names)), None)
            .suggest(name, table_names),
    }
}

fn columns_note(table: &Searched) -> String {
    let owner = match &table.name {
        Some(name) => format!("`{name}`"),
        None => "the query's input".to_owned(),
    };
    let shown = listed(table.columns.names().take(MOST_SHOWN_COLUMNS));
    match table.columns.len() {
        0 => format!("{owner} has no columns"),
        ..=MOST_SHOWN_COLUMNS => format!("{owner} has {shown}"),
        count => format!(
            "{owner} has {shown} and {} more",
            count - MOST_SHOWN_COLUMNS
        ),
    }
}
