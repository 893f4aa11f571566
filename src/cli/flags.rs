//! The flags of every command that reads a project, and the `Options` that they stand for.
//!
//! dbt's flags keep their names, their short forms and their `DBT_*` variables. The doc comments
//! on the fields are the text of `--help`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;
use jiff::Timestamp;

use super::environment::{switch, variable};
use super::inputs::InputFlags;
use crate::dialect;
use crate::options::{self, Clock, Criteria, Indirect, Options};
use crate::pipeline::Baseline;
use crate::project::PROJECT_FILE;

#[derive(Debug, Args)]
pub struct RunFlags {
    #[command(flatten)]
    project: ProjectFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    scripts: ScriptFlags,
    #[command(flatten)]
    pub inputs: InputFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Project")]
pub struct ProjectFlags {
    /// The project's folder [default: the nearest folder upwards with a dbt_project.yml]
    #[arg(long, env = variable!("PROJECT_DIR"), value_name = "DIR")]
    project_dir: Option<PathBuf>,

    /// Where profiles.yml is [default: here, the project, then ~/.dbt]
    #[arg(long, env = variable!("PROFILES_DIR"), value_name = "DIR")]
    profiles_dir: Option<PathBuf>,

    /// The profile to use instead of the project's
    #[arg(long, env = variable!("PROFILE"))]
    profile: Option<String>,

    /// The profile's output to use instead of its default
    #[arg(short, long, env = variable!("TARGET"))]
    target: Option<String>,

    /// The engine to compile for, instead of the profile's type
    #[arg(long, value_parser = PossibleValuesParser::new(dialect::names()))]
    dialect: Option<String>,

    /// The schema to use instead of the profile's
    #[arg(long)]
    schema: Option<String>,

    /// The database to use instead of the profile's
    #[arg(long)]
    database: Option<String>,

    /// Variables, as in '{start: 2024-01-01}'
    #[arg(long, value_name = "YAML")]
    vars: Option<String>,

    /// A probe's output, a schema dump or dbt's catalog.json
    /// [default: delsert-catalog.json, if it is there]
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Selection")]
struct SelectionFlags {
    /// The nodes to take: names, paths, tag:, source: and more, with + and @ for their neighbours
    #[arg(short, long, short_alias = 'm', aliases = ["models", "model"], num_args = 1.., value_name = "SELECTOR")]
    select: Vec<String>,

    /// The nodes to leave out
    #[arg(long, num_args = 1.., value_name = "SELECTOR")]
    exclude: Vec<String>,

    /// A selector of selectors.yml
    #[arg(long, value_name = "NAME", conflicts_with = "select")]
    selector: Option<String>,

    /// Take only these types of node: model, seed, snapshot, test, unit_test
    #[arg(
        long,
        alias = "resource-types",
        env = variable!("RESOURCE_TYPES"),
        num_args = 1..,
        value_name = "TYPE"
    )]
    resource_type: Vec<String>,

    /// Leave out these types of node
    #[arg(
        long,
        alias = "exclude-resource-types",
        env = variable!("EXCLUDE_RESOURCE_TYPES"),
        num_args = 1..,
        value_name = "TYPE"
    )]
    exclude_resource_type: Vec<String>,

    /// Which tests come with the selected nodes [default: the project's flag, or eager]
    #[arg(
        long,
        env = variable!("INDIRECT_SELECTION"),
        value_enum,
        ignore_case = true,
        value_name = "MODE"
    )]
    indirect_selection: Option<Indirect>,

    /// The snapshots, for `snapshot`, `diff` and state: [default: sql-snapshots in the project]
    #[arg(long, value_name = "DIR")]
    snapshot_dir: Option<PathBuf>,

    /// Compare with this git revision instead of the snapshots
    #[arg(long, value_name = "GIT_REV")]
    base: Option<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Scripts")]
struct ScriptFlags {
    /// Build incremental models from nothing
    #[arg(short, long, env = variable!("FULL_REFRESH"), value_parser = switch("FULL_REFRESH"))]
    full_refresh: bool,

    /// Keep each test's failing rows in a table
    #[arg(long, env = variable!("STORE_FAILURES"), value_parser = switch("STORE_FAILURES"))]
    store_failures: bool,

    /// Print up to this many rows of each test that fails or warns
    #[arg(long, value_name = "ROWS", value_parser = clap::value_parser!(u32).range(1..))]
    show_failures: Option<u32>,

    /// Run a model's own tests inside its transaction, so that rows which fail them are never visible
    #[arg(long)]
    test_before_commit: bool,

    /// Put the routines into each PostgreSQL script, instead of installing them with runtime.sql
    #[arg(long)]
    standalone: bool,

    /// Where microbatch models start, in UTC [default: by the clock of the run]
    #[arg(
        long,
        env = variable!("EVENT_TIME_START"),
        requires = "event_time_end",
        value_parser = parse_time,
        value_name = "TIME"
    )]
    event_time_start: Option<Timestamp>,

    /// Where microbatch models end, in UTC
    #[arg(
        long,
        env = variable!("EVENT_TIME_END"),
        requires = "event_time_start",
        value_parser = parse_time,
        value_name = "TIME"
    )]
    event_time_end: Option<Timestamp>,

    /// The time that templates see, in UTC. Scripts that depend on it then do not expire
    #[arg(long, value_parser = parse_time, value_name = "TIME")]
    clock: Option<Timestamp>,

    /// Fail on SQL that the parser does not know, instead of warning
    #[arg(long)]
    strict_sql: bool,
}

impl RunFlags {
    pub fn options(&self) -> Options {
        let Self {
            project,
            selection,
            scripts,
            inputs,
        } = self;
        let clock = Clock {
            now: scripts.clock.unwrap_or_else(Timestamp::now),
            pinned: scripts.clock.is_some(),
            run_id: None,
        };

        Options {
            criteria: selection.criteria(),
            inputs: inputs.inputs(),
            full_refresh: scripts.full_refresh,
            store_failures: scripts.store_failures,
            show_failures: scripts.show_failures,
            test_before_commit: scripts.test_before_commit,
            standalone: scripts.standalone,
            clock,
            event_times: scripts.event_time_start.zip(scripts.event_time_end),
            strict_sql: scripts.strict_sql,
            ..project.options()
        }
    }

    pub fn baseline(&self) -> Baseline {
        Baseline {
            snapshot_dir: self.selection.snapshot_dir.clone(),
            revision: self.selection.base.clone(),
        }
    }

    /// Whether the target is the one that `DBT_TARGET` names, which is a default of the user's too.
    pub fn has_target_of_environment(&self) -> bool {
        let named = variable!("TARGET").and_then(|name| std::env::var(name).ok());
        named == self.project.target
    }
}

impl ProjectFlags {
    pub fn options(&self) -> Options {
        let project_dir = self.project_dir.clone().unwrap_or_else(nearest_project);
        Options {
            profiles_dir: self.profiles_dir.clone(),
            profile: self.profile.clone(),
            target: self.target.clone(),
            dialect: self.dialect.clone(),
            schema: self.schema.clone(),
            database: self.database.clone(),
            vars: self.vars.clone(),
            catalog: self.catalog.clone(),
            ..Options::for_project(project_dir)
        }
    }
}

impl SelectionFlags {
    fn criteria(&self) -> Criteria {
        Criteria {
            select: self.select.clone(),
            exclude: self.exclude.clone(),
            selector: self.selector.clone(),
            resource_types: split_words(&self.resource_type),
            excluded_resource_types: split_words(&self.exclude_resource_type),
            indirect: self.indirect_selection,
        }
    }
}

/// The nearest folder upwards that holds a project, or else the current one. The path is relative,
/// so that messages stay short.
fn nearest_project() -> PathBuf {
    let current = std::env::current_dir().unwrap_or_default();
    let levels_up = current
        .ancestors()
        .position(|dir| dir.join(PROJECT_FILE).is_file());

    match levels_up {
        None | Some(0) => PathBuf::from("."),
        Some(levels) => std::iter::repeat_n("..", levels).collect(),
    }
}

/// A flag takes several values, but its variable holds the whole list in one.
fn split_words(values: &[String]) -> Vec<String> {
    values
        .iter()
        .flat_map(|value| value.split_whitespace())
        .map(String::from)
        .collect()
}

pub(super) fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    options::parse_time(text)
        .ok_or("expected a date or a time, such as 2024-01-31 or '2024-01-31 10:00'")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_in_utc_unless_it_has_an_offset() {
        let parsed = |text| parse_time(text).unwrap().to_string();

        assert_eq!(parsed("2024-01-31"), "2024-01-31T00:00:00Z");
        assert_eq!(parsed("2024-01-31 10:00"), "2024-01-31T10:00:00Z");
        assert_eq!(parsed("2024-01-31T10:00+02:00"), "2024-01-31T08:00:00Z");
        assert!(parse_time("2024-02-31").is_err());
    }

    #[test]
    fn a_list_may_come_in_one_value() {
        let values = ["model  seed".to_owned(), "test".to_owned()];
        assert_eq!(split_words(&values), ["model", "seed", "test"]);
    }
}
