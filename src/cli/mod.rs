//! The command line: arguments, the environment and the exit status. SQL goes to standard output,
//! and all else to standard error.

mod arguments;
mod bad_usage;
mod commands;
mod console;
mod dbt_usage;
mod environment;
mod flags;
mod freshness;
mod inputs;
mod listing;
mod operation;
mod review;
mod show;
mod staged;
mod summary;

use std::io::{self, IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use clap::Parser;

use crate::diagnostic::{Diagnostic, Level};
use crate::dialect::Dialect;
use crate::output::{self, Stream};
use crate::{machine, pipeline};
use arguments::{Arguments, Command};
use console::Console;

/// The exit status.
#[derive(Debug, Clone, Copy)]
enum Exit {
    Done = 0,
    /// The project has errors. For `diff`, there are differences.
    Failed = 1,
    /// Bad usage, or a file that cannot be read or written. For `diff`, any error.
    Trouble = 2,
}

/// Why a command did not come to its end.
enum Stop {
    Error(Diagnostic),
    /// The console holds the errors already.
    EarlierErrors,
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

type Outcome<T = Exit> = Result<T, Stop>;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    machine::start_with_small_pages();
    let exit = match bad_usage::refuse_one_dash().and_then(|()| Arguments::try_parse()) {
        Ok(arguments) => run(&arguments),
        Err(error) => explain_usage(&error),
    };
    ExitCode::from(exit as u8)
}

fn run(arguments: &Arguments) -> Exit {
    let console = Console::new(arguments.messages.clone());
    match execute_on_threads(&arguments.command, &console) {
        Ok(exit) => return exit,
        Err(Stop::Error(error)) => console.diagnostics.push(error),
        Err(Stop::EarlierErrors) => {}
    }

    let diagnostics = console.fail();
    if let Some(stream) = arguments.command.stream() {
        print_failing_script(console.dialect.get().copied(), stream);
    }

    let is_fatal = diagnostics.iter().any(|it| it.level == Level::Fatal);
    if let Command::Diff { format, .. } = arguments.command {
        review::print_failure(diagnostics, format);
        return Exit::Trouble;
    }
    if is_fatal {
        Exit::Trouble
    } else {
        Exit::Failed
    }
}

fn execute_on_threads(command: &Command, console: &Console) -> Outcome {
    // A panic is caught, since even a bug of ours must not let the pipe succeed.
    let execute = AssertUnwindSafe(|| commands::execute(command, console));
    match pipeline::with_large_stacks(|| panic::catch_unwind(execute))? {
        Ok(outcome) => outcome,
        Err(_) => Err(Diagnostic::fatal("delsert has a bug; please report it").into()),
    }
}

/// Prints the help, the version or what is wrong with the arguments. clap gives all as errors.
fn explain_usage(error: &clap::Error) -> Exit {
    // If standard error is closed, there is nowhere left to say so.
    let _ = match dbt_usage::explain(error) {
        Some(answer) => writeln!(anstream::stderr(), "{}", answer.to_text()),
        None => error.print(),
    };
    if !error.use_stderr() {
        return Exit::Done;
    }

    let words: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let is_piped = !io::stdout().is_terminal();
    if let Some(stream) = bad_usage::intended_stream(&words, error, is_piped) {
        print_failing_script(None, stream);
    }
    Exit::Trouble
}

/// Makes the client at the other end of the pipe fail too.
fn print_failing_script(dialect: Option<&dyn Dialect>, stream: Stream) {
    // The command has failed already, so one more error would change nothing.
    let _ = console::print_text(&output::failure(dialect, stream));
}
