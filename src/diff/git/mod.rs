//! A copy of the project as it was at a git revision.
//!
//! git reads the revision into an index of our own and checks it out from there, so the user's
//! working tree and index are not touched. See <https://git-scm.com/docs/git-checkout-index>.

mod command;
mod links;
mod listing;
mod unchanged;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use tempfile::TempDir;

use crate::diagnostic::{Diagnostic, Result};
use command::Git;
use listing::{Listing, Submodule};
use unchanged::Folders;

/// The copy lasts as long as this value.
pub struct Checkout {
    pub project_dir: PathBuf,
    _folder: TempDir,
}

pub fn check_out(project_dir: &Path, revision: &str) -> Result<Checkout> {
    let git = Git::in_folder(project_dir);
    let repository = git.text(&["rev-parse", "--show-toplevel"], "")?;
    let project_in_repository = git.text(&["rev-parse", "--show-prefix"], "")?;
    let Some(tree) = tree_of(git, revision)? else {
        let error = Diagnostic::fatal(format!("git knows no revision `{revision}`"));
        return Err(error.help(
            "name one commit. A clone may have a branch only as `origin/NAME`, \
             and a shallow one has to fetch it first",
        ));
    };

    // The whole repository is copied, since a project may use a local package beside it.
    let folder = tempfile::tempdir()
        .map_err(|error| Diagnostic::fatal(format!("cannot make a temporary folder: {error}")))?;
    let mut copy = Copier {
        repository: repository.into(),
        project: project_in_repository.into(),
        top: folder.path().join("tree"),
        index: folder.path().join("index"),
        links: vec![],
    };
    copy.write_tree(Path::new(""), &tree)?;
    links::redirect(&copy.links, &copy.repository, &copy.top).map_err(|error| {
        Diagnostic::fatal(format!("cannot copy a link of `{revision}`: {error}"))
    })?;

    Ok(Checkout {
        project_dir: copy.top.join(copy.project),
        _folder: folder,
    })
}

/// The last commit that changed anything in `folder`, if git knows of one.
pub fn last_commit(folder: &Path) -> Option<String> {
    let commit = Git::in_folder(folder).text(&["rev-list", "-1", "HEAD", "--", "."], "");
    commit.ok().filter(|it| !it.is_empty())
}

/// The id of a revision's tree. The revision is git's input and no argument, so it is never taken
/// for an option. See <https://git-scm.com/docs/git-cat-file#_batch_output>.
fn tree_of(git: Git, revision: &str) -> Result<Option<String>> {
    let answer = git.text(
        &["cat-file", "--batch-check"],
        &format!("{revision}^{{tree}}\n"),
    )?;
    let words: Vec<&str> = answer.split_whitespace().collect();
    Ok(match words[..] {
        [id, "tree", size] if size.parse::<u64>().is_ok() => Some(id.to_owned()),
        _ => None,
    })
}

struct Copier {
    /// The top of the working tree.
    repository: PathBuf,
    /// The project's folder, from there.
    project: PathBuf,
    /// The top of the copy.
    top: PathBuf,
    index: PathBuf,
    /// The symbolic links that git has written, from the top.
    links: Vec<PathBuf>,
}

impl Copier {
    /// Writes a tree of the repository whose top is at `place`, which is empty but for a submodule.
    fn write_tree(&mut self, place: &Path, tree: &str) -> Result<()> {
        let source = self.repository.join(place);
        let copy = self.top.join(place);
        let output = Git::in_folder(&source).run(&["ls-tree", "-r", "-z", tree], b"")?;
        let mut listing = Listing::parse(&output);
        listing.add_linked_files(Git::in_folder(&source), tree)?;

        for submodule in &listing.submodules {
            self.write_submodule(place, submodule)?;
        }

        let mut paths = match Folders::compare(&source, tree, &listing) {
            Some(unchanged) => link_folders(&unchanged, &listing.files, &source, &copy),
            None => listing.files.clone(),
        };
        paths.extend(listing.links.iter().map(|it| it.as_bytes()));
        self.links
            .extend(listing.links.iter().map(|it| place.join(it)));

        let git = Git {
            dir: &source,
            index: Some(&self.index),
        };
        git.run(&["read-tree", tree], b"")?;
        let prefix = format!("--prefix={}", copy.join("").display());
        git.run(
            &["checkout-index", "-z", "--stdin", &prefix],
            &paths.join(&b'\0'),
        )?;
        Ok(())
    }

    fn write_submodule(&mut self, parent: &Path, submodule: &Submodule) -> Result<()> {
        let place = parent.join(submodule.path);
        let source = self.repository.join(&place);
        // One that is not checked out gives today's project no files either.
        if !source.join(".git").exists() {
            return Ok(());
        }

        match tree_of(Git::in_folder(&source), submodule.commit)? {
            Some(tree) => self.write_tree(&place, &tree),
            None if place.starts_with(&self.project) => {
                let message = format!(
                    "the submodule {} lacks the commit {}, which the revision has",
                    place.display(),
                    submodule.commit
                );
                Err(Diagnostic::fatal(message).help("fetch that commit in the submodule"))
            }
            None => Ok(()),
        }
    }
}

/// Links the unchanged folders into the copy, and returns the files that are in none of them.
fn link_folders<'a>(
    unchanged: &Folders,
    files: &[&'a [u8]],
    repository: &Path,
    copy: &Path,
) -> Vec<&'a [u8]> {
    let mut is_linked = FxHashMap::default();
    let mut left = vec![];
    for &file in files {
        let is_there = unchanged.holding(file).is_some_and(|folder| {
            let make_link = || links::make(&repository.join(folder), &copy.join(folder)).is_ok();
            *is_linked.entry(folder).or_insert_with(make_link)
        });
        if !is_there {
            left.push(file);
        }
    }
    left
}
