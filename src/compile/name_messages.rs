//! The words for a name that an engine will not find, or will find twice.

use super::doubt::FOLLOWS_A_FAULT;
use super::wrong_names::WrongName;
use crate::diagnostic::{Diagnostic, Level, Location, invisible_name, listed};
use crate::ir::has_placeholders;
use crate::resolve::{Meant, NameFault, Problem, Searched};

const MOST_SHOWN_COLUMNS: usize = 20;
const MOST_SHOWN_TABLES: usize = 5;

const WAY_OUT: &str = "if the name is right, set `meta: {delsert: {check_sql: false}}`";

impl WrongName {
    /// `owner` is the query's, such as "`orders`". `None` for a fault that is not worth a message.
    pub fn in_query(
        fault: &NameFault,
        owner: &str,
        place: impl FnOnce() -> Location,
    ) -> Option<Self> {
        Self::new(fault, || {
            Diagnostic::error(format!("in {owner}: {}", complaint(fault))).at(place())
        })
    }

    /// Adds the advice to an `error`, and makes it a warning if the fault is in doubt.
    pub fn new(fault: &NameFault, error: impl FnOnce() -> Diagnostic) -> Option<Self> {
        // An invisible character has a warning of its own, and some engines take it for a space.
        if fault.name.chars().any(|it| invisible_name(it).is_some()) {
            return None;
        }
        if has_placeholders(&fault.name) || fault.tables.iter().any(has_unsettled_names) {
            return None;
        }

        let mut message = with_advice(error(), fault);
        if let Some(doubt) = fault.doubt() {
            message = softened(message, doubt);
        }
        let name = fault.name.clone();
        Some(Self { name, message })
    }
}

/// Whether a name of the table is left to the run, or is a mistake that is reported upstream.
fn has_unsettled_names(table: &Searched) -> bool {
    let mut names = table.columns.names().chain(table.name.as_deref());
    names.any(has_placeholders) || table.doubt.as_deref() == Some(FOLLOWS_A_FAULT)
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
            match fault.meant {
                None => message.suggest(name, columns),
                // A name in quotes is more often misspelt than meant as text.
                Some(Meant::Text) => message
                    .help("double quotes make a name, and text goes in single quotes")
                    .suggest(name, columns),
                Some(Meant::Alias) => message.help(
                    "this engine does not let the query use its own alias here: \
                     repeat the expression, or give the name in a CTE",
                ),
                Some(Meant::DatePart) => message.help(
                    "this engine takes a bare word for a column, and not for a part of a date: \
                     `dbt.dateadd`, `dbt.datediff` and `dbt.date_trunc` write each engine's own form",
                ),
            }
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
        None => "its input".to_owned(),
    };
    let shown = listed(table.columns.names().take(MOST_SHOWN_COLUMNS));
    match table.columns.len() {
        0 => format!("{owner} has no columns"),
        1..=MOST_SHOWN_COLUMNS => format!("{owner} has {shown}"),
        count => format!(
            "{owner} has {shown} and {} more",
            count - MOST_SHOWN_COLUMNS
        ),
    }
}
