//! Bringing a folder up to date: unchanged files are left alone, and so is every file that is not ours.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Result};

const BUFFER_BYTES: usize = 32 << 10;

type Content<'a> = dyn Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a;

pub struct File<'a> {
    path: String,
    content: Box<Content<'a>>,
}

impl<'a> File<'a> {
    pub fn new(path: &str, content: impl Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a) -> Self {
        Self { path: path.to_owned(), content: Box::new(content) }
    }
}

#[derive(Debug, Default)]
pub struct Changes {
    pub written: usize,
    pub unchanged: usize,
    pub removed: usize,
}

/// A file is ours if `signature` stands near its start. Those of ours that are not in `files` go if `is_stale`.
pub fn update(dir: &Path, files: &[File], signature: &str, is_stale: impl Fn(&str) -> bool) -> Result<Changes> {
    let mut paths = FxHashSet::default();
    if let Some(twice) = files.iter().find(|file| !paths.insert(file.path.as_str())) {
        return Err(
            Diagnostic::error(format!("two nodes would both be written to {}", twice.path)).help("rename one of them")
        );
    }
    let existing = list(dir)?;
    let present: FxHashSet<&str> = existing.iter().map(String::as_str).collect();
    // Everything is looked at before anything is written, so that a refusal changes nothing.
    let needs_writing = |file: &File| {
        if present.contains(file.path.as_str()) { differs(&dir.join(&file.path), file, signature) } else { Ok(true) }
    };
    let outdated = files
        .par_iter()
        .filter_map(|file| needs_writing(file).map(|needed| needed.then_some(file)).transpose())
        .collect::<Result<Vec<_>>>()?;

    for folder in
        outdated.iter().map(|file| file.path.rsplit_once('/').map_or("", |(folder, _)| folder)).collect::<BTreeSet<_>>()
    {
        fs::create_dir_all(dir.join(folder)).map_err(|error| Diagnostic::io("create", &dir.join(folder), error))?;
    }
    let write = |file: &&File| {
        let path = dir.join(&file.path);
        write(&path, file, present.contains(file.path.as_str())).map_err(|error| Diagnostic::io("write", &path, error))
    };
    outdated.par_iter().try_for_each(write)?;

    let mut changes = Changes { written: outdated.len(), unchanged: files.len() - outdated.len(), removed: 0 };
    for path in existing
        .iter()
        .filter(|path| !paths.contains(path.as_str()) && path.ends_with(".sql") && is_stale(path))
        .map(|path| dir.join(path))
    {
        if open_if_ours(&path, signature).is_ok_and(|ours| ours.is_some()) && !path.starts_with(dir.join(".run")) {
            fs::remove_file(&path).map_err(|error| Diagnostic::io("remove", &path, error))?;
            // Only an empty folder can be removed this way.
            let _ = path.ancestors().skip(1).take_while(|folder| *folder != dir).try_for_each(fs::remove_dir);
            changes.removed += 1;
        }
    }
    Ok(changes)
}

/// The path of everything below a folder but its folders. None if it does not exist.
pub fn list(dir: &Path) -> Result<Vec<String>> {
    let mut paths = vec![];
    for entry in walkdir::WalkDir::new(dir).min_depth(1).into_iter().take_while(|entry| entry.is_ok() || dir.exists()) {
        let entry = entry.map_err(|error| Diagnostic::io("read", dir, error))?;
        let below = entry.path().strip_prefix(dir).unwrap_or(entry.path()).to_string_lossy();
        paths.extend((!entry.file_type().is_dir()).then(|| below.replace(std::path::MAIN_SEPARATOR, "/")));
    }
    Ok(paths)
}

fn open_if_ours(path: &Path, signature: &str) -> io::Result<Option<BufReader<fs::File>>> {
    const NEAR_THE_START: usize = 64;
    if !fs::symlink_metadata(path)?.is_file() {
        return Ok(None);
    }
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, fs::File::open(path)?);
    let start = reader.fill_buf()?;
    let signed = memchr::memmem::find(&start[..start.len().min(NEAR_THE_START)], signature.as_bytes()).is_some();
    Ok(signed.then_some(reader))
}

fn differs(path: &Path, file: &File, signature: &str) -> Result<bool> {
    let unreadable = |error| Diagnostic::io("read", path, error);
    let Some(stored) = open_if_ours(path, signature).map_err(unreadable)? else {
        // A compile that was killed can leave an empty file.
        let is_empty = fs::symlink_metadata(path).is_ok_and(|about| about.is_file() && about.len() == 0);
        let foreign = Diagnostic::fatal(format!("{} is in the way, and delsert did not write it", path.display()))
            .help("move it, or choose another folder");
        return if is_empty { Ok(true) } else { Err(foreign) };
    };
    let mut comparison = Comparison { stored, differs: false };
    (file.content)(&mut comparison).map_err(unreadable)?;
    let differs = comparison.differs || comparison.stored.read(&mut [0]).map_err(unreadable)? > 0;
    if differs {
        fs::OpenOptions::new().write(true).open(path).map_err(|error| Diagnostic::io("write", path, error))?;
    }
    Ok(differs)
}

struct Comparison {
    stored: BufReader<fs::File>,
    differs: bool,
}

impl Write for Comparison {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let stored = if self.differs { &[] } else { self.stored.fill_buf()? };
        let length = stored.len().min(bytes.len());
        self.differs |= length == 0 && !bytes.is_empty() || stored[..length] != bytes[..length];
        self.stored.consume(length);
        Ok(if self.differs { bytes.len() } else { length })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// In place, since truncating or renaming makes some file systems wait for the disk on each file.
fn write(path: &Path, file: &File, exists: bool) -> io::Result<()> {
    let mut out =
        BufWriter::with_capacity(BUFFER_BYTES, fs::OpenOptions::new().write(true).create_new(!exists).open(path)?);
    let written = (file.content)(&mut out).and_then(|()| out.flush()).and_then(|()| match exists {
        true => out.stream_position().and_then(|length| out.get_ref().set_len(length)),
        false => Ok(()),
    });
    // A script that is part new and part old must never run.
    written.inspect_err(|_| drop(fs::remove_file(path)))
}
