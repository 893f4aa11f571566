//! The commands and their own flags. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::environment::{switch, variable};
use super::flags::{ProjectFlags, RunFlags};
use super::operation::OperationFlags;
use super::show::ShowFlags;
use super::staged::StagedFlags;
use crate::diff::Format;
use crate::lineage;
use crate::output::Stream;

const EXAMPLES: &str = "\
Examples:
  delsert compile                              Write a script for each node to target/<dialect>/
  delsert compile --stdout -s +orders | psql   Build orders and all that it reads
  delsert diff --base main                     See what a branch changes, and what that will break
  delsert probe | psql > delsert-catalog.json  Tell the compiler the columns of your sources";

const COMPILE_HELP: &str = "\
Examples:
  delsert compile && make -j8 -k -C target/postgres
  delsert compile --staged && make -j8 -k -C target/postgres
  delsert compile --stdout --select state:modified+ --base main | psql";

const SHOW_HELP: &str = "\
Examples:
  delsert show -s orders --limit 5 | psql
  delsert show --inline \"select count(*) from {{ ref('orders') }}\" | psql";

const SNAPSHOT_HELP: &str = "\
Example:
  delsert snapshot && git add sql-snapshots";

const DIFF_HELP: &str = "\
Exits with 0 if they are the same, 1 if they differ, and 2 if they could not be compared.

Example:
  delsert diff --base origin/main --format markdown --fail-on hazard";

const MIGRATE_HELP: &str = "\
Example:
  delsert migrate --base main | psql && delsert compile --stdout | psql";

const OPERATION_HELP: &str = "\
Example:
  delsert run-operation grant_select --args '{role: reporter}' | psql";

const LS_HELP: &str = "\
Example:
  delsert ls --select +orders --format mermaid";

const LINEAGE_HELP: &str = "\
Examples:
  delsert lineage +orders.total     What the column is made from, and what chooses its rows
  delsert lineage raw.sales.tax+    What is made from the column
  delsert lineage orders            Both ways, for every column";

const PROBE_HELP: &str = "\
Example:
  delsert probe | psql > delsert-catalog.json";

const FRESHNESS_HELP: &str = "\
Example:
  delsert source freshness --select source:app | psql";

const COMPLETIONS_HELP: &str = "\
Example:
  delsert completions bash > ~/.local/share/bash-completion/completions/delsert";

/// Compiles a dbt project into SQL scripts, without a database connection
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
    #[command(after_help = COMPILE_HELP)]
    Compile(CompileFlags),

    /// Print the query of one model, snapshot, data test or analysis
    #[command(after_help = SHOW_HELP)]
    Show(ShowFlags),

    /// Record the generated SQL in files that are meant to be committed
    #[command(after_help = SNAPSHOT_HELP)]
    Snapshot(RunFlags),

    /// Compare the generated SQL with the snapshots, or with a git revision
    #[command(after_help = DIFF_HELP)]
    Diff {
        /// The form of the report
        #[arg(long, value_enum, default_value_t)]
        format: Format,
        /// What makes the exit status 1
        #[arg(long, value_enum, default_value_t)]
        fail_on: FailOn,
        #[command(flatten)]
        flags: RunFlags,
    },

    /// Print the script that brings stored tables in line with a change, without a full refresh
    #[command(after_help = MIGRATE_HELP)]
    Migrate(MigrateFlags),

    /// Print a script of the statements that a macro runs
    #[command(after_help = OPERATION_HELP)]
    RunOperation(OperationFlags),

    /// List the selected nodes
    #[command(
        visible_alias = "list",
        after_help = LS_HELP
    )]
    Ls {
        /// How to print each node
        #[arg(long, visible_alias = "output", value_enum, default_value_t)]
        format: Listing,
        #[command(flatten)]
        flags: RunFlags,
    },

    /// Show where a column comes from, and where it goes
    #[command(after_help = LINEAGE_HELP)]
    Lineage {
        /// A node or one of its columns. A + before it looks only upstream, and one after it downstream
        #[arg(value_name = "[+]NODE[.COLUMN][+]")]
        request: String,
        /// The form of the answer
        #[arg(long, value_enum, default_value_t)]
        format: lineage::Format,
        #[command(flatten)]
        flags: ProjectFlags,
    },

    /// Print a read-only script whose output is a catalog
    #[command(after_help = PROBE_HELP)]
    Probe(RunFlags),

    /// Check the sources
    #[command(subcommand)]
    Source(SourceCommand),

    /// Print completions for a shell
    #[command(after_help = COMPLETIONS_HELP)]
    Completions {
        /// The shell that is to read them
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Subcommand)]
pub enum SourceCommand {
    /// Print a read-only script that says how old each source is, and fails if one is too old
    #[command(after_help = FRESHNESS_HELP)]
    Freshness(RunFlags),
}

impl Command {
    /// The form of the SQL that the command prints, if it prints any.
    pub fn stream(&self) -> Option<Stream> {
        match self {
            Self::Compile(flags) => flags.stream(),
            Self::RunOperation(flags) if flags.is_staged() => None,
            Self::RunOperation(flags) => Some(flags.stream()),
            Self::Migrate(_) | Self::Probe(_) | Self::Source(_) | Self::Show(_) => {
                Some(Stream::ForClient)
            }
            _ => None,
        }
    }
}

#[derive(Debug, Args)]
pub struct CompileFlags {
    /// Print the scripts in the order to run them
    #[arg(long, conflicts_with = "staged")]
    stdout: bool,
    /// Leave out the commands that only the engine's own client understands
    #[arg(long, requires = "stdout", conflicts_with = "staged")]
    plain: bool,
    /// After a failure, skip only what waits for it and still run on-run-end, as `dbt build` does
    #[arg(long, alias = "no-fail-fast")]
    pub keep_going: bool,
    /// Run everything in one transaction, and roll it back. It needs --stdout
    #[arg(long)]
    pub dry_run: bool,
    /// The folder that gets <dialect>/ [default: the project's target-path]
    #[arg(long, env = variable!("TARGET_PATH"), value_name = "DIR")]
    pub target_path: Option<PathBuf>,
    #[command(flatten)]
    pub stages: StagedFlags,
    #[command(flatten)]
    pub run: RunFlags,
}

impl CompileFlags {
    /// `None` for a compile to the target directory.
    pub fn stream(&self) -> Option<Stream> {
        if !self.stdout {
            None
        } else if self.plain {
            Some(Stream::Plain)
        } else {
            Some(Stream::ForClient)
        }
    }
}

#[derive(Debug, Args)]
pub struct MigrateFlags {
    /// Drop the relations that are no longer built, and the columns that are no longer selected
    #[arg(long)]
    pub allow_drops: bool,
    /// Run the steps, and roll them back
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub run: RunFlags,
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

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Messages")]
pub struct Messages {
    /// Print only errors
    #[arg(short, long, global = true, env = variable!("QUIET"), value_parser = switch("QUIET"))]
    pub quiet: bool,

    /// Treat warnings as errors, and fail the tests that warn
    #[arg(long, global = true, env = variable!("WARN_ERROR"), value_parser = switch("WARN_ERROR"))]
    pub warn_error: bool,

    /// Which of dbt's warnings are errors, as in '{error: all, warn: [LogTestResult]}'
    #[arg(long, global = true, value_name = "YAML")]
    pub warn_error_options: Option<String>,

    /// The form of errors and warnings
    #[arg(
        long,
        global = true,
        value_enum,
        default_value_t,
        value_name = "FORMAT"
    )]
    pub message_format: MessageFormat,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stream_of(line: &str) -> Option<Stream> {
        Arguments::parse_from(line.split(' ')).command.stream()
    }

    #[test]
    fn only_commands_that_print_sql_have_a_stream() {
        assert_eq!(stream_of("delsert compile"), None);
        assert_eq!(stream_of("delsert diff"), None);
        assert_eq!(stream_of("delsert probe"), Some(Stream::ForClient));
        assert_eq!(
            stream_of("delsert compile --stdout"),
            Some(Stream::ForClient)
        );
        assert_eq!(
            stream_of("delsert compile --stdout --plain"),
            Some(Stream::Plain)
        );
    }
}
