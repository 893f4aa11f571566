//! Each command, from its flags to its exit status.

use std::io::Write;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::arguments::{FailOn, Listing, ProjectFlags};
use super::console::{Console, counted, print};
use super::run::{Run, for_review};
use super::{DONE, FAILED, Outcome, listing};
use crate::diagnostic::Diagnostics;
use crate::diff::{Diff, Format, Snapshots};
use crate::emit::Emitted;
use crate::manifest::{Graph, Kind, Manifest};
use crate::output::{self, folder::Changes};

/// Such as `3 models, 1 seed, 8 tests`.
fn census(manifest: &Manifest, scripts: &[Emitted]) -> String {
    let kinds = [
        (Kind::Model, "model"),
        (Kind::Seed, "seed"),
        (Kind::Snapshot, "snapshot"),
        (Kind::Test, "test"),
        (Kind::UnitTest, "unit test"),
        (Kind::Operation, "hook"),
    ];
    let counts = kinds.map(|(kind, noun)| {
        (
            scripts
                .iter()
                .filter(|it| manifest[it.compiled.id].kind() == kind)
                .count(),
            noun,
        )
    });
    let said: Vec<String> = counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    if said.is_empty() {
        "nothing".into()
    } else {
        said.join(", ")
    }
}

fn written(dir: &Path, changes: &Changes) -> String {
    let removed = if changes.removed > 0 {
        format!(", {} removed", changes.removed)
    } else {
        String::new()
    };
    format!(
        "{} ({} written, {} unchanged{removed})",
        dir.strip_prefix(".").unwrap_or(dir).display(),
        counted(changes.written, "file"),
        changes.unchanged
    )
}

pub fn compile(flags: &ProjectFlags, target_path: Option<&Path>, console: &Console) -> Outcome {
    let run = Run::start(flags, flags.options(), console)?;
    let (scripts, manifest) = (run.scripts()?, &**run.manifest);
    let target_path = target_path.unwrap_or(Path::new(
        manifest.target_path.as_deref().unwrap_or("target"),
    ));
    let dir = run
        .options
        .project_dir
        .join(target_path)
        .join(manifest.dialect.facts().name);
    let changes = output::write_directory(&dir, manifest, &run.selection, &scripts)?;
    console.finish(&format!(
        "Compiled {} to {}",
        census(manifest, &scripts),
        written(&dir, &changes)
    ));
    Ok(DONE)
}

pub fn stream(flags: &ProjectFlags, plain: bool, console: &Console) -> Outcome {
    let run = Run::start(flags, flags.options(), console)?;
    let scripts = run.scripts()?;
    console.finish(&format!(
        "Compiled {} for {}",
        census(&run.manifest, &scripts),
        run.manifest.dialect.facts().name
    ));
    print(|out| output::write_stream(out, &run.manifest, &scripts, plain))?;
    Ok(DONE)
}

pub fn snapshot(flags: &ProjectFlags, console: &Console) -> Outcome {
    let run = Run::start(flags, for_review(flags.options()), console)?;
    let (scripts, dir) = (run.scripts()?, run.snapshot_dir());
    let changes =
        Snapshots::of(&scripts, &run.manifest)?.write(&dir, &run.manifest, &run.selection)?;
    console.finish(&format!(
        "Recorded {} in {}",
        census(&run.manifest, &scripts),
        written(&dir, &changes)
    ));
    Ok(DONE)
}

pub fn diff(flags: &ProjectFlags, format: Format, fail_on: FailOn, console: &Console) -> Outcome {
    let run = Run::start(flags, for_review(flags.options()), console)?;
    let (scripts, manifest) = (run.scripts()?, &**run.manifest);
    let is_selected: FxHashMap<String, bool> = match flags.base {
        Some(_) => manifest
            .nodes
            .iter()
            .zip(run.selection.by_node(manifest))
            .filter(|(node, _)| node.has_script())
            .map(|(node, selected)| (node.unique_id(), selected))
            .collect(),
        None => FxHashMap::default(),
    };
    let wanted = |base: &Manifest, id| {
        let unique_id = base[id].unique_id();
        is_selected.get(&unique_id).copied().unwrap_or_else(|| {
            run.selection
                .covers_removed(&unique_id, &base[id].script_path)
        })
    };
    let (old, new) = (
        run.baseline(&run.options, wanted, &console.diagnostics)?,
        Snapshots::of(&scripts, manifest)?,
    );
    console.checkpoint()?;
    console.flush();
    let diff = Diff::new(&old, &new, manifest, &run.selection, &scripts);
    let (report, colours) = (
        diff.report(format),
        anstream::AutoStream::choice(&std::io::stdout()),
    );
    print(|out| {
        let mut shown = anstream::AutoStream::new(vec![], colours);
        shown
            .write_all(report.as_bytes())
            .and_then(|()| out.write_all(&shown.into_inner()))
    })?;
    let fails = match fail_on {
        FailOn::Change => !diff.changes.is_empty(),
        FailOn::Hazard => diff.has_hazards(),
        FailOn::Never => false,
    };
    Ok(if fails { FAILED } else { DONE })
}

pub fn ls(flags: &ProjectFlags, format: Listing, console: &Console) -> Outcome {
    let run = Run::start(flags, flags.options(), console)?;
    console.diagnostics.extend(
        run.selection
            .nodes
            .iter()
            .flat_map(|&id| run.manifest[id].errors.clone()),
    );
    console.checkpoint()?;
    console.flush();
    print(|out| listing::write(out, &run.manifest, &run.selection, format))?;
    Ok(DONE)
}

pub fn probe(flags: &ProjectFlags, console: &Console) -> Outcome {
    let run = Run::start(flags, flags.options(), console)?;
    let manifest = &*run.manifest;
    // The nodes that fail are the reason to probe, so their errors are left for the compile to tell.
    let (_, wanted) = crate::scripts(
        manifest,
        &run.selection,
        &run.catalog_if_any()?,
        &run.options,
        &Diagnostics::default(),
        &|done, total| console.progress(done, total),
    );
    console.checkpoint()?;
    let upstream = Graph::reach(run.selection.nodes.iter().copied(), usize::MAX, |id| {
        &manifest[id].parents
    });
    let sources = upstream
        .iter()
        .chain(&run.selection.nodes)
        .map(|&id| &manifest[id])
        .filter(|node| node.kind() == Kind::Source);
    console.finish(&format!(
        "Wrote a probe with {} for {}",
        counted(wanted.queries.len(), "question"),
        manifest.dialect.facts().name
    ));
    print(|out| {
        out.write_all(
            output::probe(manifest, sources.map(|node| node.relation.clone()), wanted).as_bytes(),
        )
    })?;
    Ok(DONE)
}
