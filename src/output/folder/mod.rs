//! Bringing a folder up to date: unchanged files are left alone, and so is every file that is not
//! ours.
//!
//! New text is written to a staging folder, and moves into place only once all of it is there. No
//! file is ever changed in place, so a reader that has one open, or holds a link to it, keeps what
//! it had.

mod staging;
mod stored;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};
use walkdir::{DirEntry, WalkDir};

use crate::diagnostic::{Diagnostic, Result};
use crate::machine::ITEMS_PER_TASK;
use staging::{STAGING, Staging};

const BUFFER_BYTES: usize = 32 << 10;
/// Where the Makefile keeps the state of its run.
const RUN_STATE: &str = ".run";

/// Writes a file's text. It is called to compare and again to write, so no text is held in memory.
type Content<'a> = dyn Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a;

/// A file that the folder is to have.
pub struct File<'a> {
    /// Relative to the folder, with forward slashes.
    path: String,
    link: Option<&'a str>,
    lists_others: bool,
    content: Box<Content<'a>>,
}

impl<'a> File<'a> {
    pub fn new(path: &str, content: impl Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a) -> Self {
        Self {
            path: path.to_owned(),
            link: None,
            lists_others: false,
            content: Box::new(content),
        }
    }

    /// Gives the file a second name.
    pub fn linked_as(mut self, link: &'a str) -> Self {
        self.link = Some(link);
        self
    }

    /// Marks a file that names other files. It is absent while they change, so that it never leads
    /// a reader to a mix of old and new.
    pub fn listing_others(mut self) -> Self {
        self.lists_others = true;
        self
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.link)
    }
}

/// What an update did to the files of a folder. Hidden files are not counted.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Those that are new, or have a new text.
    pub written: usize,
    /// Those that had the right text already.
    pub unchanged: usize,
    /// Those of earlier compiles that no longer belong there.
    pub removed: usize,
}

/// A folder that no other delsert changes for as long as this value lives.
pub struct Folder<'a> {
    dir: &'a Path,
    /// A file is ours if this stands near its start.
    signature: &'a str,
    /// The path of each file below it.
    pub paths: Vec<String>,
    _lock: fs::File,
}

impl<'a> Folder<'a> {
    /// Makes the folder if it is missing, and waits for any other delsert that has it open.
    pub fn open(dir: &'a Path, signature: &'a str) -> Result<Self> {
        create_folder(dir)?;
        let lock = lock(dir).map_err(|error| Diagnostic::io("lock", dir, error))?;
        Ok(Self {
            dir,
            signature,
            paths: list(dir)?,
            _lock: lock,
        })
    }

    /// Whether the file at `path` has the signature.
    pub fn is_ours(&self, path: &str) -> bool {
        stored::is_ours(&self.dir.join(path), self.signature)
    }

    /// Writes `files`, and removes each file of ours that `is_stale`. That is asked of the paths in
    /// `files` too: an old file that must never stand beside the new ones goes before any of them
    /// comes.
    pub fn update(&self, files: &[File], is_stale: impl Fn(&str) -> bool) -> Result<Changes> {
        // Everything is looked at before anything is written, so that a refusal changes nothing.
        let wanted = distinct_names(files)?;
        let outdated = self.outdated(files)?;
        let mut rewritten = FxHashSet::default();
        if !self.paths.is_empty() {
            rewritten.extend(outdated.iter().flat_map(|file| file.names()));
        }

        let mut stale = vec![];
        for path in self.paths.iter().map(String::as_str) {
            let is_current = wanted.contains(path) && !rewritten.contains(path);
            if !is_current && is_stale(path) && self.is_ours(path) {
                stale.push(path);
            }
        }

        let staging = Staging::new(self.dir, &outdated);
        staging.write()?;
        staging.move_in(&stale)?;

        let all = count_visible(files.iter().map(|file| file.path.as_str()));
        let written = count_visible(outdated.iter().map(|file| file.path.as_str()));
        let removed = count_visible(stale.into_iter().filter(|path| !wanted.contains(path)));
        Ok(Changes {
            written,
            unchanged: all - written,
            removed,
        })
    }

    /// The files that are missing, or have another text.
    fn outdated<'f>(&self, files: &'f [File<'f>]) -> Result<Vec<&'f File<'f>>> {
        let present: FxHashSet<&str> = self.paths.iter().map(String::as_str).collect();
        let checks: Vec<Result<bool>> = files
            .par_iter()
            .with_max_len(ITEMS_PER_TASK)
            .map(|file| self.is_current(file, &present))
            .collect();

        let mut outdated = vec![];
        for (file, is_current) in files.iter().zip(checks) {
            if !is_current? {
                outdated.push(file);
            }
        }
        Ok(outdated)
    }

    fn is_current(&self, file: &File, present: &FxHashSet<&str>) -> Result<bool> {
        if !present.contains(file.path.as_str()) {
            return Ok(false);
        }
        let differs = stored::differs(&self.dir.join(&file.path), file, self.signature)?;
        Ok(!differs && file.link.is_none_or(|link| present.contains(link)))
    }
}

/// Whether a path has the ending that we give to scripts and snapshots.
pub fn is_sql(path: &str) -> bool {
    matches!(path.rsplit_once('.'), Some((_, "sql")))
}

/// The names of all the files. It is an error if two are the same.
fn distinct_names<'f>(files: &'f [File]) -> Result<FxHashSet<&'f str>> {
    let mut names = FxHashSet::with_capacity_and_hasher(files.len(), FxBuildHasher);
    for name in files.iter().flat_map(File::names) {
        if !names.insert(name) {
            let error = Diagnostic::error(format!("two nodes would both be written to {name}"));
            return Err(error.help("rename one of them"));
        }
    }
    Ok(names)
}

fn count_visible<'p>(paths: impl Iterator<Item = &'p str>) -> usize {
    paths.filter(|path| !path.starts_with('.')).count()
}

fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| Diagnostic::io("create", path, error))
}

/// The system releases the lock when the process ends, however it ends.
fn lock(dir: &Path) -> io::Result<fs::File> {
    if let Ok(folder) = fs::File::open(dir)
        && folder.lock().is_ok()
    {
        return Ok(folder);
    }

    // Windows and NFS lock only files.
    let file = fs::File::create(dir.join(".delsert-lock"))?;
    file.lock()?;
    Ok(file)
}

/// The path of each file below `dir`, but for those of the staging folder and of a run.
fn list(dir: &Path) -> Result<Vec<String>> {
    let is_skipped = |entry: &DirEntry| {
        entry.depth() == 1 && (entry.file_name() == STAGING || entry.file_name() == RUN_STATE)
    };
    let entries = WalkDir::new(dir).min_depth(1).into_iter();

    let mut paths = vec![];
    for entry in entries.filter_entry(|entry| !is_skipped(entry)) {
        let entry = entry.map_err(|error| Diagnostic::io("read", dir, error))?;
        if !entry.file_type().is_dir() {
            let relative = entry.path().strip_prefix(dir).unwrap_or(entry.path());
            paths.push(relative.to_string_lossy().replace(MAIN_SEPARATOR, "/"));
        }
    }
    Ok(paths)
}
