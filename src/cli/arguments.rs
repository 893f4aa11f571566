//! The command line. dbt's flags keep their names, their short forms and their `DBT_*` variables.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use jiff::Timestamp;

use crate::options::{Clock, Criteria, Indirect, Options};
use crate::{diff, variables};

/// The name of the variable that a flag is to read.
macro_rules! variable {
    ($setting:literal) => {
        variable_name(
            $setting,
            concat!("DBT_ENGINE_", $setting),
            concat!("DBT_", $setting),
        )
    };
}

const EXAMPLES: &str = "\
Examples:
  delsert compile                              Write a script for each node to target/<dialect>/
  delsert compile --stdout -s +orders | psql   Build orders and all that it reads
  delsert diff --base main                     See what a branch changes, and what that will break
  delsert probe | psql > delsert-catalog.json  Tell the compiler the columns of your sources";

/// Compiles a dbt project into self-contained SQL scripts, without a database connection
#[derive(Debug, Parser)]
#[command(name = "delsert", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub messages: Messages,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Write the scripts to the target directory, or print them for the engine's client
    #[command(
        after_help = "Examples:\n  delsert compile && make -j8 -k -C target/postgres\n  delsert compile --stdout --select state:modified+ --base main | psql"
    )]
    Compile {
        /// Print the scripts in the order to run them
        #[arg(long)]
        stdout: bool,
        /// Leave out the commands that only the engine's own client understands
        #[arg(long, requires = "stdout")]
        plain: bool,
        /// The folder that gets <dialect>/ [default: the project's target-path]
        #[arg(long, env = variable!("TARGET_PATH"), value_name = "DIR")]
        target_path: Option<PathBuf>,
        #[command(flatten)]
        project: ProjectFlags,
    },
    /// Record the generated SQL in files that are meant to be committed
    #[command(after_help = "Example:\n  delsert snapshot && git add sql-snapshots")]
    Snapshot(ProjectFlags),
    /// Compare the generated SQL with the snapshots, or with a git revision
    #[command(
        after_help = "Exits with 0 if they are the same, 1 if they differ, and 2 if they could not be compared.\n\nExample:\n  delsert diff --base origin/main --format markdown --fail-on hazard"
    )]
    Diff {
        #[arg(long, value_enum, default_value_t)]
        format: diff::Format,
        /// What makes the exit status 1
        #[arg(long, value_enum, default_value_t)]
        fail_on: FailOn,
        #[command(flatten)]
        project: ProjectFlags,
    },
    /// List the selected nodes
    #[command(
        visible_alias = "list",
        after_help = "Example:\n  delsert ls --select +orders --format mermaid"
    )]
    Ls {
        #[arg(long, visible_alias = "output", value_enum, default_value_t)]
        format: Listing,
        #[command(flatten)]
        project: ProjectFlags,
    },
    /// Print a read-only script whose output is a catalog
    #[command(after_help = "Example:\n  delsert probe | psql > delsert-catalog.json")]
    Probe(ProjectFlags),
    /// Print completions for a shell
    #[command(
        after_help = "Example:\n  delsert completions bash > ~/.local/share/bash-completion/completions/delsert"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum FailOn {
    #[default]
    Change,
    Hazard,
    Never,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Listing {
    /// As --select takes them
    #[default]
    Selector,
    Name,
    Path,
    /// One object to a line
    Json,
    /// A flowchart
    Mermaid,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum MessageFormat {
    #[default]
    Text,
    /// One object to a line
    Json,
}

#[derive(Debug, Clone, Copy, Args)]
#[command(next_help_heading = "Messages")]
pub struct Messages {
    /// Print only errors
    #[arg(short, long, global = true, env = variable!("QUIET"), value_parser = switch("QUIET"))]
    pub quiet: bool,
    /// Treat warnings as errors
    #[arg(long, global = true, env = variable!("WARN_ERROR"), value_parser = switch("WARN_ERROR"))]
    pub warn_error: bool,
    #[arg(
        long,
        global = true,
        value_enum,
        default_value_t,
        value_name = "FORMAT"
    )]
    pub message_format: MessageFormat,
}

#[derive(Debug, Args)]
pub struct ProjectFlags {
    /// [default: the nearest folder upwards with a dbt_project.yml]
    #[arg(long, env = variable!("PROJECT_DIR"), value_name = "DIR", help_heading = "Project")]
    project_dir: Option<PathBuf>,
    /// Where profiles.yml is [default: here, the project, then ~/.dbt]
    #[arg(long, env = variable!("PROFILES_DIR"), value_name = "DIR", help_heading = "Project")]
    profiles_dir: Option<PathBuf>,
    /// The profile to use instead of the project's
    #[arg(long, env = variable!("PROFILE"), help_heading = "Project")]
    profile: Option<String>,
    /// The profile's output to use instead of its default
    #[arg(short, long, env = variable!("TARGET"), help_heading = "Project")]
    target: Option<String>,
    /// The engine to compile for, instead of the profile's type
    #[arg(long, value_parser = clap::builder::PossibleValuesParser::new(crate::dialect::names()), help_heading = "Project")]
    dialect: Option<String>,
    /// Instead of the profile's
    #[arg(long, help_heading = "Project")]
    schema: Option<String>,
    /// Instead of the profile's
    #[arg(long, help_heading = "Project")]
    database: Option<String>,
    /// Variables, as in '{start: 2024-01-01}'
    #[arg(long, value_name = "YAML", help_heading = "Project")]
    vars: Option<String>,
    /// A probe's output, a schema dump or dbt's catalog.json [default: delsert-catalog.json, if it is there]
    #[arg(long, value_name = "FILE", help_heading = "Project")]
    catalog: Option<PathBuf>,

    /// The nodes to take: names, paths, tag:, source: and more, with + and @ for their neighbours
    #[arg(short, long, short_alias = 'm', alias = "models", num_args = 1.., value_name = "SELECTOR", help_heading = "Selection")]
    select: Vec<String>,
    /// The nodes to leave out
    #[arg(long, num_args = 1.., value_name = "SELECTOR", help_heading = "Selection")]
    exclude: Vec<String>,
    /// A selector of selectors.yml
    #[arg(
        long,
        value_name = "NAME",
        conflicts_with = "select",
        help_heading = "Selection"
    )]
    selector: Option<String>,
    /// Take only these: model, seed, snapshot, test, unit_test
    #[arg(
        long,
        alias = "resource-types",
        env = variable!("RESOURCE_TYPES"),
        num_args = 1..,
        value_name = "TYPE",
        help_heading = "Selection"
    )]
    resource_type: Vec<String>,
    /// Leave these out
    #[arg(
        long,
        alias = "exclude-resource-types",
        env = variable!("EXCLUDE_RESOURCE_TYPES"),
        num_args = 1..,
        value_name = "TYPE",
        help_heading = "Selection"
    )]
    exclude_resource_type: Vec<String>,
    /// Which tests come with the selected nodes
    #[arg(
        long,
        env = variable!("INDIRECT_SELECTION"),
        value_enum,
        ignore_case = true,
        default_value_t,
        value_name = "MODE",
        help_heading = "Selection"
    )]
    indirect_selection: Indirect,
    /// The snapshots, for `snapshot`, `diff` and state: [default: sql-snapshots in the project]
    #[arg(long, value_name = "DIR", help_heading = "Selection")]
    pub snapshot_dir: Option<PathBuf>,
    /// Compare with this git revision instead of the snapshots
    #[arg(long, value_name = "GIT_REV", help_heading = "Selection")]
    pub base: Option<String>,

    /// Build incremental models from nothing
    #[arg(
        short,
        long,
        env = variable!("FULL_REFRESH"),
        value_parser = switch("FULL_REFRESH"),
        help_heading = "Scripts"
    )]
    full_refresh: bool,
    /// Keep each test's failing rows in a table
    #[arg(long, env = variable!("STORE_FAILURES"), value_parser = switch("STORE_FAILURES"), help_heading = "Scripts")]
    store_failures: bool,
    /// Where microbatch models start, in UTC [default: by the clock of the run]
    #[arg(
        long,
        env = variable!("EVENT_TIME_START"),
        requires = "event_time_end",
        value_parser = time,
        value_name = "TIME",
        help_heading = "Scripts"
    )]
    event_time_start: Option<Timestamp>,
    /// Where they end
    #[arg(
        long,
        env = variable!("EVENT_TIME_END"),
        requires = "event_time_start",
        value_parser = time,
        value_name = "TIME",
        help_heading = "Scripts"
    )]
    event_time_end: Option<Timestamp>,
    /// The time that templates see, in UTC. Scripts that depend on it then do not expire
    #[arg(long, value_parser = time, value_name = "TIME", help_heading = "Scripts")]
    clock: Option<Timestamp>,
    /// Fail on SQL that the parser does not know, instead of warning
    #[arg(long, help_heading = "Scripts")]
    strict_sql: bool,
}

fn variable_name(
    setting: &str,
    preferred: &'static str,
    plain: &'static str,
) -> Option<&'static str> {
    match variables::find(setting) {
        Some((name, _)) if name == preferred => Some(preferred),
        // clap would take the empty text for a value.
        None if std::env::var_os(plain).is_some() => None,
        _ => Some(plain),
    }
}

fn switch(setting: &'static str) -> impl Fn(&str) -> Result<bool, String> + Clone {
    move |text| variables::switch(setting, text)
}

/// A variable holds its whole list in one value.
fn words(values: &[String]) -> Vec<String> {
    values
        .iter()
        .flat_map(|value| value.split_whitespace())
        .map(String::from)
        .collect()
}

fn time(text: &str) -> Result<Timestamp, String> {
    let in_utc = || {
        text.parse::<jiff::civil::DateTime>()
            .and_then(|civil| jiff::tz::Offset::UTC.to_timestamp(civil))
    };
    text.parse()
        .or_else(|_| in_utc())
        .map_err(|_| "expected a date or a time, such as 2024-01-31 or '2024-01-31 10:00'".into())
}

impl ProjectFlags {
    /// Fails if `state:` would compare with our snapshots while a variable names dbt's artifacts instead.
    pub fn refuse_state_variable(&self) -> crate::diagnostic::Result<()> {
        let selects_by_state = self
            .select
            .iter()
            .chain(&self.exclude)
            .any(|selector| selector.contains("state:"));
        if !selects_by_state || self.base.is_some() || self.snapshot_dir.is_some() {
            return Ok(());
        }

        match variables::find("STATE").or_else(|| variables::find("ARTIFACT_STATE_PATH")) {
            Some((name, _)) => {
                let message = format!(
                    "{name} names a manifest of dbt's for `state:`, which delsert cannot read"
                );
                let help = format!(
                    "unset {name}, or say what to compare with by --base or --snapshot-dir"
                );
                Err(crate::diagnostic::Diagnostic::fatal(message).help(help))
            }
            None => Ok(()),
        }
    }

    pub fn options(&self) -> Options {
        let nearest = || {
            let depth = std::env::current_dir()
                .ok()?
                .ancestors()
                .position(|dir| dir.join(crate::project::PROJECT_FILE).is_file())?;
            Some(std::iter::repeat_n("..", depth).collect::<PathBuf>()).filter(|_| depth > 0)
        };
        Options {
            project_dir: self
                .project_dir
                .clone()
                .or_else(nearest)
                .unwrap_or(".".into()),
            working_dir: None,
            profiles_dir: self.profiles_dir.clone(),
            profile: self.profile.clone(),
            target: self.target.clone(),
            dialect: self.dialect.clone(),
            schema: self.schema.clone(),
            database: self.database.clone(),
            vars: self.vars.clone(),
            criteria: Criteria {
                select: self.select.clone(),
                exclude: self.exclude.clone(),
                selector: self.selector.clone(),
                resource_types: words(&self.resource_type),
                excluded_resource_types: words(&self.exclude_resource_type),
                indirect: self.indirect_selection,
            },
            full_refresh: self.full_refresh,
            store_failures: self.store_failures,
            catalog: self.catalog.clone(),
            clock: Clock {
                now: self.clock.unwrap_or_else(Timestamp::now),
                pinned: self.clock.is_some(),
            },
            event_times: self.event_time_start.zip(self.event_time_end),
            strict_sql: self.strict_sql,
        }
    }
}
