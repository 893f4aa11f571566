//! A Makefile that runs the scripts in parallel, and can resume after a failure.

use std::io::{self, Write};

use super::{Job, SUPPORT};
use crate::emit::{SIGNATURE, on_one_line};
use crate::manifest::Manifest;

/// A random UUID, in a recipe.
const NEW_ID: &str =
    r"$$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n' | sed -E 's/(.{8})(.{4}).(.{3}).(.{3})/\1-\2-4\3-8\4-/')";

/// One word to the shell, in a recipe.
fn word(text: &str) -> String {
    format!("'{}'", on_one_line(text).replace('\'', r"'\''").replace('$', "$$"))
}

pub(super) fn write(out: &mut dyn Write, manifest: &Manifest, jobs: &[Job]) -> io::Result<()> {
    let client = &manifest.dialect.facts().client;
    // No user's name is ever a target. A changed script gets a new stamp, so `resume` runs it and all below it.
    let stamps: Vec<String> = jobs.iter().map(|job| format!(".run/{}", &job.checksum[..20])).collect();
    let filled = include_str!("Makefile.in")
        .replace("@SIGNATURE@", SIGNATURE)
        .replace("@CLIENT@", client.command.unwrap_or("$(error Set CLIENT to the client with its database file)"))
        .replace(
            "@SERIAL@\n",
            if client.shares_database { "" } else { "# Only one process can write to the database.\n.NOTPARALLEL:\n" },
        )
        .replace("@SUPPORT@", SUPPORT)
        .replace("@ID@", jobs.iter().find_map(|job| job.emitted.compiled.run_id.as_deref()).unwrap_or(NEW_ID))
        .replace("@RESUME@", &word(&client.resume_run.replace('\\', "\\\\").replace('\n', "\\n")));
    out.write_all(filled.as_bytes())?;
    for (job, stamp) in jobs.iter().zip(&stamps) {
        let parents: String = job.waits_for.iter().flat_map(|&parent| [" ", &stamps[parent]]).collect();
        let (name, path) = (word(&manifest[job.id].label()), word(&format!("./{}", job.path_in_run)));
        write!(out, "\nresume: {stamp}\n{stamp}:{parents} | .run/start\n\t@name={name} script={path}; $(run)\n")?;
    }
    Ok(())
}
