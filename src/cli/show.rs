//! `show`. The doc comments on the flags are the text of `--help`.

use std::mem::ManuallyDrop;

use clap::{ArgGroup, Args};

use super::console::{Console, print_text};
use super::flags::RunFlags;
use super::{Exit, Outcome, Stop, commands};
use crate::options::{Options, Show};
use crate::output;

#[derive(Debug, Args)]
#[command(group(
    ArgGroup::new("shown")
        .args(["select", "selector", "inline"])
        .required(true)
        .conflicts_with_all(["show_failures", "test_before_commit", "standalone"])
))]
pub struct ShowFlags {
    /// A query to take instead of a node's. It may have Jinja, refs and macros
    #[arg(long, value_name = "SQL", allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["incremental", "exclude"])]
    inline: Option<String>,

    /// The query of an incremental model's later runs, instead of its first build's
    #[arg(long)]
    incremental: bool,

    /// Give at most this many rows. As in dbt, -1 gives all [default: all]
    #[arg(long, value_name = "ROWS", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(i32).range(-1..))]
    limit: Option<i32>,

    /// With --defer-target or --defer, read these models from this target all the same
    #[arg(long, value_name = "NODE,...", value_delimiter = ',')]
    own: Vec<String>,

    /// Leave out the sql_header, and the statements that the profile puts before a session
    #[arg(long)]
    bare: bool,

    /// Print instead a read-only script whose output is the catalog that the query needs
    #[arg(long, conflicts_with = "bare")]
    probe: bool,

    #[command(flatten)]
    run: RunFlags,
}

impl ShowFlags {
    fn options(&self) -> Options {
        let show = Show {
            inline: self.inline.clone(),
            incremental: self.incremental,
            own: self.own.clone(),
            limit: self.limit.and_then(|rows| rows.try_into().ok()),
        };
        Options {
            show: Some(show),
            ..self.run.options()
        }
    }
}

pub(super) fn run(flags: &ShowFlags, console: &Console) -> Outcome {
    if flags.probe {
        return commands::probe(flags.run.baseline(), flags.options(), console);
    }

    let run = ManuallyDrop::new(commands::select(
        flags.run.baseline(),
        flags.options(),
        console,
    )?);
    let query = run.query(&console.diagnostics)?;
    console.stop_on_errors()?;
    let query = query.ok_or(Stop::EarlierErrors)?;
    console.flush();

    if flags.bare {
        print_text(&format!("{}\n", query.sql.as_str()))?;
    } else {
        print_text(&output::query_in_session(&run.manifest, &query))?;
    }
    Ok(Exit::Done)
}
