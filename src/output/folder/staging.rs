//! Writing new files beside a folder's old ones, and then moving them into place.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{BUFFER_BYTES, File, create_folder};
use crate::diagnostic::{Diagnostic, Result};

pub(super) const STAGING: &str = ".delsert-staging";

/// The folder in which new files wait. It goes when this value does, whatever has happened.
pub(super) struct Staging<'a> {
    /// The folder that the files are meant for.
    target: &'a Path,
    dir: PathBuf,
    files: &'a [&'a File<'a>],
}

impl<'a> Staging<'a> {
    pub fn new(target: &'a Path, files: &'a [&'a File<'a>]) -> Self {
        // A compile that was killed leaves its staging folder behind.
        let dir = target.join(STAGING);
        let _ = fs::remove_dir_all(&dir);
        Self { target, dir, files }
    }

    pub fn write(&self) -> Result<()> {
        create_folders(&self.dir, self.files.iter().map(|file| file.path.as_str()))?;

        self.files.par_iter().try_for_each(|file| {
            write_new(&self.dir.join(&file.path), file)
                .map_err(|error| Diagnostic::io("write", &self.target.join(&file.path), error))
        })
    }

    /// Removes the `stale` files from the target, and puts the new ones there.
    pub fn move_in(&self, stale: &[&str]) -> Result<()> {
        let (lists, others): (Vec<&File>, Vec<&File>) =
            self.files.iter().partition(|file| file.lists_others);
        let moves = self.moves(&others);

        // A folder that cannot be made has to stop the update while the old files are still whole.
        create_folders(self.target, moves.iter().copied())?;

        for list in &lists {
            remove(&self.target.join(&list.path))?;
        }
        stale
            .par_iter()
            .try_for_each(|path| remove(&self.target.join(path)))?;

        for path in moves {
            self.put(path)?;
        }
        self.link(&others)?;
        for list in &lists {
            self.put(&list.path)?;
        }

        for folder in folders_of(stale.iter().copied()) {
            self.remove_if_empty(folder);
        }
        Ok(())
    }

    /// The paths to move. A top folder that the target does not have yet moves as a whole, which
    /// is far quicker than file by file.
    fn moves<'f>(&self, files: &[&'f File]) -> Vec<&'f str> {
        let mut new_tops: BTreeSet<&str> = files.iter().map(|file| top_of(&file.path)).collect();
        new_tops.retain(|top| !self.target.join(top).exists());

        let mut moves: Vec<&str> = new_tops.iter().copied().collect();
        for file in files {
            if !new_tops.contains(top_of(&file.path)) {
                moves.push(&file.path);
            }
        }
        moves
    }

    fn put(&self, path: &str) -> Result<()> {
        let place = self.target.join(path);
        replace(&self.dir.join(path), &place)
            .map_err(|error| Diagnostic::io("write", &place, error))
    }

    /// Gives the files their second names.
    fn link(&self, files: &[&File]) -> Result<()> {
        create_folders(self.target, files.iter().filter_map(|file| file.link))?;

        for file in files {
            let Some(link) = file.link else { continue };
            let original = self.target.join(&file.path);
            let link = self.target.join(link);

            // Some file systems have no hard links.
            if fs::hard_link(&original, &link).is_err() {
                let copy = self.dir.join(".copy");
                let copied = fs::copy(&original, &copy).and_then(|_| fs::rename(&copy, &link));
                copied.map_err(|error| Diagnostic::io("write", &link, error))?;
            }
        }
        Ok(())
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
        self.files.par_iter().for_each(|file| {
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
    paths
        .map(|path| path.rsplit_once('/').map_or("", |(folder, _)| folder))
        .collect()
}

/// Makes the folders below `root` that these paths need.
fn create_folders<'p>(root: &Path, paths: impl Iterator<Item = &'p str>) -> Result<()> {
    for folder in folders_of(paths) {
        create_folder(&root.join(folder))?;
    }
    Ok(())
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
