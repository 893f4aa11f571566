//! The entries of a revision that a project can be made of. A large repository's others are not copied.
//!
//! See <https://git-scm.com/docs/git-ls-tree#_output_format>.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::command::{Git, entries, split_entry};
use crate::catalog;
use crate::diagnostic::Result;
use crate::project::INSTALL_PATH;

const ENDINGS: [&str; 9] = [
    ".sql",
    ".yml",
    ".yaml",
    ".csv",
    ".md",
    ".py",
    ".js",
    ".dbtignore",
    catalog::DEFAULT_FILE,
];

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

/// Paths are git's, from the repository's top.
#[derive(Default)]
pub(super) struct Listing<'a> {
    pub files: Vec<&'a [u8]>,
    pub links: Vec<&'a str>,
    pub submodules: Vec<Submodule<'a>>,
    /// The id and the path of each file that a project reads only through a link.
    others: Vec<(&'a str, &'a [u8])>,
}

pub(super) struct Submodule<'a> {
    pub path: &'a str,
    pub commit: &'a str,
}

impl<'a> Listing<'a> {
    /// Reads the output of `ls-tree -r -z`.
    pub fn parse(output: &'a [u8]) -> Self {
        let mut listing = Self::default();
        for (head, path) in entries(output).filter_map(split_entry) {
            let fields: Vec<&str> = str::from_utf8(head)
                .unwrap_or_default()
                .split(' ')
                .collect();
            match (&fields[..], str::from_utf8(path)) {
                // One such package in the copy would keep it from borrowing those that are installed.
                ([LINK_MODE | SUBMODULE_MODE, ..], Ok(path)) if is_installed(path) => {}
                ([LINK_MODE, ..], Ok(path)) => listing.links.push(path),
                (&[SUBMODULE_MODE, _, commit], Ok(path)) => {
                    listing.submodules.push(Submodule { path, commit });
                }
                _ if is_project_file(path) => listing.files.push(path),
                (&[_, "blob", id], _) => listing.others.push((id, path)),
                _ => {}
            }
        }
        listing
    }

    /// Adds the files that a link such as `orders.csv` leads to, whatever their own names are.
    /// See <https://git-scm.com/docs/git-cat-file#Documentation/git-cat-file.txt---follow-symlinks>.
    pub fn add_linked_files(&mut self, git: Git, tree: &str) -> Result<()> {
        let mut questions = String::new();
        for link in self
            .links
            .iter()
            .filter(|it| is_project_file(it.as_bytes()))
        {
            questions += &format!("{tree}:{link}\n");
        }
        if questions.is_empty() {
            return Ok(());
        }

        let command = [
            "cat-file",
            "--batch-check=%(objectname)",
            "--follow-symlinks",
        ];
        let answers = git.text(&command, &questions)?;
        let ids: FxHashSet<&str> = answers.lines().collect();
        let linked = self.others.iter().filter(|(id, _)| ids.contains(id));
        self.files.extend(linked.map(|(_, path)| path));
        Ok(())
    }
}

pub(super) fn is_project_file(path: &[u8]) -> bool {
    let path = path.to_ascii_lowercase();
    ENDINGS.iter().any(|it| path.ends_with(it.as_bytes()))
}

/// Whether the path is that of the folder of installed packages, or of one package in it.
fn is_installed(path: &str) -> bool {
    let path = Path::new(path);
    path.ends_with(INSTALL_PATH) || path.parent().is_some_and(|it| it.ends_with(INSTALL_PATH))
}
