//! The snapshots of a project, and the folder that they are kept in.

use std::path::Path;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Record, SIGNATURE, Snapshot};
use crate::diagnostic::{Diagnostic, Level, Location, Result};
use crate::emit::Emitted;
use crate::limits;
use crate::manifest::Manifest;
use crate::output::folder::{Changes, File, Folder, is_sql};
use crate::project::read_text;
use crate::select::Selection;

#[derive(Debug, Default)]
pub struct Snapshots {
    pub all: Vec<Snapshot>,
}

impl Snapshots {
    pub fn of(scripts: &[Emitted], manifest: &Manifest) -> Result<Self> {
        let records = scripts.par_iter().map(|it| Record::of(it, manifest));
        Self::of_records(records.collect::<Vec<_>>().into_iter())
    }

    /// The snapshot of each script, and one of each routine that any of them calls.
    pub fn of_records(records: impl Iterator<Item = Result<Record>>) -> Result<Self> {
        let mut routines = IndexMap::<_, _, FxBuildHasher>::default();
        let take_snapshot = |record: Result<Record>| {
            let record = record?;
            for routine in record.routines {
                routines.entry(routine.name).or_insert(routine);
            }
            Ok(record.snapshot)
        };

        let mut all = records.map(take_snapshot).collect::<Result<Vec<_>>>()?;
        all.extend(routines.into_values().map(Snapshot::of_routine));
        Ok(Self { all })
    }

    /// All but those of routines.
    pub fn of_nodes(&self) -> impl Iterator<Item = &Snapshot> {
        self.all.iter().filter(|snapshot| !snapshot.is_routine())
    }

    pub fn by_node(&self) -> FxHashMap<&str, &Snapshot> {
        self.all
            .iter()
            .map(|snapshot| (snapshot.header.node.as_str(), snapshot))
            .collect()
    }

    pub fn read(dir: &Path, manifest: &Manifest) -> Result<Self> {
        Self::read_from(dir, &Folder::open(dir, SIGNATURE)?, manifest)
    }

    fn read_from(dir: &Path, folder: &Folder, manifest: &Manifest) -> Result<Self> {
        // Someone else's file here need not even be text. But if a node's snapshot were passed
        // over, the node would count as new, and its hazards would be missed.
        let current_paths = script_paths(manifest);
        let is_meant_as_snapshot = |path| current_paths.contains(path) || folder.is_ours(path);
        let read_or_pass = |path| match read_file(dir, path) {
            Err(error) if error.level != Level::Fatal && !is_meant_as_snapshot(path) => Ok(None),
            read => read.map(Some).map_err(|it| it.with_level(Level::Fatal)),
        };

        // With a place for each file, the threads' lists need not be copied into one.
        let paths: Vec<_> = folder.paths.iter().filter(|path| is_sql(path)).collect();
        let read: Vec<_> = paths
            .par_iter()
            .map(|path| read_or_pass(path.as_str()))
            .collect();
        let all = read
            .into_iter()
            .filter_map(Result::transpose)
            .collect::<Result<_>>()?;
        Ok(Self { all })
    }

    /// Writes these, and removes the snapshots of nodes that are gone or have moved, as far as the
    /// selection reaches.
    pub fn write(&self, dir: &Path, manifest: &Manifest, selection: &Selection) -> Result<Changes> {
        let folder = Folder::open(dir, SIGNATURE)?;
        if !selection.is_everything() {
            // A damaged snapshot is mended by writing it again, so it must not stop that.
            let stored = Self::read_from(dir, &folder, manifest).unwrap_or_default();
            self.refuse_two_targets(&stored, manifest)?;
        }

        let current_paths = script_paths(manifest);
        let written = self.by_node();

        let is_stale = |path: &str| {
            if !is_sql(path) || current_paths.contains(path) {
                return false;
            }
            if selection.is_everything() {
                return true;
            }

            // A routine stays, since a node outside the selection may call it.
            match read_file(dir, path) {
                Ok(stored) if !stored.is_routine() => {
                    let node = stored.header.node.as_str();
                    written.contains_key(node) || selection.covers_removed(node, path)
                }
                _ => false,
            }
        };

        let files: Vec<File> = self.all.iter().map(file_of).collect();
        folder.update(&files, is_stale)
    }

    /// Fails if writing these to `dir` would leave some of its snapshots in another schema.
    pub fn refuse_to_split(&self, dir: &Path, manifest: &Manifest) -> Result<()> {
        self.refuse_two_targets(&Self::read(dir, manifest).unwrap_or_default(), manifest)
    }

    /// Fails if these would move some of the `stored` snapshots to another schema, and leave others
    /// behind.
    fn refuse_two_targets(&self, stored: &Self, manifest: &Manifest) -> Result<()> {
        let written = self.by_node();
        let stored = stored.by_node();
        let mut moves_some = false;
        let mut left_behind = None;

        for node in &manifest.nodes {
            if !node.has_script() || node.builds().is_none() {
                continue;
            }
            let id = node.unique_id();
            let Some(before) = stored
                .get(&*id)
                .and_then(|it| it.header.relation.as_deref())
            else {
                continue;
            };
            let now = node.relation.stored(manifest.dialect.syntax()).to_string();
            if schema_of(before) == schema_of(&now) {
                continue;
            }

            if written.contains_key(&*id) {
                moves_some = true;
            } else {
                left_behind = Some((node, before));
            }
        }

        if moves_some && let Some((node, before)) = left_behind {
            let error = Diagnostic::error(format!(
                "the snapshots would be of two targets: `{}` would stay at {before}",
                node.label()
            ));
            let help = "pass the target that they were recorded for, or select every node";
            return Err(error.help(help));
        }
        Ok(())
    }
}

fn script_paths(manifest: &Manifest) -> FxHashSet<&str> {
    let with_script = manifest.nodes.iter().filter(|node| node.has_script());
    with_script.map(|node| &*node.script_path).collect()
}

/// The error is fatal unless the file may be someone else's.
fn read_file(dir: &Path, path: &str) -> Result<Snapshot> {
    let on_disk = dir.join(path);
    let shown = on_disk.display().to_string();

    let text = read_text(&on_disk, &shown, limits::CATALOG_BYTES)?;
    Snapshot::parse(path, &shown, &text)?.ok_or_else(|| {
        Diagnostic::error("this file does not start as a snapshot does")
            .at(Location::of_line(shown, 1))
            .help("restore it from git, or remove it and run `delsert snapshot`")
    })
}

fn file_of(snapshot: &Snapshot) -> File<'_> {
    File::new(&snapshot.path, |out| {
        write!(out, "{}{}", snapshot.head(), snapshot.body)
    })
}

/// All that stands before the relation's own name.
fn schema_of(relation: &str) -> &str {
    relation.rsplit_once('.').map_or("", |(schema, _)| schema)
}
