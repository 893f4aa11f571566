//! What to type in place of dbt's commands, and of its flags that we lack.

use clap::error::{ContextKind, ErrorKind};

use crate::diagnostic::Diagnostic;

/// The commands that build something, each with the flags of ours that select the same nodes.
const BUILDING_COMMANDS: [(&str, &str); 4] = [
    ("build", ""),
    ("run", " --resource-type model"),
    ("seed", " --resource-type seed"),
    ("test", " --resource-type test unit_test"),
];

const OTHER_COMMANDS: [(&str, &str); 7] = [
    (
        "deps",
        "run `dbt deps`, or copy each package into dbt_packages/",
    ),
    (
        "parse debug",
        "`delsert compile` checks the project and its profile, with no connection",
    ),
    (
        "docs",
        "use dbt for the site; `delsert ls --format mermaid` draws the graph",
    ),
    (
        "clean",
        "delete the target folder; `delsert compile` removes the scripts of nodes that are gone",
    ),
    (
        "retry",
        "run the scripts with `make -C target/<dialect>`, whose `resume` goes on after a failure",
    ),
    (
        "init",
        "a folder with a dbt_project.yml that has a `name` is a project",
    ),
    ("clone", "use dbt for it"),
];

const NO_EFFECT: &str = "it has no effect on the database, so leave it out";

/// A flag's `--no-` form has the same answer, unless it is listed itself.
const FLAGS: [(&str, &str); 11] = [
    (
        "--threads",
        "whatever runs the scripts decides that, as in `make -j8 -C target/<dialect>`",
    ),
    (
        "--fail-fast -x",
        "a stream stops at its first failure without `--keep-going`, and so does `make` without `-k`; leave it out",
    ),
    (
        "--defer --defer-state --favor-state --state --empty --sample",
        "it belongs to the commands that select nodes, such as `delsert compile`",
    ),
    ("--no-quiet", "that is the default, so leave it out"),
    (
        "--version-check",
        "set `version_check` under `flags:` in dbt_project.yml, or DBT_VERSION_CHECK",
    ),
    (
        "--log-format",
        "use `--message-format json` or `--message-format text`",
    ),
    (
        "--log-level --debug -d",
        "it has no effect on the database; `--quiet` prints only errors",
    ),
    (
        "--use-colors",
        "it has no effect on the database; NO_COLOR=1 turns colour off",
    ),
    (
        "--output-keys",
        "`delsert ls --format json` prints every key",
    ),
    (
        "--add-package --browser --clean-project-files-only --compile --config-dir --connection \
         --empty-catalog --host --inline-direct --lock --port --show --skip-profile-setup --source \
         --static --upgrade",
        "it serves a use of dbt that delsert does not have",
    ),
    (
        "--cache-selected-only --deprecated-no-print --deprecated-print --export-saved-queries --include-saved-query \
         --inject-ephemeral-ctes --introspect --log-cache-events --log-file-max-bytes --log-format-file \
         --log-level-file --log-path --macro-debugging --partial-parse --partial-parse-file-diff \
         --partial-parse-file-path --populate-cache --print --printer-width --record-timing-info -r \
         --send-anonymous-usage-stats --show-all-deprecations --show-resource-report --single-threaded --sqlparse \
         --static-parser --upload-to-artifacts-ingest-api --use-colors-file --use-experimental-parser \
         --use-fast-test-edges --write-json",
        NO_EFFECT,
    ),
];

/// Our answer, if clap's error is about one of dbt's commands or flags.
pub(super) fn explain(error: &clap::Error) -> Option<Diagnostic> {
    let (word, help) = match error.kind() {
        ErrorKind::InvalidSubcommand => {
            let command = error.get(ContextKind::InvalidSubcommand)?.to_string();
            let help = instead_of_command(&command)?;
            (format!("command `{command}`"), help)
        }
        ErrorKind::UnknownArgument => {
            let flag = error.get(ContextKind::InvalidArg)?.to_string();
            let help = instead_of_flag(&flag)?.to_owned();
            (format!("flag `{flag}`"), help)
        }
        _ => return None,
    };
    Some(Diagnostic::fatal(format!("delsert does not have dbt's {word}")).help(help))
}

pub(super) fn is_building_command(word: &str) -> bool {
    answer(&BUILDING_COMMANDS, word).is_some()
}

pub(super) fn is_other_command(word: &str) -> bool {
    answer(&OTHER_COMMANDS, word).is_some()
}

fn instead_of_command(command: &str) -> Option<String> {
    match answer(&BUILDING_COMMANDS, command) {
        Some(flags) => Some(format!(
            "pipe the scripts to your engine's client, as in `delsert compile --stdout{flags} | psql`"
        )),
        None => answer(&OTHER_COMMANDS, command).map(String::from),
    }
}

fn instead_of_flag(flag: &str) -> Option<&'static str> {
    match flag {
        "--args" => Some("it belongs to `delsert run-operation`"),
        "--inline" | "--limit" => Some("it belongs to `delsert show`"),
        "-v" => Some("use `--version`"),
        "-o" => Some("use `delsert ls --format`"),
        _ => answer(&FLAGS, flag).or_else(|| answer(&FLAGS, &flag.replacen("--no-", "--", 1))),
    }
}

fn answer(table: &[(&str, &'static str)], word: &str) -> Option<&'static str> {
    let (_, answer) = table
        .iter()
        .find(|(words, _)| words.split_whitespace().any(|it| it == word))?;
    Some(answer)
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::arguments::Arguments;

    /// Whether we take these arguments, or say what to type instead.
    fn is_answered(words: &[&str]) -> bool {
        let Err(error) = Arguments::try_parse_from([&["delsert"], words].concat()) else {
            return true;
        };
        let is_unknown = matches!(
            error.kind(),
            ErrorKind::InvalidSubcommand | ErrorKind::UnknownArgument
        );
        !is_unknown || explain(&error).is_some()
    }

    #[test]
    fn each_of_dbts_commands_and_flags_is_taken_or_answered() {
        let mut unanswered = vec![];
        for line in include_str!("../../tests/dbt/names.txt").lines() {
            let is_known = match line.split_once(' ').unwrap() {
                ("command", name) => is_answered(&[name]),
                ("option", flag) => {
                    is_answered(&["compile", flag])
                        || is_answered(&["ls", flag])
                        || is_answered(&[flag])
                }
                _ => true,
            };
            if !is_known {
                unanswered.push(line);
            }
        }
        assert_eq!(unanswered, [""; 0]);
    }
}
