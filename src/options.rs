//! What the user asks of a run.

use std::path::PathBuf;

use jiff::Timestamp;

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub project_dir: PathBuf,
    /// Where the profile and the installed packages are, if the project is a copy from another revision.
    pub working_dir: Option<PathBuf>,
    pub profiles_dir: Option<PathBuf>,
    pub profile: Option<String>,
    pub target: Option<String>,
    pub dialect: Option<String>,
    pub schema: Option<String>,
    pub database: Option<String>,
    /// YAML.
    pub vars: Option<String>,
    pub criteria: Criteria,
    pub full_refresh: bool,
    pub store_failures: bool,
    pub catalog: Option<PathBuf>,
    pub clock: Clock,
    /// The window of microbatch models, where it does not come from the run's clock.
    pub event_times: Option<(Timestamp, Timestamp)>,
    /// SQL that the parser does not know is an error, not a warning.
    pub strict_sql: bool,
}

/// Which nodes to take.
#[derive(Debug, Clone, Default)]
pub struct Criteria {
    pub select: Vec<String>,
    pub exclude: Vec<String>,
    pub selector: Option<String>,
    pub resource_types: Vec<String>,
    pub excluded_resource_types: Vec<String>,
    pub indirect: Indirect,
}

/// Which tests come with the nodes that a selector names.
#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Indirect {
    /// Those that read any of them
    #[default]
    Eager,
    /// Those that read only them and their ancestors
    Buildable,
    /// Those that read only them
    Cautious,
    /// None
    Empty,
}

/// The time that templates see, if they ask.
#[derive(Debug, Clone, Copy, Default)]
pub struct Clock {
    pub now: Timestamp,
    /// The user chose it, so a script that depends on it does not expire.
    pub pinned: bool,
}
