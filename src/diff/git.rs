//! A copy of the project as it was at a git revision. The working tree and its index are not touched.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::diagnostic::{Diagnostic, Result};

/// All that a project can be made of. A large repository's other files are not copied.
const PATTERNS: [&str; 8] = [
    "*.sql",
    "*.yml",
    "*.yaml",
    "*.csv",
    "*.md",
    "*.py",
    "*.dbtignore",
    "*delsert-catalog.json",
];

pub struct Checkout {
    pub project_dir: PathBuf,
    _folder: tempfile::TempDir,
}

pub fn check_out(project_dir: &Path, revision: &str) -> Result<Checkout> {
    let folder = tempfile::tempdir()
        .map_err(|error| Diagnostic::fatal(format!("cannot make a temporary folder: {error}")))?;
    let git = |dir: &Path, arguments: &[&str], input: &[u8]| {
        let mut command = Command::new("git");
        command
            .current_dir(dir)
            .args(arguments)
            .env("GIT_INDEX_FILE", folder.path().join("index"));
        // A git hook sets these for its own folder.
        command
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let output = command.spawn().and_then(|mut child| {
            let stdin = child.stdin.take();
            std::thread::scope(|scope| {
                scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
                child.wait_with_output()
            })
        });
        match output.map_err(|error| Diagnostic::fatal(format!("cannot run git: {error}")))? {
            output if output.status.success() => Ok(output.stdout),
            output => Err(Diagnostic::fatal(format!(
                "git cannot read `{revision}`: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            ))),
        }
    };
    let line = |arguments: &[&str]| {
        git(project_dir, arguments, b"").map(|output| {
            String::from_utf8_lossy(&output)
                .trim_end_matches('\n')
                .to_owned()
        })
    };
    let (top, below) = (
        PathBuf::from(line(&["rev-parse", "--show-toplevel"])?),
        line(&["rev-parse", "--show-prefix"])?,
    );
    let tree = line(&[
        "rev-parse",
        "--verify",
        "--end-of-options",
        &format!("{revision}^{{tree}}"),
    ])?;
    git(&top, &["read-tree", &tree], b"")?;
    let patterns = PATTERNS.map(|pattern| format!(":(icase){pattern}"));
    let files = git(
        &top,
        &["ls-files", "-z", "--"]
            .into_iter()
            .chain(patterns.iter().map(String::as_str))
            .collect::<Vec<_>>(),
        b"",
    )?;
    let copy = folder.path().join("tree");
    git(
        &top,
        &[
            "checkout-index",
            "-z",
            "--stdin",
            &format!("--prefix={}/", copy.display()),
        ],
        &files,
    )?;
    Ok(Checkout {
        project_dir: copy.join(below),
        _folder: folder,
    })
}
