//! Bringing a folder up to date: unchanged files are left alone, and so is every file that is not ours.
//!
//! New text is written to a staging folder, and moves into place only once all of it is there. No file is ever
//! changed in place, so a reader that has one open, or holds a link to it, keeps what it had.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Result};

const BUFFER_BYTES: usize = 32 << 10;
const STAGING: &str = ".delsert-staging";
/// Where the Makefile keeps the state of its run.
const RUN_STATE: &str = ".run";

type Content<'a> = dyn Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a;

pub struct File<'a> {
    path: String,
    link: Option<&'a str>,
    lists_others: bool,
    content: Box<Content<'a>>,
}

impl<'a> File<'a> {
    pub fn new(path: &str, content: impl Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a) -> Self {
        Self {
            path: path.to_owned(),
            link: None,
            lists_others: false,
            content: Box::new(content),
        }
    }

    /// Gives the file a second name.
    pub fn linked_as(self, link: &'a str) -> Self {
        Self {
            link: Some(link),
            ..self
        }
    }

    /// A list of other files is away while they change, so that it never leads a reader to a mix of old and new.
    pub fn listing_others(self) -> Self {
        Self {
            lists_others: true,
            ..self
        }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        [self.path.as_str()].into_iter().chain(self.link)
    }
}

#[derive(Debug, Default)]
pub struct Changes {
    pub written: usize,
    pub unchanged: usize,
    pub removed: usize,
}

/// A folder that no other delsert changes for as long as this value lives.
pub struct Folder<'a> {
    dir: &'a Path,
    /// A file is ours if this stands near its start.
    signature: &'a str,
    /// The path of everything below it but its folders.
    pub paths: Vec<String>,
    _lock: fs::File,
}

impl<'a> Folder<'a> {
    /// Makes the folder if it is missing, and waits for any other delsert that has it open.
    pub fn open(dir: &'a Path, signature: &'a str) -> Result<Self> {
        fs::create_dir_all(dir).map_err(|error| Diagnostic::io("create", dir, error))?;
        let lock = lock(dir).map_err(|error| Diagnostic::io("lock", dir, error))?;
        Ok(Self {
            dir,
            signature,
            paths: list(dir)?,
            _lock: lock,
        })
    }

    /// Writes `files`, and removes each file of ours that `is_stale`. That is asked of the paths in `files` too: an
    /// old file that must never stand beside the new ones goes before any of them comes.
    pub fn update(&self, files: &[File], is_stale: impl Fn(&str) -> bool) -> Result<Changes> {
        let mut wanted = FxHashSet::default();
        if let Some(twice) = files
            .iter()
            .flat_map(File::names)
            .find(|&path| !wanted.insert(path))
        {
            let error = Diagnostic::error(format!("two nodes would both be written to {twice}"));
            return Err(error.help("rename one of them"));
        }

        // Everything is looked at before anything is written, so that a refusal changes nothing.
        let outdated = self.outdated(files)?;
        let rewritten: FxHashSet<&str> = outdated.iter().flat_map(|file| file.names()).collect();
        let mut stale = vec![];
        for path in &self.paths {
            let stays = wanted.contains(path.as_str()) && !rewritten.contains(path.as_str());
            if !stays && is_stale(path) && self.is_ours(path) {
                stale.push(path.as_str());
            }
        }

        // A compile that was killed leaves its staging folder behind.
        let staging = self.dir.join(STAGING);
        let _ = fs::remove_dir_all(&staging);
        let outcome =
            stage(&staging, &outdated).and_then(|()| self.move_in(&staging, &outdated, &stale));
        // The old files are now here, and freeing them is quicker on several threads.
        outdated
            .par_iter()
            .for_each(|file| drop(fs::remove_file(staging.join(&file.path))));
        let _ = fs::remove_dir_all(&staging);
        outcome?;

        let is_counted = |path: &str| !path.starts_with('.');
        let written = outdated
            .iter()
            .filter(|file| is_counted(&file.path))
            .count();
        Ok(Changes {
            written,
            unchanged: files.iter().filter(|file| is_counted(&file.path)).count() - written,
            removed: stale
                .iter()
                .filter(|&&path| is_counted(path) && !wanted.contains(path))
                .count(),
        })
    }

    fn is_ours(&self, path: &str) -> bool {
        open_if_ours(&self.dir.join(path), self.signature).is_ok_and(|ours| ours.is_some())
    }

    fn outdated<'f>(&self, files: &'f [File<'f>]) -> Result<Vec<&'f File<'f>>> {
        let present: FxHashSet<&str> = self.paths.iter().map(String::as_str).collect();
        let if_outdated = |file: &'f File<'f>| {
            let is_current = present.contains(file.path.as_str())
                && !differs(&self.dir.join(&file.path), file, self.signature)?
                && file.link.is_none_or(|link| present.contains(link));
            Ok(if is_current { None } else { Some(file) })
        };
        files
            .par_iter()
            .filter_map(|file| if_outdated(file).transpose())
            .collect()
    }

    fn move_in(&self, staging: &Path, files: &[&File], stale: &[&str]) -> Result<()> {
        let (lists, others): (Vec<&File>, Vec<&File>) =
            files.iter().partition(|file| file.lists_others);

        // What has nothing in its place yet moves as a whole, which is far quicker than file by file.
        let tops: BTreeSet<&str> = others.iter().map(|file| top_of(&file.path)).collect();
        let new_tops: BTreeSet<&str> = tops
            .into_iter()
            .filter(|top| !self.dir.join(top).exists())
            .collect();
        let singles = || {
            others
                .iter()
                .map(|file| file.path.as_str())
                .filter(|path| !new_tops.contains(top_of(path)))
        };

        // A folder that cannot be made has to stop the update while the old files are still whole.
        for folder in singles().map(folder_of).collect::<BTreeSet<_>>() {
            create_folder(&self.dir.join(folder))?;
        }
        let put = |path: &str| {
            let place = self.dir.join(path);
            replace(&staging.join(path), &place)
                .map_err(|error| Diagnostic::io("write", &place, error))
        };

        for list in &lists {
            remove(&self.dir.join(&list.path))?;
        }
        stale
            .par_iter()
            .try_for_each(|path| remove(&self.dir.join(path)))?;
        for path in new_tops.iter().copied().chain(singles()) {
            put(path)?;
        }
        self.link(staging, &others)?;
        for list in &lists {
            put(&list.path)?;
        }

        for folder in stale
            .iter()
            .map(|path| folder_of(path))
            .collect::<BTreeSet<_>>()
        {
            for folder in Path::new(folder).ancestors() {
                // Only an empty folder can be removed this way.
                if folder.as_os_str().is_empty() || fs::remove_dir(self.dir.join(folder)).is_err() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn link(&self, staging: &Path, files: &[&File]) -> Result<()> {
        for folder in files
            .iter()
            .filter_map(|file| file.link)
            .map(folder_of)
            .collect::<BTreeSet<_>>()
        {
            create_folder(&self.dir.join(folder))?;
        }

        for file in files {
            let Some(link) = file.link else { continue };
            let original = self.dir.join(&file.path);
            let link = self.dir.join(link);

            // Some file systems have no hard links.
            if fs::hard_link(&original, &link).is_err() {
                let copy = staging.join(".copy");
                let copied = fs::copy(&original, &copy).and_then(|_| fs::rename(&copy, &link));
                copied.map_err(|error| Diagnostic::io("write", &link, error))?;
            }
        }
        Ok(())
    }
}

/// The system releases the lock when the process ends, however it ends.
fn lock(dir: &Path) -> io::Result<fs::File> {
    if let Ok(folder) = fs::File::open(dir)
        && folder.lock().is_ok()
    {
        return Ok(folder);
    }

    // Windows and NFS lock only files.
    let file = fs::File::create(dir.join(".delsert-lock"))?;
    file.lock()?;
    Ok(file)
}

fn list(dir: &Path) -> Result<Vec<String>> {
    let is_listed = |entry: &walkdir::DirEntry| {
        entry.depth() != 1 || entry.file_name() != STAGING && entry.file_name() != RUN_STATE
    };

    let mut paths = vec![];
    for entry in walkdir::WalkDir::new(dir)
        .min_depth(1)
        .into_iter()
        .filter_entry(is_listed)
    {
        let entry = entry.map_err(|error| Diagnostic::io("read", dir, error))?;
        if !entry.file_type().is_dir() {
            let below = entry.path().strip_prefix(dir).unwrap_or(entry.path());
            paths.push(
                below
                    .to_string_lossy()
                    .replace(std::path::MAIN_SEPARATOR, "/"),
            );
        }
    }
    Ok(paths)
}

fn top_of(path: &str) -> &str {
    path.split_once('/').map_or(path, |(top, _)| top)
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| Diagnostic::io("create", path, error))
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(Diagnostic::io("remove", path, error))
        }
        _ => Ok(()),
    }
}

fn stage(staging: &Path, files: &[&File]) -> Result<()> {
    for folder in files
        .iter()
        .map(|file| folder_of(&file.path))
        .collect::<BTreeSet<_>>()
    {
        create_folder(&staging.join(folder))?;
    }
    files.par_iter().try_for_each(|file| {
        write(staging, file)
            .map_err(|error| Diagnostic::io("write", &staging.with_file_name(&file.path), error))
    })
}

fn write(staging: &Path, file: &File) -> io::Result<()> {
    let path = staging.join(&file.path);
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, fs::File::create_new(&path)?);
    (file.content)(&mut out)?;
    out.flush()
}

/// Puts `new` in the place of `old` in one step.
fn replace(new: &Path, old: &Path) -> io::Result<()> {
    // A rename over a file makes ext4 write that file to the disk at once, and an exchange does not.
    // https://docs.kernel.org/admin-guide/ext4.html, under auto_da_alloc.
    #[cfg(target_os = "linux")]
    if old.is_file() {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, old, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    fs::rename(new, old)
}

fn open_if_ours(path: &Path, signature: &str) -> io::Result<Option<BufReader<fs::File>>> {
    const NEAR_THE_START: usize = 64;
    if !fs::symlink_metadata(path)?.is_file() {
        return Ok(None);
    }
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, fs::File::open(path)?);
    let start = reader.fill_buf()?;
    let signed = memchr::memmem::find(
        &start[..start.len().min(NEAR_THE_START)],
        signature.as_bytes(),
    )
    .is_some();
    Ok(signed.then_some(reader))
}

fn differs(path: &Path, file: &File, signature: &str) -> Result<bool> {
    let unreadable = |error| Diagnostic::io("read", path, error);
    let Some(stored) = open_if_ours(path, signature).map_err(unreadable)? else {
        // A compile that was killed can leave an empty file.
        let is_empty =
            fs::symlink_metadata(path).is_ok_and(|about| about.is_file() && about.len() == 0);
        let foreign = Diagnostic::fatal(format!(
            "{} is in the way, and delsert did not write it",
            path.display()
        ))
        .help("move it, or choose another folder");
        return if is_empty { Ok(true) } else { Err(foreign) };
    };
    let mut comparison = Comparison {
        stored,
        differs: false,
    };
    (file.content)(&mut comparison).map_err(unreadable)?;
    let differs = comparison.differs || comparison.stored.read(&mut [0]).map_err(unreadable)? > 0;
    if differs {
        fs::OpenOptions::new()
            .write(true)
            .open(path)
            .map_err(|error| Diagnostic::io("write", path, error))?;
    }
    Ok(differs)
}

struct Comparison {
    stored: BufReader<fs::File>,
    differs: bool,
}

impl Write for Comparison {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let stored = if self.differs {
            &[]
        } else {
            self.stored.fill_buf()?
        };
        let length = stored.len().min(bytes.len());
        self.differs |= length == 0 && !bytes.is_empty() || stored[..length] != bytes[..length];
        self.stored.consume(length);
        Ok(if self.differs { bytes.len() } else { length })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
