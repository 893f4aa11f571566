//! The target directory: a file for each script, and the files that run them.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::folder::{Changes, File, Folder, is_sql};
use super::job::{Run, RuntimeJob, SUPPORT, key_of};
use super::make::{self, Recipes};
use super::{manifest_file, stream};
use crate::diagnostic::Result;
use crate::emit::{Emitted, SIGNATURE};
use crate::manifest::Manifest;
use crate::options::Options;
use crate::select::Selection;

pub fn write_directory(
    dir: &Path,
    manifest: &Manifest,
    selection: &Selection,
    options: &Options,
    scripts: &[Emitted],
) -> Result<Changes> {
    if options.dry_run {
        super::check_dry_run(manifest.dialect, None)?;
    }

    let run = Run::new(manifest, selection, options, scripts)?;
    let recipes = Recipes::new(&run);
    let files = files(&run, &recipes);

    let folder = Folder::open(dir, SIGNATURE)?;
    let kept = kept_files(&run, selection, &folder.paths);
    let is_stale = |path: &str| (is_sql(path) || path.starts_with(SUPPORT)) && !kept.contains(path);
    folder.update(&files, is_stale)
}

fn files<'a>(run: &'a Run, recipes: &'a Recipes) -> Vec<File<'a>> {
    let recipes_path = format!("{SUPPORT}/{}", recipes.name);
    let nodes_path = format!("{SUPPORT}/{}", recipes.nodes_name);

    // The large files come first, so that no thread is left to write them alone.
    let mut files = vec![
        File::new("manifest.json", |out| manifest_file::write(out, run)).listing_others(),
        File::new(&nodes_path, |out| make::nodes::write(out, run)),
        File::new("run.sql", |out| stream::write_run_file(out, run)).listing_others(),
        File::new("Makefile", |out| make::write(out, run, recipes)).listing_others(),
        File::new(&recipes_path, |out| out.write_all(recipes.text.as_bytes())),
    ];

    if let Some(runtime) = &run.runtime {
        let script = File::new(RuntimeJob::PATH, |out| {
            out.write_all(runtime.text.as_bytes())
        });
        files.push(script.linked_as(&runtime.path_in_run));
    }

    for job in &run.jobs {
        let path = &run.manifest[job.id].script_path;
        let script = File::new(path, |out| job.emitted.write_to(out, None));
        if job.runs_bare {
            files.push(script.linked_as(&job.path_in_run));
        } else {
            files.push(script);
            files.push(File::new(&job.path_in_run, |out| {
                job.emitted.write_to(out, Some(run.client))
            }));
        }
    }
    files
}

/// The files of earlier compiles that may stand beside this one's: those of nodes that the project
/// still has, compiled for the same target, database and schema.
fn kept_files<'a>(
    run: &Run<'a>,
    selection: &Selection,
    present: &'a [String],
) -> FxHashSet<&'a str> {
    let manifest = run.manifest;
    let stored_keys: FxHashSet<&str> = present.iter().filter_map(|path| key_of(path)).collect();
    let is_selected = selection.by_node(manifest);

    let mut kept = FxHashSet::default();
    let mut unselected_keys = FxHashSet::default();
    for id in manifest.ids() {
        if !manifest[id].has_script() || !stored_keys.contains(run.key(id)) {
            continue;
        }
        kept.insert(manifest[id].script_path.as_str());
        if !is_selected[id.0] {
            unselected_keys.insert(run.key(id));
        }
    }

    // The scripts that this compile left out may need the runtime, even if its own do not.
    if !unselected_keys.is_empty() && stored_keys.contains(run.runtime_key.as_str()) {
        kept.insert(RuntimeJob::PATH);
        unselected_keys.insert(&run.runtime_key);
    }

    // A `run.sql` that is under way may still need the scripts that this compile left out.
    for path in present {
        if key_of(path).is_some_and(|key| unselected_keys.contains(key)) {
            kept.insert(path);
        }
    }
    kept
}
