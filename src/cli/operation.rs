//! `run-operation`. The doc comments on the flags are the text of `--help`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use super::commands;
use super::console::{Console, print};
use super::environment::variable;
use super::flags::ProjectFlags;
use super::staged::{self, StagedFlags};
use super::{Exit, Outcome};
use crate::options::{Operation, Options};
use crate::output::{self, Stream};
use crate::pipeline::{Baseline, NO_PROGRESS};
use crate::settings::variables;

#[derive(Debug, Args)]
pub struct OperationFlags {
    /// The macro to call
    #[arg(value_name = "[PACKAGE.]MACRO")]
    name: String,

    /// The macro's arguments, as in '{days: 7}'
    // An empty value is likely an unset shell variable, and must not run the macro with its defaults.
    #[arg(long, value_name = "YAML", overrides_with = "args")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    args: Option<String>,

    /// Leave out the commands that only the engine's own client understands
    #[arg(long, conflicts_with = "staged")]
    plain: bool,

    /// Run the statements in one transaction, and roll it back
    #[arg(long, conflicts_with = "probe")]
    dry_run: bool,

    /// Print instead a read-only script whose output is the catalog that the macro needs
    #[arg(long, conflicts_with_all = ["plain", "staged"])]
    probe: bool,

    #[command(flatten)]
    stages: StagedFlags,

    /// With --staged, the folder that gets <dialect>/ [default: the project's target-path]
    #[arg(long, env = variable!("TARGET_PATH"), value_name = "DIR")]
    target_path: Option<PathBuf>,

    #[command(flatten)]
    project: ProjectFlags,
}

impl OperationFlags {
    pub fn is_staged(&self) -> bool {
        self.stages.staged
    }

    pub fn stream(&self) -> Stream {
        if self.plain {
            Stream::Plain
        } else {
            Stream::ForClient
        }
    }

    fn options(&self) -> Options {
        let operation = Operation {
            name: self.name.clone(),
            arguments: self.args.clone(),
        };
        Options {
            operation: Some(operation),
            dry_run: self.dry_run,
            ..self.project.options()
        }
    }
}

pub(super) fn run(flags: &OperationFlags, console: &Console) -> Outcome {
    variables::refuse_in_operation()?;
    if flags.probe {
        return commands::probe(Baseline::default(), flags.options(), console);
    }
    if flags.is_staged() {
        let target_path = flags.target_path.as_deref();
        return staged::compile(
            &flags.stages,
            Baseline::default(),
            flags.options(),
            target_path,
            console,
        );
    }

    let run = commands::select(Baseline::default(), flags.options(), console)?;
    let scripts = run.compile(&console.diagnostics, NO_PROGRESS)?;
    let command = format!("run-operation {}", flags.name);
    staged::recommend(&command, scripts.dialect(), console);
    console.stop_on_errors()?;
    output::check_stream(scripts.compilation(), flags.stream())?;

    let dialect = scripts.dialect();
    console.finish(&format!(
        "Compiled the operation {} for {dialect}",
        flags.name
    ));

    print(|out| scripts.write_stream(out, flags.stream()))?;
    Ok(Exit::Done)
}
