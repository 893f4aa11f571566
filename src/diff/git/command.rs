//! Running git. Only its plumbing commands are used, whose output no setting of the user's changes.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::thread;

use crate::diagnostic::{Diagnostic, Result};

/// A git hook sets these for its own repository.
const IGNORED_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

#[derive(Clone, Copy)]
pub(super) struct Git<'a> {
    /// The folder that it runs in.
    pub dir: &'a Path,
    /// An index file of our own, in place of the user's.
    pub index: Option<&'a Path>,
}

impl<'a> Git<'a> {
    pub fn in_folder(dir: &'a Path) -> Self {
        Self { dir, index: None }
    }

    /// What a command prints, without the end of its last line.
    pub fn text(self, arguments: &[&str], input: &str) -> Result<String> {
        let output = self.run(arguments, input.as_bytes())?;
        let text = String::from_utf8_lossy(&output);
        Ok(text.trim_end_matches('\n').to_owned())
    }

    /// What a command prints.
    pub fn run(self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        command.current_dir(self.dir);
        for name in IGNORED_VARIABLES {
            command.env_remove(name);
        }
        if let Some(index) = self.index {
            command.env("GIT_INDEX_FILE", index);
            // A split index would leave a half of itself in the user's repository.
            command.args(["-c", "core.splitIndex=false"]);
        }
        command.args(arguments);

        let output = output_of(command, input)
            .map_err(|error| Diagnostic::fatal(format!("cannot run git: {error}")))?;
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            let message = format!("git cannot read the repository: {}", cause.trim());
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

/// The items of a list that git printed under `-z`.
pub(super) fn entries(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split(|&byte| byte == 0)
        .filter(|entry| !entry.is_empty())
}

/// What stands before the tab in an entry of `ls-tree` or `ls-files --stage`, and the path after it.
pub(super) fn split_entry(entry: &[u8]) -> Option<(&[u8], &[u8])> {
    let tab = entry.iter().position(|&byte| byte == b'\t')?;
    Some((&entry[..tab], &entry[tab + 1..]))
}
