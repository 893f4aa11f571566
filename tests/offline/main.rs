//! The tests that need no database.

mod ci;
mod column_knowledge;
mod command_line;
mod context;
mod diff;
mod diff_git;
mod diff_reach;
mod diff_words;
mod finer_filters;
mod flags;
mod graph;
mod hazards;
mod imports;
mod limits;
mod lineage;
mod manual;
mod messages;
mod migrate;
mod misspellings;
mod reference;
mod released_snapshots;
mod runtime;
mod saved_files;
mod seeds;
mod settings;
mod stored_names;
#[path = "../workspace.rs"]
mod workspace;
mod wrong_names;
