//! Counting the blank lines between rows, which the CSV reader skips. In a seed of one column, each
//! is a row with a NULL.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

/// A second reader of the file, which follows the CSV reader.
pub(super) struct BlankLines {
    file: BufReader<File>,
    position: u64,
}

impl BlankLines {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = BufReader::new(File::open(path)?);
        Ok(Self { file, position: 0 })
    }

    /// How many stand before a row that is not the first. The CSV reader's `offset` for a row is
    /// just after the byte that ended the row before.
    pub fn before(&mut self, offset: u64) -> io::Result<u64> {
        let start = offset.saturating_sub(1);
        self.file
            .seek_relative(start.cast_signed() - self.position.cast_signed())?;
        self.position = start;

        let mut line_ends: u64 = 0;
        let mut previous = 0;
        while let Some(&byte @ (b'\r' | b'\n')) = self.file.fill_buf()?.first() {
            if !(previous == b'\r' && byte == b'\n') {
                line_ends += 1;
            }
            previous = byte;
            self.file.consume(1);
            self.position += 1;
        }
        Ok(line_ends.saturating_sub(1))
    }
}
