//! `--staged`: the compile that writes the Makefile, and those that the Makefile asks for.

use std::collections::BTreeMap;
use std::env;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::commands::{select, target_dir};
use super::console::Console;
use super::summary::{self, counted};
use super::{Exit, Outcome};
use crate::diagnostic::{Diagnostic, Result};
use crate::options::Options;
use crate::output::checksum::digest;
use crate::output::{self, RunState, Staged, shell_word};
use crate::pipeline::{Baseline, Round, Run};
use crate::settings::variables;

const FLAG: &str = "--staged";
const VARIABLE: &str = "the environment variable ";

#[derive(Debug, Args)]
pub struct StagedFlags {
    /// Have make run the probes that the project needs, and compile again with their answers
    #[arg(long, conflicts_with_all = ["catalog", "dry_run"])]
    pub staged: bool,

    // The Makefile gives these.
    #[arg(long, hide = true, requires_all = ["staged", "round_dir", "compiled_from"])]
    round: Option<RoundKind>,
    #[arg(long, hide = true, requires = "round")]
    round_dir: Option<PathBuf>,
    #[arg(long, hide = true, requires = "round")]
    compiled_from: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum RoundKind {
    First,
    Resumed,
    Next,
}

/// A digest of each thing that has to stay the same through a run, by its name in a message.
type Digests = BTreeMap<String, String>;

pub(super) fn compile(
    flags: &StagedFlags,
    baseline: Baseline,
    mut options: Options,
    target_path: Option<&Path>,
    console: &Console,
) -> Outcome {
    options.staged = true;
    let (Some(kind), Some(dir), Some(digests)) =
        (flags.round, &flags.round_dir, &flags.compiled_from)
    else {
        return before_run(select(baseline, options, console)?, target_path, console);
    };

    let digests: Digests = serde_json::from_str(digests)
        .map_err(|error| Diagnostic::fatal(format!("the Makefile is damaged: {error}")))?;
    for (name, expected) in &digests {
        if let Some(variable) = name.strip_prefix(VARIABLE)
            && digest_of_variable(variable) != *expected
        {
            let help = "export it, so that make has the same value";
            return Err(changed(name).help(help).into());
        }
    }

    // The run has begun, so its scripts cannot expire.
    let (start, id) = output::run_start(dir)?;
    options.clock.run_id = Some(id);
    if !options.clock.pinned {
        options.clock.now = start;
        options.clock.pinned = true;
    }

    let run = select(baseline, options, console)?;
    for (name, found) in digests_of(&run)? {
        if digests.get(&name) != Some(&found) {
            return Err(changed(&name).into());
        }
    }
    during_run(run, kind, dir, console)
}

fn before_run(run: Run, target_path: Option<&Path>, console: &Console) -> Outcome {
    let mut digests = digests_of(&run)?;
    let round = ManuallyDrop::new(run.first_round(&console.diagnostics, &console.progress())?);
    console.stop_on_errors()?;

    for name in variables::read_by_templates() {
        digests.insert(format!("{VARIABLE}{name}"), digest_of_variable(&name));
    }
    let Round { scripts, turns } = &*round;
    let staged = Staged {
        turns,
        command: &command(&digests)?,
    };

    let dir = target_dir(&scripts.run, target_path);
    let changes =
        output::write_directory(&dir, scripts.compilation(), &scripts.queries, Some(staged))?;

    let mut line = format!("Compiled {}", summary::nodes(scripts));
    line += &format!(" to {}", summary::files(&dir, &changes));
    if staged.waiting() > 0 {
        let waiting = counted(staged.waiting(), "node");
        line += &format!(", with {waiting} for make's later rounds,");
    }
    console.finish(&line);
    Ok(Exit::Done)
}

fn during_run(run: Run, kind: RoundKind, dir: &Path, console: &Console) -> Outcome {
    let manifest = ManuallyDrop::new(run.manifest.clone());
    let state = RunState::new(dir, &manifest);
    let round = run.later_round(&state, kind == RoundKind::Resumed, &console.diagnostics)?;
    let round = ManuallyDrop::new(round);
    console.stop_on_errors()?;

    output::write_round(dir, round.scripts.compilation(), &round.turns)?;

    // What comes without any answer was said by the compile that wrote the Makefile.
    let messages = state.keep_new(console.diagnostics.take())?;
    if kind == RoundKind::Next {
        console.diagnostics.extend(messages);
        console.flush();
    }
    Ok(Exit::Done)
}

/// Recommends a staged run in the help of each error that a probe may mend.
/// `command` is the one that failed.
pub(super) fn recommend(command: &str, dialect: &str, console: &Console) {
    if !console.diagnostics.any(|it| it.needs_probe) {
        return;
    }
    let in_stages = format!("run `delsert {command} {FLAG} && make -C target/{dialect}`");
    for mut message in console.diagnostics.take() {
        if message.needs_probe && message.is_error() {
            let by_hand = message.help.clone().unwrap_or_default();
            message = message.help(format!(
                "{in_stages}, which asks the database as it builds.\nOr {by_hand}"
            ));
        }
        console.diagnostics.push(message);
    }
}

fn changed(what: &str) -> Diagnostic {
    Diagnostic::error(format!("{what} has changed since the compile with {FLAG}"))
        .help("compile again in the same way, and then start a new run or `make resume`")
}

fn digests_of(run: &Run) -> Result<Digests> {
    let manifest = &run.manifest;
    let ids: Vec<String> = run
        .selection
        .nodes
        .iter()
        .map(|&id| manifest[id].unique_id())
        .collect();

    let program = program()?;
    let metadata = program
        .metadata()
        .map_err(|error| Diagnostic::io("read", &program, error))?;
    let release = format!("{} {}", env!("CARGO_PKG_VERSION"), metadata.len());

    let session = format!("{:?}", manifest.profile.session);
    let target = digest(&[&output::target_key(manifest), &session]);

    Ok(Digests::from([
        ("delsert's program".into(), release),
        ("the profile's target".into(), target),
        ("the project".into(), manifest.digest_of_files.clone()),
        ("the selection".into(), digest(&[&ids.join("\n")])),
    ]))
}

/// The digest goes into the Makefile, so it is kept too short to give away a secret.
fn digest_of_variable(name: &str) -> String {
    match variables::for_template(name) {
        Some(value) => digest(&[&value])[..4].to_owned(),
        None => String::new(),
    }
}

fn program() -> Result<PathBuf> {
    env::current_exe()
        .map_err(|error| Diagnostic::fatal(format!("cannot find delsert's own program: {error}")))
}

/// The shell command that repeats this call, wherever make runs.
fn command(digests: &Digests) -> Result<String> {
    let here = env::current_dir().map_err(|error| Diagnostic::io("find", Path::new("."), error))?;
    let mut lines = vec![format!("cd {} || exit", word(here.as_os_str())?)];
    for name in variables::all_names() {
        lines.push(match env::var_os(&name) {
            Some(value) => format!("export {name}={}", word(&value)?),
            None => format!("unset {name}"),
        });
    }

    let mut words = vec!["exec".to_owned(), word(program()?.as_os_str())?];
    for argument in env::args_os().skip(1) {
        // The Makefile passes the flags of a round as the shell's arguments.
        if argument == FLAG {
            let digests = serde_json::json!(digests).to_string();
            words.push(format!("\"$@\" --compiled-from {}", shell_word(&digests)));
        }
        words.push(word(&argument)?);
    }
    lines.push(words.join(" "));
    Ok(lines.join("\n  "))
}

fn word(text: &std::ffi::OsStr) -> Result<String> {
    let not_text = || {
        Diagnostic::fatal(format!(
            "{FLAG} cannot pass on `{}`, which is not UTF-8",
            text.display()
        ))
    };
    text.to_str().map(shell_word).ok_or_else(not_text)
}
