//! One round of a staged run: what each node does in it, and the files that `rounds.sh` reads.

use std::io::{self, Write};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::{assignments, nodes};
use crate::compile::Wanted;
use crate::diagnostic::{Diagnostic, Result};
use crate::emit::{SIGNATURE, comment};
use crate::manifest::{Manifest, NodeId, Phase};
use crate::output::checksum::digest;
use crate::output::folder::{File, Folder, is_sql};
use crate::output::job::Run;
use crate::output::{Compilation, probe};

/// One for each selected node that has a script.
pub type Turns = FxHashMap<NodeId, Turn>;

/// What a node does in a round, once make has run all that it waits for.
pub enum Turn {
    Runs,
    /// Its probe runs in its place.
    Asks(NodeProbe),
    /// It does not compile with the answers that it has got.
    Fails(Vec<Diagnostic>),
    /// Nothing, since it has failed, or is below a node that does not run in this round.
    Waits,
    /// Nothing, since this version of its script has run.
    Done(String),
}

pub struct NodeProbe {
    text: String,
    pub version: String,
    /// How many relations and queries it asks about.
    pub size: usize,
}

impl NodeProbe {
    pub fn new(manifest: &Manifest, wanted: Wanted) -> Self {
        let relations = probe::distinct_as_stored(wanted.relations.clone(), manifest);
        let size = relations.len() + wanted.queries.len();
        let text = probe::of_wanted(manifest, wanted, false);
        Self {
            version: digest(&[&text]),
            text,
            size,
        }
    }
}

/// What a staged compile adds to a plain one.
#[derive(Clone, Copy)]
pub struct Staged<'a> {
    pub turns: &'a Turns,
    /// The shell command that compiles a round. It is given the flags of the round as `"$@"`.
    pub command: &'a str,
}

impl Staged<'_> {
    /// How many nodes cannot run before some probe has.
    pub fn waiting(&self) -> usize {
        let turns = self.turns.values();
        turns.filter(|it| !matches!(it, Turn::Runs)).count()
    }
}

/// The name of the file that holds a node's probe or its errors.
pub(super) fn name_of_substitute(run: &Run, id: NodeId) -> String {
    format!("{}-round.sql", run.key(id))
}

/// Writes into the folder of the run under way, where no other compile does.
pub fn write_round(target_dir: &Path, compilation: Compilation, turns: &Turns) -> Result<()> {
    let staged = Staged { turns, command: "" };
    let run = &Run::new(compilation, Some(staged))?;

    let mut files = vec![
        File::new("round.tsv", |out| nodes::write(out, run)),
        File::new("round.sh", |out| {
            write!(out, "# {SIGNATURE}.\n{}", assignments(run))
        }),
    ];
    if let Some(runtime) = &run.runtime {
        files.push(File::new(runtime.name_in_run(), |out| {
            out.write_all(runtime.text.as_bytes())
        }));
    }
    for job in &run.jobs {
        let ends_run = run.manifest[job.id].is_hook(Phase::RunEnd);
        if ends_run || matches!(turns.get(&job.id), Some(Turn::Runs)) {
            let client = (!job.runs_bare).then_some(run.client);
            files.push(File::new(job.name_in_run(), move |out| {
                job.emitted.write_to(out, client)
            }));
        }
    }
    for (&id, turn) in turns {
        if matches!(turn, Turn::Asks(_) | Turn::Fails(_)) {
            let name = name_of_substitute(run, id);
            files.push(File::new(&name, move |out| write_substitute(out, turn)));
        }
    }

    let dir = target_dir.join(".run/scripts");
    Folder::open(&dir, SIGNATURE)?.update(&files, is_sql)?;
    Ok(())
}

fn write_substitute(out: &mut dyn Write, turn: &Turn) -> io::Result<()> {
    out.write_all(comment(&format!("{SIGNATURE}.")).as_bytes())?;
    match turn {
        Turn::Asks(probe) => out.write_all(probe.text.as_bytes())?,
        Turn::Fails(errors) => {
            for error in errors {
                writeln!(out, "{}", anstream::adapter::strip_str(&error.to_text()))?;
            }
        }
        Turn::Runs | Turn::Waits | Turn::Done(_) => {}
    }
    Ok(())
}
