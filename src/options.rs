//! What the user asks of a run.

use std::path::PathBuf;

use jiff::tz::Offset;
use jiff::{Span, Timestamp};

/// The settings of one run. Most are dbt's flags of the same name.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The folder that holds `dbt_project.yml`.
    pub project_dir: PathBuf,
    /// Where the profile and the installed packages are, if the project is a copy from another
    /// revision.
    pub working_dir: Option<PathBuf>,

    /// The folder that holds `profiles.yml`.
    pub profiles_dir: Option<PathBuf>,
    /// The profile to use in place of the one that the project names.
    pub profile: Option<String>,
    /// The target to use in place of the profile's default.
    pub target: Option<String>,
    /// The snapshots chose `target`, and the user did not.
    pub target_is_recorded: bool,
    /// Another run defers to `target`, and needs only its names.
    pub target_is_deferred_to: bool,
    /// The engine to write for, in place of the target's `type`.
    pub dialect: Option<String>,
    /// The schema to use in place of the target's.
    pub schema: Option<String>,
    /// The database to use in place of the target's.
    pub database: Option<String>,

    /// Values for `var()`, as a YAML mapping.
    pub vars: Option<String>,
    /// Which nodes to compile.
    pub criteria: Criteria,
    /// What `ref` and `source` read.
    pub inputs: Inputs,
    /// The macro to call, in place of any node or hook.
    pub operation: Option<Operation>,
    /// The one query to print, in place of any script.
    pub show: Option<Show>,
    /// The target directory also gets each node's bare query.
    pub writes_queries: bool,
    /// Incremental models and seeds are built from nothing.
    pub full_refresh: bool,
    /// Tests keep their failing rows in tables.
    pub store_failures: bool,
    /// A failing test prints up to this many of its rows.
    pub show_failures: Option<u32>,
    /// A node's own data tests run inside its transaction, unless its config says otherwise.
    pub test_before_commit: bool,
    /// Each script carries the routines that it calls, and no runtime is installed.
    pub standalone: bool,
    /// A failure skips only the nodes that wait for it, and the run's last hooks still run.
    pub keep_going: bool,
    /// The run undoes all that it does.
    pub dry_run: bool,
    /// The scripts go into a stream of plain SQL, which records nothing.
    pub plain: bool,
    /// The compile is one of a staged run, which has to notice an edit of the project.
    pub staged: bool,
    /// The scripts are only to be compared, so how they are linked must not follow the selection.
    pub for_review: bool,
    /// The compile keeps what each query reads, for the graph of the columns.
    pub traces_lineage: bool,

    /// A file that describes the database.
    pub catalog: Option<PathBuf>,
    /// The time that templates see.
    pub clock: Clock,
    /// The window of microbatch models, where it does not come from the run's clock.
    pub event_times: Option<(Timestamp, Timestamp)>,
    /// SQL that the parser does not know is an error, not a warning.
    pub strict_sql: bool,
    /// A test that warns fails, and the warnings that dbt also gives are errors.
    pub warn_error: bool,
    /// Which of dbt's warnings are errors or silenced, as a YAML mapping.
    pub warn_error_options: Option<String>,
}

impl Options {
    /// The options of `delsert compile` with no flags, for the project in this folder.
    pub fn for_project(project_dir: impl Into<PathBuf>) -> Self {
        Self {
            project_dir: project_dir.into(),
            clock: Clock {
                now: Timestamp::now(),
                pinned: false,
                run_id: None,
            },
            ..Self::default()
        }
    }

    /// The window of microbatch models, if a flag gives it.
    pub(crate) fn batch_window(&self) -> Option<(Timestamp, Timestamp)> {
        self.sampled().or(self.event_times)
    }

    /// The start and the end of `--sample`.
    pub(crate) fn sampled(&self) -> Option<(Timestamp, Timestamp)> {
        Some(self.inputs.sample?.bounds(self.clock.now))
    }
}

/// Where `ref` and `source` read from, and how many rows. By default it is all rows of this target.
#[derive(Debug, Clone, Default)]
pub struct Inputs {
    /// The target whose relations stand for the nodes that are not selected.
    pub defer_target: Option<String>,
    /// The relations in dbt's manifest.json stand for those of them that this target lacks.
    pub defer: bool,
    /// The folder of that manifest, from the project's.
    pub state: Option<PathBuf>,
    /// The folder to defer to in place of `state`.
    pub defer_state: Option<PathBuf>,
    /// They stand even for those that this target has.
    pub favor_state: bool,
    /// Queries read no rows.
    pub empty: bool,
    /// Models read only these rows of the inputs that have an `event_time`.
    pub sample: Option<Sample>,
}

impl Inputs {
    /// Whether templates can tell these from the default.
    pub(crate) fn differ_from_default(&self) -> bool {
        self.defer_target.is_some()
            || self.defer
            || self.favor_state
            || self.cutting_flag().is_some()
    }

    /// The flag by which queries read less than all rows, if one is given.
    pub(crate) fn cutting_flag(&self) -> Option<&'static str> {
        if self.empty {
            return Some("--empty");
        }
        self.sample.map(|_| "--sample")
    }
}

/// A range of event times, which has its start and lacks its end.
#[derive(Debug, Clone, Copy)]
pub enum Sample {
    /// It ends with the clock.
    Last(Span),
    /// A start and an end.
    Between(Timestamp, Timestamp),
}

impl Sample {
    /// Its start and its end.
    pub(crate) fn bounds(self, now: Timestamp) -> (Timestamp, Timestamp) {
        match self {
            Self::Between(start, end) => (start, end),
            Self::Last(span) => {
                let start = Offset::UTC.to_datetime(now).saturating_sub(span);
                (
                    Offset::UTC.to_timestamp(start).unwrap_or(Timestamp::MIN),
                    now,
                )
            }
        }
    }
}

/// A date or a time. One without an offset is in UTC, so that every machine gives the same answer.
pub(crate) fn parse_time(text: &str) -> Option<Timestamp> {
    if let Ok(time) = text.parse() {
        return Some(time);
    }
    Offset::UTC.to_timestamp(text.parse().ok()?).ok()
}

/// What `run-operation` calls.
#[derive(Debug, Clone)]
pub struct Operation {
    /// `macro` or `package.macro`.
    pub name: String,
    /// The macro's keyword arguments, as a YAML mapping.
    pub arguments: Option<String>,
}

/// What `show` prints.
#[derive(Debug, Clone, Default)]
pub struct Show {
    /// A template to take in place of a node.
    pub inline: Option<String>,
    /// The query of a later run, and not that of the first build.
    pub incremental: bool,
    /// The most rows that it may give.
    pub limit: Option<u32>,
    /// The names or ids of the nodes that are not deferred.
    pub own: Vec<String>,
}

/// Which nodes to take.
/// <https://docs.getdbt.com/reference/node-selection/syntax>
#[derive(Debug, Clone, Default)]
pub struct Criteria {
    /// The arguments of `--select`.
    pub select: Vec<String>,
    /// The arguments of `--exclude`.
    pub exclude: Vec<String>,
    /// The name of a selector in `selectors.yml`.
    pub selector: Option<String>,
    /// The only types of node to take, unless it is empty.
    pub resource_types: Vec<String>,
    /// The types of node to leave out.
    pub excluded_resource_types: Vec<String>,
    /// Which tests come with the selected nodes, in place of the project's `indirect_selection`.
    pub indirect: Option<Indirect>,
}

impl Criteria {
    /// Whether `--exclude` names the whole of this package. Beside a selector it has no effect.
    pub(crate) fn excludes_package(&self, package: &str) -> bool {
        let mut terms = self.exclude.iter().flat_map(|text| text.split_whitespace());
        self.selector.is_none() && terms.any(|term| term.strip_prefix("package:") == Some(package))
    }
}

/// Which tests come with the nodes that a selector names.
// The comments on the variants are also the text of `--help`.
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
    /// When the run counts as started.
    pub now: Timestamp,
    /// The user chose it, so a script that depends on it does not expire.
    pub pinned: bool,
    /// The `invocation_id` of a run that has begun.
    pub run_id: Option<u128>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deprecation_date_may_have_a_time_and_a_zone() {
        let midnight = parse_time("2031-01-02").unwrap();
        assert_eq!(parse_time("2031-01-02 00:00:00.00"), Some(midnight));
        assert_eq!(parse_time("2031-01-02T01:00:00+01:00"), Some(midnight));
    }
}
