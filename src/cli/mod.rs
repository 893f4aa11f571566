//! Arguments, the environment, the clock and the exit status. SQL goes to standard output, and all else to standard error.

mod arguments;
mod commands;
mod console;
mod listing;
mod run;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::diagnostic::Diagnostic;
use crate::{limits, output, variables};
use arguments::{Arguments, Command};
use console::Console;

const DONE: u8 = 0;
/// Errors in the project; for `diff`, differences.
const FAILED: u8 = 1;
/// Bad usage or I/O; for `diff`, any error.
const TROUBLE: u8 = 2;

pub fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            let _ = error.print();
            if error.use_stderr()
                && std::env::args_os().any(|word| word == "--stdout" || word == "probe")
            {
                let _ =
                    console::print(|out| out.write_all(output::failure(None, false).as_bytes()));
            }
            return ExitCode::from(if error.use_stderr() { TROUBLE } else { DONE });
        }
    };
    let console = Console::new(arguments.messages);
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(limits::STACK_BYTES)
        .build();
    // Even a bug of ours must not let the pipeline succeed.
    let work = std::panic::AssertUnwindSafe(|| execute(&arguments.command, &console));
    let outcome = match pool {
        Ok(pool) => pool
            .install(|| std::panic::catch_unwind(work))
            .unwrap_or_else(|_| {
                Err(Some(Diagnostic::fatal(
                    "delsert has a bug; please report it",
                )))
            }),
        Err(error) => Err(Some(Diagnostic::fatal(format!(
            "cannot start threads: {error}"
        )))),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| {
        console.diagnostics.extend(error);
        let is_trouble = console.fail() || matches!(arguments.command, Command::Diff { .. });
        let plain = match arguments.command {
            Command::Compile {
                stdout: true,
                plain,
                ..
            } => Some(plain),
            Command::Probe(_) => Some(false),
            _ => None,
        };
        let _ = plain.map(|plain| {
            console::print(|out| {
                out.write_all(output::failure(console.dialect.get().copied(), plain).as_bytes())
            })
        });
        if is_trouble { TROUBLE } else { FAILED }
    }))
}

/// A command's exit status, or that it stopped: with one more error, or for those already collected.
type Outcome<T = u8> = Result<T, Option<Diagnostic>>;

fn execute(command: &Command, console: &Console) -> Outcome {
    if let Command::Compile { project, .. } = command {
        variables::refuse_lacking()?;
        project.refuse_state_variable()?;
    }

    match command {
        Command::Compile {
            stdout: true,
            plain,
            project,
            ..
        } => commands::stream(project, *plain, console),
        Command::Compile {
            target_path,
            project,
            ..
        } => commands::compile(project, target_path.as_deref(), console),
        Command::Snapshot(project) => commands::snapshot(project, console),
        Command::Diff {
            format,
            fail_on,
            project,
        } => commands::diff(project, *format, *fail_on, console),
        Command::Ls { format, project } => commands::ls(project, *format, console),
        Command::Probe(project) => commands::probe(project, console),
        Command::Completions { shell } => {
            let mut script = vec![];
            clap_complete::generate(*shell, &mut Arguments::command(), "delsert", &mut script);
            console::print(|out| out.write_all(&script))?;
            Ok(DONE)
        }
    }
}
