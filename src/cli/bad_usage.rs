//! Whether arguments that could not be parsed were to print a script. If so, the pipe has to fail.

use clap::CommandFactory;
use clap::error::{ContextKind, ErrorKind};

use super::arguments::Arguments;
use super::dbt_usage;
use crate::output::Stream;

/// clap would take `-stdout` for `-s tdout`, and the pipe would succeed with nothing built.
pub(super) fn refuse_one_dash() -> Result<(), clap::Error> {
    if std::env::args_os().any(|word| word == "-stdout") {
        let message = "`-stdout` needs two dashes";
        return Err(Arguments::command().error(ErrorKind::InvalidValue, message));
    }
    Ok(())
}

/// The form of the SQL that the arguments were to print, if they were to print any.
pub(super) fn intended_stream(
    words: &[String],
    error: &clap::Error,
    is_piped: bool,
) -> Option<Stream> {
    let is_plain = words.iter().any(|word| word == "--plain");
    let meant_stdout = error
        .get(ContextKind::SuggestedArg)
        .is_some_and(|flag| flag.to_string() == "--stdout");
    let names_stdout = |word: &String| word.trim_start_matches('-').starts_with("stdout");
    let asks_for_stdout = meant_stdout || words.iter().any(names_stdout);

    let prints_script = match command(words, error).as_deref() {
        Some("compile") => asks_for_stdout || is_plain,
        Some("migrate" | "probe" | "run-operation" | "show" | "source") => true,
        Some("retry") => is_piped,
        Some(word) if is_ours(word) || dbt_usage::is_other_command(word) => false,
        // Someone who pipes `delsert build`, or a mistyped command, may expect a script too.
        Some(_) => asks_for_stdout || is_piped,
        None => asks_for_stdout || (is_piped && error.kind() == ErrorKind::UnknownArgument),
    };
    if !prints_script {
        return None;
    }

    Some(if is_plain {
        Stream::Plain
    } else {
        Stream::ForClient
    })
}

fn command(words: &[String], error: &clap::Error) -> Option<String> {
    if let Some(unknown) = error.get(ContextKind::InvalidSubcommand)
        && error.kind() == ErrorKind::InvalidSubcommand
    {
        return Some(unknown.to_string());
    }

    let is_command = |word: &&String| {
        is_ours(word) || dbt_usage::is_building_command(word) || dbt_usage::is_other_command(word)
    };
    words.iter().find(is_command).cloned()
}

fn is_ours(word: &str) -> bool {
    Arguments::command().find_subcommand(word).is_some()
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    fn fails_the_pipe(line: &str) -> bool {
        let words: Vec<String> = line.split(' ').map(String::from).collect();
        let error = Arguments::try_parse_from(&words).unwrap_err();
        intended_stream(&words, &error, true).is_some()
    }

    #[test]
    fn only_what_may_have_been_meant_to_print_a_script_fails_the_pipe() {
        for line in [
            "delsert complie --stdout",
            "delsert compile --stdot",
            "delsert compile stdout",
            "delsert retry",
            "delsert migrat --base diff",
            "delsert migrate --bsae x",
            "delsert run-operation",
        ] {
            assert!(fails_the_pipe(line), "{line}");
        }
        for line in [
            "delsert ls -s probe --bad",
            "delsert compile --bad",
            "delsert deps",
        ] {
            assert!(!fails_the_pipe(line), "{line}");
        }
    }
}
