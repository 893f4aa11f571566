//! The tests that need no database.

mod command_line;
mod jinja;
mod limits;
mod sql;
#[path = "../workspace.rs"]
mod workspace;
