//! The tests that need no database.

mod command_line;
mod diff;
mod imports;
mod jinja;
mod limits;
mod messages;
mod settings;
mod stored_names;
#[path = "../workspace.rs"]
mod workspace;
