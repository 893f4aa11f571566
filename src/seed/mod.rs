//! A seed's CSV file, which is read as a stream of rows and never held in memory.
//!
//! It is read twice: [`Csv::survey`] finds its faults and the types of its columns, and later its
//! rows are written into a script.
//! <https://docs.getdbt.com/docs/build/seeds>

mod cell;
mod evidence;
mod survey;

use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::PathBuf;

use csv::StringRecord;

use crate::diagnostic::{Diagnostic, Result};
use crate::limits;
use crate::sql::PLACEHOLDER;
pub use cell::{CellType, bare_number, cell, moment};
pub use survey::Survey;

const READ_BUFFER_BYTES: usize = 64 << 10;

/// A line that is added after the file's last one. The CSV reader accepts a quote that is never
/// closed, but such a quote swallows this line, and so gives itself away.
const END_MARK: &str = "\u{FDD0}";

#[derive(Debug, Clone)]
pub struct Csv {
    pub on_disk: PathBuf,
    /// Its path in messages.
    pub shown: String,
    /// `None` where the project sets none, so that a comma is meant.
    pub delimiter: Option<u8>,
}

/// Rows of empty cells that follow each other.
struct EmptyRows {
    first_line: u64,
    count: u64,
    width: usize,
}

impl Csv {
    /// Gives `visit` the header and then each row, with its line.
    ///
    /// Spreadsheets leave rows of empty cells at the end of a file. So such rows are held back, and
    /// count only once a row with a value follows them.
    pub fn read(&self, mut visit: impl FnMut(&StringRecord, u64) -> Result<()>) -> Result<()> {
        let mut reader = self.open()?;
        let mut record = StringRecord::new();
        let mut seen_header = false;
        let mut held_back: Option<EmptyRows> = None;

        while let Some(line) = self.next_record(&mut reader, &mut record)? {
            let text = record.as_slice();
            // In a seed of one column, `""` is how a NULL is written.
            let is_lone_null = seen_header && record.len() == 1 && text.is_empty();

            if is_lone_null || !text.trim().is_empty() {
                if let Some(rows) = held_back.take() {
                    let empty = StringRecord::from(vec![""; rows.width]);
                    for offset in 0..rows.count {
                        visit(&empty, rows.first_line + offset)?;
                    }
                }
                seen_header = true;
                visit(&record, line)?;
            } else if seen_header && record.len() > 1 {
                let rows = held_back.get_or_insert(EmptyRows {
                    first_line: line,
                    count: 0,
                    width: record.len(),
                });
                rows.count += 1;
            }
        }
        Ok(())
    }

    fn open(&self) -> Result<csv::Reader<impl Read + use<>>> {
        let unreadable = |error| Diagnostic::io("read", &self.on_disk, error);
        let file = File::open(&self.on_disk).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > limits::SEED_BYTES {
            let cause = format!("the seed is larger than {} MiB", limits::SEED_BYTES >> 20);
            return Err(self.fault(1, cause));
        }

        let input = BufReader::with_capacity(READ_BUFFER_BYTES, file)
            .chain("\n".as_bytes())
            .chain(END_MARK.as_bytes());

        // The survey judges the header and the rows' lengths, with better messages.
        let reader = csv::ReaderBuilder::new()
            .delimiter(self.separator())
            .has_headers(false)
            .flexible(true)
            .from_reader(input);
        Ok(reader)
    }

    /// Fills `record` and gives its line, or `None` at the end of the file.
    fn next_record(
        &self,
        reader: &mut csv::Reader<impl Read>,
        record: &mut StringRecord,
    ) -> Result<Option<u64>> {
        match reader.read_record(record) {
            Ok(true) => {}
            Ok(false) => return Ok(None),
            Err(error) if error.is_io_error() => {
                return Err(Diagnostic::io("read", &self.on_disk, error));
            }
            Err(error) => {
                let line = line_of(error.position());
                return Err(self.encoding_fault(line, "the file is not UTF-8"));
            }
        }

        let line = line_of(record.position());
        let text = record.as_slice();
        if text == END_MARK {
            return Ok(None);
        }
        if text.ends_with(END_MARK) {
            return Err(self.fault(line, "a quote opens in this row and is never closed"));
        }
        // UTF-16 can pass for UTF-8 that is full of NUL characters.
        if text.contains(['\0', PLACEHOLDER.0]) {
            return Err(self.encoding_fault(line, "the file is not UTF-8 text"));
        }
        Ok(Some(line))
    }

    fn separator(&self) -> u8 {
        self.delimiter.unwrap_or(b',')
    }

    /// The file may be too large to keep for quoting, so the place is part of the message.
    fn fault(&self, line: u64, cause: impl Display) -> Diagnostic {
        Diagnostic::error(format!("{}:{line}: {cause}", self.shown))
    }

    fn encoding_fault(&self, line: u64, cause: &str) -> Diagnostic {
        self.fault(line, cause)
            .help("save it as CSV with the UTF-8 encoding")
    }
}

fn line_of(position: Option<&csv::Position>) -> u64 {
    position.map_or(1, csv::Position::line)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Runs `action` on a seed with this content, which messages call `s.csv`.
    pub fn with_seed<T>(content: &[u8], delimiter: Option<u8>, action: fn(&Csv) -> T) -> T {
        let folder = tempfile::tempdir().unwrap();
        let on_disk = folder.path().join("s.csv");
        fs::write(&on_disk, content).unwrap();
        action(&Csv {
            on_disk,
            shown: "s.csv".into(),
            delimiter,
        })
    }

    /// Each row as `line:cell|cell`.
    fn rows(content: &[u8]) -> Result<Vec<String>> {
        with_seed(content, None, |csv| {
            let mut rows = vec![];
            csv.read(|record, line| {
                let cells: Vec<&str> = record.iter().collect();
                rows.push(format!("{line}:{}", cells.join("|")));
                Ok(())
            })?;
            Ok(rows)
        })
    }

    #[test]
    fn empty_rows_count_only_above_a_row_with_a_value() {
        let found = rows(b"a,b\n,\n,\n1,2\n,\n").unwrap();
        assert_eq!(found, ["1:a|b", "2:|", "3:|", "4:1|2"]);
    }

    #[test]
    fn a_seed_of_one_column_can_end_in_a_null() {
        assert_eq!(rows(b"a\n1\n\"\"\n").unwrap(), ["1:a", "2:1", "3:"]);
    }

    #[test]
    fn a_broken_file_is_refused_at_its_line() {
        let message = |content| rows(content).unwrap_err().to_string();
        assert_eq!(
            message(b"a\n\"open\n2\n"),
            "s.csv:2: a quote opens in this row and is never closed"
        );
        assert_eq!(message(b"a\n1\n\xff\n"), "s.csv:3: the file is not UTF-8");
        assert_eq!(message(b"a\0\n"), "s.csv:1: the file is not UTF-8 text");
    }
}
