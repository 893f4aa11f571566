//! A copy of the project as it was at a git revision.
//!
//! git reads the revision into an index of our own and checks it out from there, so the user's
//! working tree and index are not touched. See <https://git-scm.com/docs/git-checkout-index>.

mod unchanged;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::thread;

use rustc_hash::FxHashMap;
use tempfile::TempDir;

use crate::diagnostic::{Diagnostic, Result};
use unchanged::{Folders, entries};

/// All that a project can be made of. A large repository's other files are not copied.
const PROJECT_FILES: [&str; 8] = [
    ":(icase)*.sql",
    ":(icase)*.yml",
    ":(icase)*.yaml",
    ":(icase)*.csv",
    ":(icase)*.md",
    ":(icase)*.py",
    ":(icase)*.dbtignore",
    ":(icase)*delsert-catalog.json",
];

/// The copy lasts as long as this value.
pub struct Checkout {
    pub project_dir: PathBuf,
    _folder: TempDir,
}

pub fn check_out(project_dir: &Path, revision: &str) -> Result<Checkout> {
    let folder = tempfile::tempdir()
        .map_err(|error| Diagnostic::fatal(format!("cannot make a temporary folder: {error}")))?;
    let mut git = Git {
        dir: project_dir.to_owned(),
        index: folder.path().join("index"),
        revision,
    };

    let repository = git.rev_parse(&["--show-toplevel"])?;
    let project_in_repository = git.rev_parse(&["--show-prefix"])?;
    let tree = git.rev_parse(&[
        "--verify",
        "--end-of-options",
        &format!("{revision}^{{tree}}"),
    ])?;

    // The whole repository is copied, since a project may use a local package beside it.
    git.dir = repository.into();
    git.run("read-tree", &[&tree], b"")?;
    let files = git.run(
        "ls-files",
        &[&["-z", "--"], &PROJECT_FILES[..]].concat(),
        b"",
    )?;

    let copy = folder.path().join("tree");
    let files = match Folders::compare(&git.dir, &tree) {
        Some(unchanged) => link_folders(&unchanged, &files, &git.dir, &copy),
        None => files,
    };
    let prefix = format!("--prefix={}/", copy.display());
    git.run("checkout-index", &["-z", "--stdin", &prefix], &files)?;

    Ok(Checkout {
        project_dir: copy.join(project_in_repository),
        _folder: folder,
    })
}

/// Links the unchanged folders into the copy, and returns the list of the files that are in none of them.
fn link_folders(unchanged: &Folders, files: &[u8], repository: &Path, copy: &Path) -> Vec<u8> {
    let mut is_linked = FxHashMap::default();
    let mut left = vec![];
    for file in entries(files) {
        let is_there = unchanged.holding(file).is_some_and(|folder| {
            let make_link = || link(&repository.join(folder), &copy.join(folder)).is_ok();
            *is_linked.entry(folder).or_insert_with(make_link)
        });
        if !is_there {
            left.extend(file);
            left.push(0);
        }
    }
    left
}

#[cfg(unix)]
fn link(folder: &Path, place: &Path) -> io::Result<()> {
    std::fs::create_dir_all(place.parent().unwrap_or(place))?;
    std::os::unix::fs::symlink(folder, place)
}

#[cfg(not(unix))]
fn link(_folder: &Path, _place: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// The last commit that changed anything in `folder`, if git knows of one.
pub fn last_commit(folder: &Path) -> Option<String> {
    let mut command = git_in(folder);
    command.args(["rev-list", "-1", "HEAD", "--", "."]);

    let output = output_of(command, b"").ok()?;
    let commit = String::from_utf8(output.stdout).ok()?;
    commit.lines().next().map(str::to_owned)
}

fn git_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder);
    // A git hook sets these for its own folder.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    command
}

struct Git<'a> {
    /// The folder that git runs in.
    dir: PathBuf,
    index: PathBuf,
    /// The revision that errors name.
    revision: &'a str,
}

impl Git<'_> {
    fn rev_parse(&self, arguments: &[&str]) -> Result<String> {
        let output = self.run("rev-parse", arguments, b"")?;
        Ok(String::from_utf8_lossy(&output)
            .trim_end_matches('\n')
            .to_owned())
    }

    /// Returns what the command printed.
    fn run(&self, subcommand: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut command = git_in(&self.dir);
        command.arg(subcommand).args(arguments);
        command.env("GIT_INDEX_FILE", &self.index);

        let output = output_of(command, input)
            .map_err(|error| Diagnostic::fatal(format!("cannot run git: {error}")))?;
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            let message = format!("git cannot read `{}`: {}", self.revision, cause.trim());
            return Err(Diagnostic::fatal(message));
        }
        Ok(output.stdout)
    }
}

fn output_of(mut command: Command, input: &[u8]) -> io::Result<Output> {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;

    // The input has a thread of its own, or each side could wait for the other to empty a pipe.
    thread::scope(|scope| {
        if let Some(mut stdin) = child.stdin.take() {
            scope.spawn(move || stdin.write_all(input));
        }
        child.wait_with_output()
    })
}
