//! The profile's target that a folder of snapshots was recorded for. Each file names it, since a
//! file that all of them shared would make pull requests conflict.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::{SIGNATURE, Snapshots, parse_field};
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::manifest::Manifest;

/// The target stands in the first lines of a header, so no more of a file is read.
const BUFFER_BYTES: usize = 512;

/// Every target that a snapshot in `dir` names. A damaged file is left for the command to report.
pub fn recorded_targets(dir: &Path) -> BTreeSet<String> {
    let files: Vec<PathBuf> = WalkDir::new(dir)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|it| it == "sql"))
        .collect();
    files
        .par_iter()
        .filter_map(|path| target_in(path))
        .collect()
}

fn target_in(path: &Path) -> Option<String> {
    let file = BufReader::with_capacity(BUFFER_BYTES, File::open(path).ok()?);
    let mut lines = file.lines().map_while(std::io::Result::ok);
    // An editor may have put a byte-order mark before the signature.
    if !lines.next()?.contains(SIGNATURE) {
        return None;
    }

    let mut header = lines.take_while(|line| !line.is_empty());
    let line = header.find(|line| line.starts_with("-- target: "))?;
    let (_, target) = parse_field(&line)?;
    target.as_str().map(str::to_owned)
}

/// The error for snapshots that were recorded for other targets than the one in use, if they were.
pub fn other_target(recorded: &BTreeSet<String>, manifest: &Manifest) -> Option<Diagnostic> {
    let current = manifest.profile.target_name.as_ref()?;
    if recorded.is_empty() || recorded.contains(current) {
        return None;
    }
    let recorded = listed(recorded);
    Some(Diagnostic::error(format!(
        "the snapshots were recorded for the target {recorded}, and not for `{current}`"
    )))
}

impl Snapshots {
    /// Against another target, every relation would seem to have moved.
    pub fn refuse_other_target(&self, manifest: &Manifest) -> Result<()> {
        let recorded = self.all.iter().filter_map(|it| it.header.target.clone());
        match other_target(&recorded.collect(), manifest) {
            Some(error) => Err(error.help(
                "pass the target that they were recorded for, or compare with --base GIT_REV",
            )),
            None => Ok(()),
        }
    }
}
