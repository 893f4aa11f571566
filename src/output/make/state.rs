//! What a staged run has done so far, as its shell script has noted it. `head.sh` lists the files.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use rustc_hash::FxHashSet;

use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Result};
use crate::manifest::{Manifest, NodeId};
use crate::output::checksum::digest;
use crate::output::job::{key, target_key};

pub struct RunState<'a> {
    dir: PathBuf,
    manifest: &'a Manifest,
    target: String,
}

/// The start and the id of the run in a target directory.
pub fn run_start(target_dir: &Path) -> Result<(Timestamp, u128)> {
    let path = target_dir.join(".run/state/started");
    let text = fs::read_to_string(&path).map_err(|error| Diagnostic::io("read", &path, error))?;
    parse_start(text.trim()).ok_or_else(|| Diagnostic::io("read", &path, "it is damaged"))
}

fn parse_start(text: &str) -> Option<(Timestamp, u128)> {
    let (time, id) = text.rsplit_once(' ')?;
    let time = Offset::UTC.to_timestamp(time.parse::<DateTime>().ok()?);
    let id = u128::from_str_radix(&id.replace('-', ""), 16);
    Some((time.ok()?, id.ok()?))
}

impl<'a> RunState<'a> {
    pub fn new(target_dir: &Path, manifest: &'a Manifest) -> Self {
        Self {
            dir: target_dir.join(".run/state"),
            manifest,
            target: target_key(manifest),
        }
    }

    pub fn finished_version(&self, id: NodeId) -> Option<String> {
        self.lines(id, "done").pop()
    }

    pub fn has_ever_finished(&self, id: NodeId) -> bool {
        self.path(id, "done").exists()
    }

    pub fn has_failed(&self, id: NodeId) -> bool {
        !self.lines(id, "failed").is_empty()
    }

    /// The version of each probe that has been run for the node.
    pub fn probes_run(&self, id: NodeId) -> Vec<String> {
        self.lines(id, "asked")
    }

    /// What the last of those gave.
    pub fn answers(&self, id: NodeId) -> Option<Result<Catalog>> {
        let path = self.path(id, "answers");
        let syntax = self.manifest.dialect.syntax();
        path.exists().then(|| Catalog::of_client(&path, syntax))
    }

    /// Has the node ask and run again. Says whether it had answers.
    pub fn reopen(&self, id: NodeId) -> Result<bool> {
        if self.has_ever_finished(id) {
            let path = self.path(id, "done");
            fs::write(&path, "").map_err(|error| Diagnostic::io("write", &path, error))?;
        }
        remove(&self.path(id, "asked"))?;
        remove(&self.path(id, "answers"))
    }

    /// Those of the messages that no earlier round has had.
    pub fn keep_new(&self, mut messages: Vec<Diagnostic>) -> Result<Vec<Diagnostic>> {
        let path = self.dir.join("said");
        let earlier = fs::read_to_string(&path).unwrap_or_default();
        let earlier: FxHashSet<&str> = earlier.lines().collect();

        let mut added = String::new();
        messages.retain(|message| {
            let place = message.location.as_ref().map(|it| it.file.path.as_str());
            let name = digest(&[&message.message, place.unwrap_or_default()]);
            let is_new = !earlier.contains(name.as_str());
            if is_new {
                added += &format!("{name}\n");
            }
            is_new
        });

        let file = fs::File::options().create(true).append(true).open(&path);
        file.and_then(|mut file| file.write_all(added.as_bytes()))
            .map_err(|error| Diagnostic::io("write", &path, error))?;
        Ok(messages)
    }

    fn lines(&self, id: NodeId, ending: &str) -> Vec<String> {
        let text = fs::read_to_string(self.path(id, ending)).unwrap_or_default();
        text.lines().map(String::from).collect()
    }

    fn path(&self, id: NodeId, ending: &str) -> PathBuf {
        let key = key(&self.target, &self.manifest[id]);
        self.dir.join(format!("{key}.{ending}"))
    }
}

/// Says whether the file was there.
fn remove(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(Diagnostic::io("remove", path, error)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_start_is_a_time_in_utc_and_an_id() {
        let text = "2024-01-31 10:00:00.000000 00000000-0000-0000-0000-0000000001ff";
        let (time, id) = parse_start(text).unwrap();
        assert_eq!(time.to_string(), "2024-01-31T10:00:00Z");
        assert_eq!(id, 0x1ff);
        assert!(parse_start("2024-01-31 10:00:00").is_none());
    }
}
