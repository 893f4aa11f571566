//! A Makefile that runs the scripts in parallel, and can resume after a failure.
//!
//! make only decides the order. The shell script of `make.sh.in` does the work of each recipe, and
//! keeps the record of what has run.

use std::io::{self, Write};

use super::checksum::digest;
use super::job::{Job, Run, RuntimeJob, SUPPORT};
use super::stream;
use crate::emit::{Appends, SIGNATURE, on_one_line};
use crate::manifest::NodeId;
use crate::sql::RelationKind;

const NO_DEFAULT_CLIENT: &str = "$(error Set CLIENT to the client with its database file)";

/// <https://www.gnu.org/software/make/manual/html_node/Parallel-Disable.html>
const ONE_AT_A_TIME: &str = "# Only one process can write to the database.\n.NOTPARALLEL:\n";

/// The shell script that does the work of the Makefile's recipes.
pub(super) struct Recipes {
    /// Its name in the support folder, which changes with its text.
    pub name: String,
    pub text: String,
}

impl Recipes {
    pub fn new(run: &Run) -> Self {
        let mut assignments = String::new();
        for (name, value) in shell_variables(run) {
            assignments += &format!("{name}={}\n", shell_word(&value));
        }

        // The variables come last, since they hold the user's text, in which nothing is replaced.
        let text = include_str!("make.sh.in")
            .replace("@SIGNATURE@", SIGNATURE)
            .replace("@SUPPORT@", SUPPORT)
            .replace("@VARIABLES@\n", &assignments);

        Self {
            name: format!("make-{}.sh", digest(&[&text])),
            text,
        }
    }
}

/// What the shell script has to know of this run. The head of `make.sh.in` explains each.
fn shell_variables(run: &Run) -> [(&'static str, String); 9] {
    let client = run.client;
    let [before_transaction, after_transaction] = client.transaction;
    let [_, closing] = client.session;
    let settled_id = stream::settled_id(run.scripts).unwrap_or_default();
    let opens_files = if client.command.is_none() { "yes" } else { "" };

    let mut limit = String::new();
    let mut message = String::new();
    if let Some(expiry) = stream::first_expiry(run.scripts) {
        limit = expiry.limit.strftime("%Y%m%d%H%M%S").to_string();
        message.clone_from(&expiry.message);
    }

    [
        ("opening", stream::opening(run.manifest, run.scripts)),
        // This is a format for printf, to which a backslash is special.
        ("resume_run", client.resume_run.replace('\\', r"\\")),
        ("before_transaction", before_transaction.into()),
        ("after_transaction", after_transaction.into()),
        ("closing", closing.into()),
        ("settled_id", settled_id.into()),
        ("expires", limit),
        ("expired", message),
        ("opens_files", opens_files.into()),
    ]
}

pub(super) fn write(out: &mut dyn Write, run: &Run, recipes: &Recipes) -> io::Result<()> {
    // A make that has waited for another reads this file again. The goal is named after the files
    // of this compile, so that it does not go on with a later one.
    let mut files = vec![recipes.name.as_str()];
    files.extend(run.runtime.iter().map(RuntimeJob::name_in_run));
    files.extend(run.jobs.iter().map(Job::name_in_run));
    let goal = format!("compile-{}", digest(&files));

    let serial = if run.client.shares_database {
        ""
    } else {
        ONE_AT_A_TIME
    };
    let head = include_str!("Makefile.in")
        .replace("@SIGNATURE@", SIGNATURE)
        .replace("@CLIENT@", run.client.command.unwrap_or(NO_DEFAULT_CLIENT))
        .replace("@SERIAL@\n", serial)
        .replace("@RECIPES@", &recipes.name)
        .replace("@SUPPORT@", SUPPORT)
        .replace("@GOAL@", &goal);
    out.write_all(head.as_bytes())?;

    if let Some(runtime) = &run.runtime {
        let script = runtime.name_in_run();
        writeln!(out, "\n{}: begin", run.runtime_key)?;
        writeln!(out, "\t@$(run) runtime {script} - bare,runtime")?;
    }

    for (job, readers) in run.jobs.iter().zip(readers(run)) {
        writeln!(out, "\n{goal}: {}", run.key(job.id))?;
        write_rule(out, run, job, &readers)?;
    }
    Ok(())
}

/// The rule's target is the node's key. So no name of the user's has to be fit for make, and since
/// no target is a file, no file's time decides what runs.
fn write_rule(out: &mut dyn Write, run: &Run, job: &Job, readers: &[NodeId]) -> io::Result<()> {
    write!(out, "{}: begin", run.key(job.id))?;
    if run.runtime.is_some() {
        write!(out, " {}", run.runtime_key)?;
    }
    for &parent in &job.waits_for {
        write!(out, " {}", run.key(run.jobs[parent].id))?;
    }

    let name = recipe_word(&run.manifest[job.id].label());
    let script = job.name_in_run();
    let traits = traits(run, job);
    write!(out, "\n\t@$(run) {name} {script} {} {traits}", job.version)?;
    for &reader in readers {
        write!(out, " {}", run.key(reader))?;
    }
    writeln!(out)
}

/// What the shell script has to know of a job, with commas between.
fn traits(run: &Run, job: &Job) -> String {
    let mut traits = vec![if job.runs_bare { "bare" } else { "whole" }];
    if run.manifest[job.id].builds() == Some(RelationKind::Table) {
        traits.push("table");
    }
    match job.emitted.appends {
        Appends::Nothing => {}
        Appends::OnSuccess => traits.push("appends"),
        Appends::BeforeItEnds => traits.extend(["appends", "commits-early"]),
    }
    traits.join(",")
}

/// For each job, the nodes that have to run again once it has. Those that this compile left out
/// count too.
fn readers(run: &Run) -> Vec<Vec<NodeId>> {
    let manifest = run.manifest;
    let mut readers: Vec<Vec<NodeId>> = run
        .jobs
        .iter()
        .map(|job| manifest.graph.children(job.id).to_vec())
        .collect();

    for job in &run.jobs {
        for &parent in &job.waits_for {
            // A test holds back what is below it, but changes none of that.
            if !manifest[run.jobs[parent].id].kind().is_test() {
                readers[parent].push(job.id);
            }
        }
    }

    for nodes in &mut readers {
        nodes.retain(|&id| manifest[id].has_script());
        nodes.sort_unstable();
        nodes.dedup();
    }
    readers
}

/// Quotes text so that the shell takes it for one word, and expands nothing in it.
pub fn shell_word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The same inside a recipe, which make expands first and which ends with its line.
fn recipe_word(text: &str) -> String {
    shell_word(&on_one_line(text)).replace('$', "$$")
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

    #[test]
    fn make_expands_nothing_in_a_name() {
        assert_eq!(recipe_word("$(price)\nnet"), "'$$(price) net'");
    }
}
