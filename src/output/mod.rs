//! Where scripts go: the target directory, or a stream for the engine's client.

pub mod checksum;
mod compilation;
mod directory;
mod dry_run;
pub mod folder;
mod freshness;
mod job;
mod listing;
mod make;
mod manifest_file;
mod migration;
mod probe;
mod queries;
mod screening;
mod stream;

pub use compilation::Compilation;
pub use directory::write_directory;
pub use dry_run::check_dry_run;
pub use folder::Changes;
pub use freshness::freshness;
pub use job::{share_a_phase, target_key, version_of};
pub use make::round::{NodeProbe, Staged, Turn, Turns, write_round};
pub use make::shell_word;
pub use make::state::{RunState, run_start};
pub use migration::MigrationScript;
pub use probe::probe;
pub use queries::query_in_session;
pub use stream::{Stream, check_stream, failure, write_stream};
