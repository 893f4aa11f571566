//! A Makefile that runs the scripts in parallel, and can resume after a failure.
//!
//! The Makefile hands its goals to a shell script. That has `plan.awk` write a rule for each of the
//! [nodes] that they need, and starts make again. make then only decides the order: the shell script
//! does the work of each recipe, and keeps the record of what has run.

mod goals;
pub(super) mod nodes;
pub(super) mod round;
mod screens;
pub(super) mod state;

use std::io::{self, Write};

use super::checksum::digest;
use super::job::{Job, Run, RuntimeJob, SUPPORT};
use super::stream;
use crate::dialect::Runner;
use crate::emit::SIGNATURE;

const NO_DEFAULT_CLIENT: &str = "$(error Set CLIENT to the client with its database file)";

const SHELL_SCRIPT: [&str; 7] = [
    include_str!("head.sh"),
    include_str!("client.sh"),
    include_str!("node.sh"),
    include_str!("screen.sh"),
    include_str!("run.sh"),
    include_str!("rounds.sh"),
    include_str!("finish.sh"),
];

/// The shell script that does the work of the Makefile's recipes.
pub(super) struct Recipes {
    /// Its name in the support folder, which changes with its text.
    pub name: String,
    pub text: String,
    /// The name of the list of nodes. It changes with any file of the compile, so that a make which
    /// has waited for another does not go on with a later compile.
    pub nodes_name: String,
}

impl Recipes {
    pub fn new(run: &Run) -> Self {
        let mut assignments = assignments(run);
        if let Some(staged) = run.staged {
            assignments += &format!("compile_again() {{\n  {}\n}}\n", staged.command);
        }

        // The variables come last, since they hold the user's text, in which nothing is replaced.
        let text = SHELL_SCRIPT
            .join("\n")
            .replace("@SIGNATURE@", SIGNATURE)
            .replace("@SUPPORT@", SUPPORT)
            .replace("@VARIABLES@\n", &assignments);

        let name = format!("make-{}.sh", digest(&[&text]));
        let mut files = vec![name.as_str()];
        files.extend(run.runtime.iter().map(RuntimeJob::name_in_run));
        files.extend(run.jobs.iter().map(Job::name_in_run));

        Self {
            nodes_name: format!("nodes-{}.tsv", digest(&files)),
            name,
            text,
        }
    }
}

fn assignments(run: &Run) -> String {
    let mut text = String::new();
    for (name, value) in shell_variables(run)
        .into_iter()
        .chain(runner_variables(run))
    {
        text += &format!("{name}={}\n", shell_word(&value));
    }
    text
}

/// What the shell script has to know of this run. `head.sh` explains each.
fn shell_variables(run: &Run) -> Vec<(&'static str, String)> {
    let client = run.client;
    let [before_runtime, after_runtime] = client.transaction;
    let [before_bare, after_bare] = client.around_bare_script();
    let [_, closing] = client.session;

    // A staged run compiles its scripts once it has its start and its id.
    let precompiled = if run.staged.is_some() {
        &[]
    } else {
        run.scripts
    };
    let settled_id = stream::settled_id(precompiled).unwrap_or_default();

    let later = run.staged.map_or(&[][..], |_| &run.order);
    let mut limit = String::new();
    let mut message = String::new();
    if let Some(expiry) = stream::first_expiry(precompiled) {
        limit = expiry.limit.strftime("%Y%m%d%H%M%S").to_string();
        message.clone_from(&expiry.message);
    }

    vec![
        ("opening", stream::opening(run.manifest, run.scripts, later)),
        // This is a format for printf, to which a backslash is special.
        ("resume_run", client.resume_run.replace('\\', r"\\")),
        ("before_runtime", before_runtime.into()),
        ("after_runtime", after_runtime.into()),
        ("before_bare", before_bare),
        ("after_bare", after_bare),
        ("closing", closing.into()),
        ("settled_id", settled_id.into()),
        ("expires", limit),
        ("expired", message),
        ("opens_files", flag(client.command.is_none())),
        ("shares_database", flag(client.shares_database)),
        ("keeps_going", flag(run.options.keep_going)),
        (
            "start_holds_back",
            flag(run.manifest.flags.skips_nodes_after_failed_hook),
        ),
        ("staged", flag(run.staged.is_some())),
        ("runtime_key", run.runtime_key.clone()),
        ("proved_mark", screens::PROVED.into()),
        ("print_mark", (client.announce)(screens::PROVED)),
        ("planner", include_str!("plan.awk").into()),
    ]
}

/// Those that have the client print and record its node. They are empty if it cannot.
fn runner_variables(run: &Run) -> [(&'static str, String); 6] {
    let runner = run.client.runner.as_ref();
    let record = stream::run_record(run.manifest, run.scripts);
    let text = |of: fn(&Runner) -> &'static str| runner.map_or("", of).to_owned();
    let open = runner.map(|it| (it.open)(record.as_ref()));

    [
        ("open_runner", open.unwrap_or_default()),
        ("after_node", text(|it| it.after_node)),
        ("close_runner", text(|it| it.close_single)),
        ("unreported", text(|it| it.unreported)),
        ("failed_in_gate", text(|it| it.failed_in_gate)),
        ("records", flag(runner.is_some() && record.is_some())),
    ]
}

fn flag(is_set: bool) -> String {
    if is_set { "yes" } else { "" }.to_owned()
}

pub(super) fn write(out: &mut dyn Write, run: &Run, recipes: &Recipes) -> io::Result<()> {
    let text = include_str!("Makefile.in")
        .replace("@SIGNATURE@", SIGNATURE)
        .replace("@CLIENT@", run.client.command.unwrap_or(NO_DEFAULT_CLIENT))
        .replace("@RECIPES@", &recipes.name)
        .replace("@NODES@", &recipes.nodes_name)
        .replace("@SUPPORT@", SUPPORT);
    out.write_all(text.as_bytes())
}

/// Quotes text so that the shell takes it for one word, and expands nothing in it.
pub fn shell_word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_is_one_word_to_the_shell() {
        for text in ["", "it's", "a b\n$HOME `date` \\ \"", "''"] {
            assert_eq!(shlex::split(&shell_word(text)).unwrap(), [text]);
        }
    }
}
