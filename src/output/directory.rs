//! The target directory: a file for each script, and the files that run them.

use std::io::{self, Write};
use std::path::Path;

use rustc_hash::FxHashSet;

use super::folder::{Changes, File, Folder, is_sql};
use super::job::{Run, RuntimeJob, SUPPORT, key_of};
use super::make::round::Staged;
use super::make::{self, Recipes};
use super::{Compilation, manifest_file, queries, stream};
use crate::compile::BareQuery;
use crate::diagnostic::Result;
use crate::emit::{SIGNATURE, comment};
use crate::manifest::Manifest;
use crate::select::Selection;

const MANIFEST: &str = "manifest.json";

pub fn write_directory(
    dir: &Path,
    compilation: Compilation,
    bare_queries: &[BareQuery],
    staged: Option<Staged>,
) -> Result<Changes> {
    let Compilation {
        manifest,
        selection,
        ..
    } = compilation;
    if compilation.options.dry_run {
        super::check_dry_run(manifest.dialect, None)?;
    }

    let run = Run::new(compilation, staged)?;
    let recipes = Recipes::new(&run);
    let mut files = files(&run, &recipes);
    files.extend(queries::files(manifest, bare_queries));

    let folder = Folder::open(dir, SIGNATURE)?;
    let mut kept = kept_files(&run, selection, &folder.paths);
    let kept_queries = kept_queries(manifest, selection, &kept);
    kept.extend(kept_queries.iter().map(String::as_str));

    let is_stale = |path: &str| {
        let is_script = is_sql(path) || path.starts_with(SUPPORT);
        (is_script && !kept.contains(path)) || (path == MANIFEST && !is_whole(&run))
    };
    folder.update(&files, is_stale)
}

/// Whether the scripts are all that the run needs.
fn is_whole(run: &Run) -> bool {
    run.staged.is_none_or(|staged| staged.waiting() == 0)
}

/// It fails, so that no runner takes a part of the project for the whole.
fn write_refusing_run_file(out: &mut dyn Write, run: &Run) -> io::Result<()> {
    let about = format!("{SIGNATURE}. Some nodes wait for a probe, so only make can run this.");
    out.write_all(comment(&about).as_bytes())?;
    let preamble = run.client.preamble;
    writeln!(
        out,
        "{preamble}select delsert_compiled_in_stages_so_run_make;"
    )
}

fn files<'a>(run: &'a Run, recipes: &'a Recipes) -> Vec<File<'a>> {
    let recipes_path = format!("{SUPPORT}/{}", recipes.name);
    let nodes_path = format!("{SUPPORT}/{}", recipes.nodes_name);

    // The large files come first, so that no thread is left to write them alone.
    let mut files = vec![];
    if is_whole(run) {
        files.push(File::new(MANIFEST, |out| manifest_file::write(out, run)).listing_others());
        files.push(File::new("run.sql", |out| stream::write_run_file(out, run)).listing_others());
        if run.selection.steps.iter().any(|step| step.node.is_none()) {
            files.push(File::new(
                manifest_file::BARRIER_PATH,
                manifest_file::write_barrier,
            ));
        }
    } else {
        files.push(File::new("run.sql", |out| write_refusing_run_file(out, run)).listing_others());
    }
    files.extend([
        File::new(&nodes_path, |out| make::nodes::write(out, run)),
        File::new("Makefile", |out| make::write(out, run, recipes)).listing_others(),
        File::new(&recipes_path, |out| out.write_all(recipes.text.as_bytes())),
    ]);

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

    // A node that waits for a probe has no script yet.
    if !is_whole(run) {
        for &id in &run.order {
            kept.remove(manifest[id].script_path.as_str());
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

/// The queries of the nodes that this compile leaves out stay as their scripts do. Where a node has
/// no script, any script that stays shows that the folder is still for the same target.
fn kept_queries(manifest: &Manifest, selection: &Selection, kept: &FxHashSet<&str>) -> Vec<String> {
    let mut is_selected = selection.by_node(manifest);
    for analysis in selection.analyses() {
        is_selected[analysis.0] = true;
    }

    let mut paths = vec![];
    for id in manifest.ids().filter(|id| !is_selected[id.0]) {
        let node = &manifest[id];
        let stays = if node.has_script() {
            kept.contains(node.script_path.as_str())
        } else {
            node.enabled && !node.is_blank && !kept.is_empty()
        };
        if stays {
            paths.extend([queries::path(node, false), queries::path(node, true)]);
        }
    }
    paths
}
