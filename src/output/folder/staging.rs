//! Writing new files beside a folder's old ones, and then moving them into place.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{BUFFER_BYTES, File, create_folder};
use crate::diagnostic::{Diagnostic, Result};

pub(super) const STAGING: &str = ".delsert-staging";

/// The folder in which new files wait. It goes when this value does, whatever has happened.
pub(super) struct Staging<'a> {
    /// The folder that the files are meant for.
    target: &'a Path,
    dir: PathBuf,
    files: &'a [&'a File<'a>],
    /// The top folders that the target does not have yet. Each moves as a whole, which is far quicker
    /// than file by file.
    new_tops: BTreeSet<&'a str>,
}

impl<'a> Staging<'a> {
    pub fn new(target: &'a Path, files: &'a [&'a File<'a>]) -> Self {
        // A compile that was killed leaves its staging folder behind.
        let dir = target.join(STAGING);
        let _ = fs::remove_dir_all(&dir);

        let mut new_tops = BTreeSet::new();
        for file in files.iter().filter(|file| !file.lists_others) {
            new_tops.extend(file.names().map(top_of));
        }
        new_tops.retain(|top| !target.join(top).exists());

        Self {
            target,
            dir,
            files,
            new_tops,
        }
    }

    pub fn write(&self) -> Result<()> {
        create_folders(&self.dir, self.files.iter().flat_map(|file| file.names()))?;

        // The large files stand together, and must not all fall to one thread.
        let files = self.files.par_iter().with_max_len(1);
        files.try_for_each(|file| {
            let path = self.dir.join(&file.path);
            write_new(&path, file).map_err(|error| self.unwritable(&file.path, error))?;

            // A link in a new top folder moves in with that folder. Any other is made by `move_in`.
            match file.link {
                Some(link) if self.is_in_new_top(link) => self.link(&path, &self.dir, link),
                _ => Ok(()),
            }
        })
    }

    /// Removes the `stale` files from the target, and puts the new ones there.
    pub fn move_in(&self, stale: &[&str]) -> Result<()> {
        let (lists, others): (Vec<&File>, Vec<&File>) =
            self.files.iter().partition(|file| file.lists_others);
        let mut moves: Vec<&str> = self.new_tops.iter().copied().collect();
        let mut links = vec![];
        for file in others {
            if !self.is_in_new_top(&file.path) {
                moves.push(&file.path);
            }
            if let Some(link) = file.link.filter(|link| !self.is_in_new_top(link)) {
                links.push((&file.path, link));
            }
        }

        // A folder that cannot be made has to stop the update while the old files are still whole.
        create_folders(self.target, moves.iter().copied())?;
        create_folders(self.target, links.iter().map(|(_, link)| *link))?;

        for list in &lists {
            remove(&self.target.join(&list.path))?;
        }
        stale
            .par_iter()
            .try_for_each(|path| remove(&self.target.join(path)))?;

        for path in moves {
            self.put(path)?;
        }
        for (path, link) in links {
            self.link(&self.target.join(path), self.target, link)?;
        }
        for list in &lists {
            self.put(&list.path)?;
        }

        for folder in folders_of(stale.iter().copied()) {
            self.remove_if_empty(folder);
        }
        Ok(())
    }

    fn is_in_new_top(&self, path: &str) -> bool {
        self.new_tops.contains(top_of(path))
    }

    fn unwritable(&self, path: &str, error: io::Error) -> Diagnostic {
        Diagnostic::io("write", &self.target.join(path), error)
    }

    fn put(&self, path: &str) -> Result<()> {
        replace(&self.dir.join(path), &self.target.join(path))
            .map_err(|error| self.unwritable(path, error))
    }

    /// Gives a file the second name `link` below `root`.
    fn link(&self, original: &Path, root: &Path, link: &str) -> Result<()> {
        let place = root.join(link);
        if fs::hard_link(original, &place).is_ok() {
            return Ok(());
        }

        // Some file systems have no hard links.
        let copy = self.dir.join(format!(".{}", link.replace('/', "-")));
        fs::copy(original, &copy)
            .and_then(|_| fs::rename(&copy, &place))
            .map_err(|error| self.unwritable(link, error))
    }

    /// Removes a folder of the target if it is empty, and each parent that this leaves empty.
    fn remove_if_empty(&self, folder: &str) {
        for folder in Path::new(folder).ancestors() {
            let is_target = folder.as_os_str().is_empty();
            // `remove_dir` fails on a folder that holds anything.
            if is_target || fs::remove_dir(self.target.join(folder)).is_err() {
                break;
            }
        }
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // An exchange leaves the old files here, and freeing them is quicker on several threads.
        let exchanged = self
            .files
            .par_iter()
            .filter(|file| !self.is_in_new_top(&file.path));
        exchanged.for_each(|file| {
            let _ = fs::remove_file(self.dir.join(&file.path));
        });
        let _ = fs::remove_dir_all(&self.dir);
    }
}

/// The first name of a path: `models` for `models/staging/orders.sql`.
fn top_of(path: &str) -> &str {
    path.split_once('/').map_or(path, |(top, _)| top)
}

/// The folders that hold these paths, each once.
fn folders_of<'p>(paths: impl Iterator<Item = &'p str>) -> BTreeSet<&'p str> {
    // A hash drops the many repeats more quickly than a tree.
    let folders: FxHashSet<&str> = paths
        .map(|path| path.rsplit_once('/').map_or("", |(folder, _)| folder))
        .collect();
    folders.into_iter().collect()
}

/// Makes the folders below `root` that these paths need.
fn create_folders<'p>(root: &Path, paths: impl Iterator<Item = &'p str>) -> Result<()> {
    let folders = folders_of(paths).into_par_iter();
    folders.try_for_each(|folder| create_folder(&root.join(folder)))
}

fn write_new(path: &Path, file: &File) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, fs::File::create_new(path)?);
    (file.content)(&mut out)?;
    out.flush()
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(Diagnostic::io("remove", path, error)),
    }
}

/// Puts `new` in the place of `old` in one step.
fn replace(new: &Path, old: &Path) -> io::Result<()> {
    // A rename over a file makes ext4 write that file to the disk at once, and an exchange does
    // not. See auto_da_alloc in https://docs.kernel.org/admin-guide/ext4.html.
    #[cfg(target_os = "linux")]
    if old.is_file() {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, old, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    fs::rename(new, old)
}
