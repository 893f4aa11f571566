//! Where scripts go: the target directory, or a stream for the engine's client.

pub mod folder;
mod job;
mod makefile;
mod stream;

use std::io::{self, Write};
use std::path::Path;

use rustc_hash::FxHashSet;
use serde_json::json;
use twox_hash::XxHash3_128;

pub use stream::{failure, probe, write_stream};

use crate::diagnostic::Result;
use crate::emit::{Emitted, SIGNATURE};
use crate::manifest::Manifest;
use crate::select::Selection;
use folder::{Changes, File, Folder};
use job::Run;

pub const MANIFEST_FORMAT: u32 = 1;
/// Holds what `run.sql` and the Makefile read.
const SUPPORT: &str = ".stream";

pub fn write_directory(
    dir: &Path,
    manifest: &Manifest,
    selection: &Selection,
    scripts: &[Emitted],
) -> Result<Changes> {
    let client = &manifest.dialect.facts().client;
    let run = Run::new(manifest, selection, scripts)?;
    let helper = makefile::Helper::new(&run);
    let helper_path = format!("{SUPPORT}/{}", helper.name);

    // The large files come first, so that no thread is left to write them alone.
    let mut files = vec![
        File::new("manifest.json", |out| write_manifest(out, &run)).listing_others(),
        File::new("Makefile", |out| makefile::write(out, &run, &helper)).listing_others(),
        File::new("run.sql", |out| stream::write_run_file(out, &run)).listing_others(),
        File::new(&helper_path, |out| out.write_all(helper.text.as_bytes())),
    ];
    for job in &run.jobs {
        let script = File::new(&manifest[job.id].script_path, |out| {
            job.emitted.write_to(out, None)
        });
        if job.runs_bare {
            files.push(script.linked_as(&job.path_in_run));
        } else {
            files.push(script);
            files.push(File::new(&job.path_in_run, |out| {
                job.emitted.write_to(out, Some(client))
            }));
        }
    }

    let folder = Folder::open(dir, SIGNATURE)?;
    let kept = kept_files(&run, selection, &folder.paths);
    folder.update(&files, |path| {
        (path.ends_with(".sql") || path.starts_with(SUPPORT)) && !kept.contains(path)
    })
}

/// The files of earlier compiles that may stand beside this one's: those for the same target, database and schema.
fn kept_files<'a>(
    run: &Run<'a>,
    selection: &Selection,
    present: &'a [String],
) -> FxHashSet<&'a str> {
    let manifest = run.manifest;
    let stored_keys: FxHashSet<&str> = present
        .iter()
        .filter_map(|path| job::key_of(path))
        .collect();
    let is_selected = selection.by_node(manifest);

    let mut kept = FxHashSet::default();
    let mut left_out = FxHashSet::default();
    for id in manifest
        .ids()
        .filter(|&id| manifest[id].has_script() && stored_keys.contains(run.key(id)))
    {
        kept.insert(manifest[id].script_path.as_str());
        if !is_selected[id.0] {
            left_out.insert(run.key(id));
        }
    }

    // A `run.sql` that is under way may still need the scripts that this compile left out.
    let is_left_out = |path: &&str| job::key_of(path).is_some_and(|key| left_out.contains(key));
    kept.extend(present.iter().map(String::as_str).filter(is_left_out));
    kept
}

/// A short name for some texts.
fn digest(texts: &[&str]) -> String {
    format!(
        "{:016x}",
        XxHash3_128::oneshot(texts.join("\0").as_bytes()) as u64
    )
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
fn write_manifest(out: &mut dyn Write, run: &Run) -> io::Result<()> {
    let Run { manifest, jobs, .. } = run;
    let dialect = manifest.dialect;
    let ids: Vec<String> = jobs
        .iter()
        .map(|job| manifest[job.id].unique_id())
        .collect();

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
            "one_unit": job.emitted.script.is_one_transaction(),
        });
        out.write_all(if at == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, &entry)?;
    }
    out.write_all(b"\n]}\n")
}
