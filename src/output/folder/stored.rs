//! What can be learned of a file that is already there: whether it is ours, and up to date.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use memchr::memmem;

use super::{BUFFER_BYTES, File};
use crate::diagnostic::{Diagnostic, Result};

/// The signature has to stand within this many bytes of a file's start.
const SIGNED_BYTES: usize = 64;

pub(super) fn is_ours(path: &Path, signature: &str) -> bool {
    matches!(open_if_ours(path, signature), Ok(Some(_)))
}

/// Whether the file at `path` has to be replaced by `file`. It is an error if it may not be.
pub(super) fn differs(path: &Path, file: &File, signature: &str) -> Result<bool> {
    let unreadable = |error| Diagnostic::io("read", path, error);
    let Some(stored) = open_if_ours(path, signature).map_err(unreadable)? else {
        // A compile that was killed can leave an empty file.
        if fs::symlink_metadata(path).is_ok_and(|about| about.is_file() && about.len() == 0) {
            return Ok(true);
        }
        let message = format!(
            "{} is in the way, and delsert did not write it",
            path.display()
        );
        return Err(Diagnostic::fatal(message).help("move it, or choose another folder"));
    };

    if has_content(stored, file).map_err(unreadable)? {
        return Ok(false);
    }

    // A rename would replace even a file that the user has made read-only.
    let writable = fs::OpenOptions::new().write(true).open(path);
    writable.map_err(|error| Diagnostic::io("write", path, error))?;
    Ok(true)
}

fn open_if_ours(path: &Path, signature: &str) -> io::Result<Option<BufReader<fs::File>>> {
    if !fs::symlink_metadata(path)?.is_file() {
        return Ok(None);
    }

    let mut reader = BufReader::with_capacity(BUFFER_BYTES, fs::File::open(path)?);
    let buffered = reader.fill_buf()?;
    let start = &buffered[..buffered.len().min(SIGNED_BYTES)];
    if memmem::find(start, signature.as_bytes()).is_none() {
        return Ok(None);
    }
    Ok(Some(reader))
}

fn has_content(stored: BufReader<fs::File>, file: &File) -> io::Result<bool> {
    let mut comparison = Comparison {
        stored,
        is_same: true,
    };
    (file.content)(&mut comparison)?;
    Ok(comparison.is_same && comparison.stored.fill_buf()?.is_empty())
}

/// Compares what is written to it with the stored file, a buffer at a time.
struct Comparison {
    stored: BufReader<fs::File>,
    is_same: bool,
}

impl Write for Comparison {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_same || bytes.is_empty() {
            return Ok(bytes.len());
        }

        let stored = self.stored.fill_buf()?;
        let length = stored.len().min(bytes.len());
        if stored.is_empty() || stored[..length] != bytes[..length] {
            self.is_same = false;
            return Ok(bytes.len());
        }

        // The caller comes back with the bytes that reach beyond the buffer.
        self.stored.consume(length);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
