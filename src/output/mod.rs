//! Where scripts go: the target directory, or a stream for the engine's client.

pub mod folder;
mod makefile;
mod stream;

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::json;
use twox_hash::XxHash3_128;

pub use stream::{failure, probe, write_stream};

use crate::diagnostic::{Diagnostic, Result};
use crate::emit::{Emitted, SIGNATURE, comment};
use crate::manifest::{Manifest, NodeId};
use crate::select::Selection;
use folder::{Changes, File};

pub const MANIFEST_FORMAT: u32 = 1;
/// Holds what `run.sql` and the Makefile need besides the scripts.
const SUPPORT: &str = ".stream";

/// A script with what the runners need to know of it.
struct Job<'a> {
    id: NodeId,
    emitted: &'a Emitted,
    checksum: String,
    /// The file to run as part of a run: the script, or its form that takes the run's clock and id.
    path_in_run: String,
    /// The positions of the jobs that must succeed first.
    waits_for: Vec<usize>,
}

pub fn write_directory(dir: &Path, manifest: &Manifest, selection: &Selection, scripts: &[Emitted]) -> Result<Changes> {
    let client = &manifest.dialect.facts().client;
    let jobs = jobs(manifest, selection, scripts)?;
    let start = comment(&format!("{SIGNATURE}. The Makefile puts this before each script."))
        + &stream::opening(manifest, scripts);
    // The large files come first, so that no thread is left to write them alone.
    let mut files = vec![
        File::new("manifest.json", |out| write_manifest(out, manifest, &jobs)),
        File::new("Makefile", |out| makefile::write(out, manifest, &jobs)),
        File::new("run.sql", |out| stream::write_run_file(out, manifest, scripts, &jobs)),
        File::new(&format!("{SUPPORT}/start.sql"), move |out| out.write_all(start.as_bytes())),
    ];
    for job in &jobs {
        files.push(File::new(&manifest[job.id].script_path, |out| job.emitted.write_to(out, "")));
        if job.path_in_run != manifest[job.id].script_path {
            files.push(File::new(&job.path_in_run, |out| job.emitted.write_to(out, client.pass_run)));
        }
    }
    // The scripts of nodes that this compile left out stay.
    let current: FxHashSet<&str> =
        manifest.nodes.iter().filter(|node| node.has_script()).map(|node| node.script_path.as_str()).collect();
    folder::update(dir, &files, SIGNATURE, |path| !current.contains(path))
}

fn jobs<'a>(manifest: &Manifest, selection: &Selection, scripts: &'a [Emitted]) -> Result<Vec<Job<'a>>> {
    let with_script: Vec<usize> =
        (0..selection.nodes.len()).filter(|&at| manifest[selection.nodes[at]].has_script()).collect();
    let job = |(emitted, &at): (&'a Emitted, &usize)| {
        let id = emitted.compiled.id;
        let passes_run = emitted.script.reads_run() && !manifest.dialect.facts().client.pass_run.is_empty();
        Ok(Job {
            id,
            emitted,
            checksum: checksum(|out| emitted.write_to(out, ""))
                .map_err(|error| Diagnostic::fatal(error.to_string()))?,
            path_in_run: if passes_run {
                format!("{SUPPORT}/{}", manifest[id].script_path)
            } else {
                manifest[id].script_path.clone()
            },
            waits_for: selection.waits_for[at]
                .iter()
                .filter_map(|earlier| with_script.binary_search(earlier).ok())
                .collect(),
        })
    };
    scripts.par_iter().zip(&with_script).map(job).collect()
}

/// The XXH128 of what `content` writes. SHA-256 would take a tenth of a compile.
pub fn checksum(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<String> {
    let mut hashing = Hashing(XxHash3_128::new());
    content(&mut hashing).map(|()| crate::sql::hexadecimal(&hashing.0.finish_128().to_be_bytes()))
}

struct Hashing(XxHash3_128);

impl Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// One node to a line, in an order in which they can run.
fn write_manifest(out: &mut dyn Write, manifest: &Manifest, jobs: &[Job]) -> io::Result<()> {
    let (dialect, ids) = (manifest.dialect, jobs.iter().map(|job| manifest[job.id].unique_id()).collect::<Vec<_>>());
    write!(
        out,
        "{{\"about\": \"{SIGNATURE}\", \"delsert_manifest\": {MANIFEST_FORMAT}, \"dialect\": \"{}\", \"nodes\": [",
        dialect.facts().name
    )?;
    for (at, job) in jobs.iter().enumerate() {
        let node = &manifest[job.id];
        let entry = json!({
            "id": ids[at],
            "name": node.label(),
            "resource_type": node.kind().name(),
            "script": node.script_path,
            "relation": node.builds().map(|_| dialect.name_of(&node.relation.stored(dialect.syntax()))),
            "parents": job.waits_for.iter().map(|&parent| &ids[parent]).collect::<Vec<_>>(),
            "checksum": format!("xxh128:{}", job.checksum),
        });
        out.write_all(if at == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, &entry)?;
    }
    out.write_all(b"\n]}\n")
}
