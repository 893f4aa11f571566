//! A Makefile that runs the scripts in parallel, and can resume after a failure.

use std::io::{self, Write};

use super::job::{Job, Run};
use super::{SUPPORT, digest, stream};
use crate::emit::{Appends, SIGNATURE, on_one_line};
use crate::manifest::NodeId;
use crate::sql::RelationKind;

/// One word to the shell.
fn word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The shell script that does the work of the Makefile's recipes.
pub(super) struct Helper {
    /// Its name in the support folder, which changes with its text.
    pub name: String,
    pub text: String,
}

impl Helper {
    pub fn new(run: &Run) -> Self {
        let client = &run.manifest.dialect.facts().client;
        let expiry = stream::first_expiry(run.scripts);
        let values = [
            ("OPENING", stream::opening(run.manifest, run.scripts)),
            ("RESUME_RUN", client.resume_run.replace('\\', "\\\\")),
            ("BEFORE", client.transaction[0].to_owned()),
            ("AFTER", client.transaction[1].to_owned()),
            ("CLOSING", client.session[1].to_owned()),
            (
                "ID",
                stream::settled_id(run.scripts)
                    .unwrap_or_default()
                    .to_owned(),
            ),
            (
                "EXPIRES",
                expiry
                    .map(|it| it.limit.strftime("%Y%m%d%H%M%S").to_string())
                    .unwrap_or_default(),
            ),
            (
                "EXPIRED",
                expiry.map(|it| it.message.clone()).unwrap_or_default(),
            ),
            (
                "OPENS_FILES",
                if client.command.is_none() {
                    "yes".into()
                } else {
                    String::new()
                },
            ),
        ];

        let template = include_str!("make.sh.in")
            .replace("@SIGNATURE@", SIGNATURE)
            .replace("@SUPPORT@", SUPPORT);
        let mut text = String::new();
        for line in template.split_inclusive('\n') {
            let assigned = line
                .strip_suffix("@\n")
                .and_then(|line| line.split_once('@'));
            let value =
                assigned.and_then(|(_, name)| values.iter().find(|(known, _)| *known == name));
            match (assigned, value) {
                (Some((variable, _)), Some((_, value))) => {
                    text += &format!("{variable}{}\n", word(value))
                }
                _ => text += line,
            }
        }
        Self {
            name: format!("make-{}.sh", digest(&[&text])),
            text,
        }
    }
}

pub(super) fn write(out: &mut dyn Write, run: &Run, helper: &Helper) -> io::Result<()> {
    let client = &run.manifest.dialect.facts().client;

    // A make that has waited for another reads this file again, and must not find a later compile in it.
    let mut files = vec![helper.name.as_str()];
    files.extend(run.jobs.iter().map(Job::name_in_run));
    let goal = format!("compile-{}", digest(&files));

    let serial = if client.shares_database {
        ""
    } else {
        "# Only one process can write to the database.\n.NOTPARALLEL:\n"
    };
    let head = include_str!("Makefile.in")
        .replace("@SIGNATURE@", SIGNATURE)
        .replace(
            "@CLIENT@",
            client
                .command
                .unwrap_or("$(error Set CLIENT to the client with its database file)"),
        )
        .replace("@SERIAL@\n", serial)
        .replace("@SUPPORT@", SUPPORT)
        .replace("@HELPER@", &helper.name)
        .replace("@GOAL@", &goal);
    write!(out, "{head}\n{goal}: begin\n\t@:\n")?;

    // No user's name is ever a target. No target is a file either, so no file's time decides what runs.
    for (job, readers) in run.jobs.iter().zip(readers(run)) {
        write!(out, "\n{goal}: {0}\n{0}: begin", run.key(job.id))?;
        for &parent in &job.waits_for {
            write!(out, " {}", run.key(run.jobs[parent].id))?;
        }

        let name = word(&on_one_line(&run.manifest[job.id].label())).replace('$', "$$");
        write!(
            out,
            "\n\t@$(run) {name} {} {} {}",
            job.name_in_run(),
            job.version,
            traits(run, job)
        )?;
        for reader in readers {
            write!(out, " {}", run.key(reader))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// What the helper has to know of a script, with commas between.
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

/// For each job, the nodes that have to run again once it has. Those that this compile left out count too.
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
