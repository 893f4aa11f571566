//! Which folders of the working tree are just as a revision has them. A link to one serves as its copy,
//! since writing thousands of files would take a third as long as compiling them.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::command::{Git, entries, split_entry};
use super::listing::Listing;
use crate::project::PROJECT_FILE;

pub(super) struct Folders {
    /// Those that need a copy, with all that are above them. Paths are git's, from the repository's top.
    copied: FxHashSet<String>,
}

impl Folders {
    /// `None` if git cannot tell. None of these commands writes to the user's index.
    pub fn compare(repository: &Path, tree: &str, listing: &Listing) -> Option<Self> {
        let ask = |arguments: &[&str]| Git::in_folder(repository).run(arguments, b"").ok();
        let changed = ask(&[
            "diff-index",
            "-z",
            "--name-only",
            "--no-renames",
            tree,
            "--",
        ])?;
        let untracked = ask(&["ls-files", "-z", "--others", "--directory"])?;
        let tracked = ask(&["ls-files", "-z", "-v", "--stage"])?;

        let mut folders = Self {
            copied: FxHashSet::default(),
        };
        for path in entries(&changed).chain(entries(&untracked)) {
            folders.copy_above(path);
        }
        for entry in entries(&tracked) {
            let (head, path) = split_entry(entry)?;

            // Any other tag is of a file that git does not watch, and any other mode of a link or a submodule.
            let is_watched_file = head.starts_with(b"H 100");
            // A project's settings may name `..`, which from inside a link is today's folder.
            if !is_watched_file || path.ends_with(PROJECT_FILE.as_bytes()) {
                folders.copy_above(path);
            }
        }

        // These are always written, which through a link would change the working tree.
        for link in &listing.links {
            folders.copy_above(link.as_bytes());
        }
        for submodule in &listing.submodules {
            folders.copy_above(submodule.path.as_bytes());
        }
        Some(folders)
    }

    fn copy_above(&mut self, path: &[u8]) {
        self.copied.extend(folders_above(path).map(folded));
    }

    /// The highest unchanged folder that holds this file.
    pub fn holding<'a>(&self, path: &'a [u8]) -> Option<&'a str> {
        let folder = folders_above(path).find(|folder| !self.copied.contains(&folded(folder)))?;
        str::from_utf8(folder).ok()
    }
}

/// Where the file system ignores case, a copy into `Models` must not go through a link at `models`.
fn folded(folder: &[u8]) -> String {
    String::from_utf8_lossy(folder).to_lowercase()
}

/// From the highest down.
fn folders_above(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let slashes = (0..path.len()).filter(|&at| path[at] == b'/');
    slashes.map(|at| &path[..at])
}
