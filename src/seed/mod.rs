//! A seed's CSV file, which is read as a stream of rows and never held in memory.
//!
//! It is read twice: [`Csv::survey`] finds its faults and the types of its columns, and later its
//! rows are written into a script.
//! <https://docs.getdbt.com/docs/build/seeds>

mod blank_lines;
mod cell;
mod dates;
mod evidence;
mod sameness;
mod survey;

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::PathBuf;

use csv::StringRecord;

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::limits;
use crate::sql::PLACEHOLDER;
use blank_lines::BlankLines;
pub use cell::{CellType, cell, normalized};
pub use dates::{DATES, DateForm, TIMESTAMPS};
pub use sameness::hash_file;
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
    /// That of the first.
    offset: u64,
    count: u64,
    width: usize,
}

impl EmptyRows {
    fn at(offset: u64, width: usize) -> Self {
        Self {
            offset,
            count: 0,
            width,
        }
    }
}

impl Csv {
    /// Gives `visit` the header and then each row, with its offset in the file.
    ///
    /// Spreadsheets leave rows of empty cells at the end of a file. So such rows are held back, and
    /// count only once a row with a value follows them.
    pub fn read(&self, mut visit: impl FnMut(&StringRecord, u64) -> Result<()>) -> Result<()> {
        let mut reader = self.open()?;
        let mut record = StringRecord::new();
        let mut seen_header = false;
        let mut held_back: Option<EmptyRows> = None;
        // Only in a seed of one column are blank lines rows, so only there are they counted.
        let mut blank_lines: Option<BlankLines> = None;
        let unreadable = |error| Diagnostic::io("read", &self.on_disk, error);

        while let Some(offset) = self.next_record(&mut reader, &mut record)? {
            if let Some(blank_lines) = &mut blank_lines {
                let count = blank_lines.before(offset).map_err(unreadable)?;
                if count > 0 {
                    held_back.get_or_insert(EmptyRows::at(offset, 1)).count += count;
                }
            }

            let text = record.as_slice();
            // In a seed of one column, `""` is how a NULL is written.
            let is_lone_null = seen_header && record.len() == 1 && text.is_empty();

            if is_lone_null || !text.trim().is_empty() {
                if let Some(rows) = held_back.take() {
                    let empty = StringRecord::from(vec![""; rows.width]);
                    for _ in 0..rows.count {
                        visit(&empty, rows.offset)?;
                    }
                }
                if !seen_header && record.len() == 1 {
                    blank_lines = Some(BlankLines::open(&self.on_disk).map_err(unreadable)?);
                }
                seen_header = true;
                visit(&record, offset)?;
            } else if seen_header && (record.len() > 1 || blank_lines.is_some()) {
                held_back
                    .get_or_insert(EmptyRows::at(offset, record.len()))
                    .count += 1;
            }
        }
        Ok(())
    }

    /// Gives `visit` each row below the header, of a file that has been surveyed and has `width`
    /// columns.
    pub fn read_rows(
        &self,
        width: usize,
        mut visit: impl FnMut(&StringRecord) -> Result<()>,
    ) -> Result<()> {
        let mut is_header = true;
        self.read(|record, _| {
            if is_header {
                is_header = false;
                return Ok(());
            }
            // The survey has refused every short row but a blank line.
            if record.len() < width {
                return Ok(());
            }
            visit(record)
        })
    }

    fn open(&self) -> Result<csv::Reader<impl Read + use<>>> {
        let unreadable = |error| Diagnostic::io("read", &self.on_disk, error);
        let file = File::open(&self.on_disk).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > limits::SEED_BYTES {
            let cause = format!("the seed is larger than {} MiB", limits::SEED_BYTES >> 20);
            return Err(self.fault(0, cause));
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

    /// Fills `record` and gives its offset, or `None` at the end of the file.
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
                let offset = offset_of(error.position());
                return Err(self.encoding_fault(offset, "the file is not UTF-8"));
            }
        }

        let offset = offset_of(record.position());
        let text = record.as_slice();
        if text == END_MARK {
            return Ok(None);
        }
        if text.ends_with(END_MARK) {
            return Err(self.fault(offset, "a quote opens in this row and is never closed"));
        }
        // UTF-16 can pass for UTF-8 that is full of NUL characters.
        if text.contains(['\0', PLACEHOLDER.0]) {
            return Err(self.encoding_fault(offset, "the file is not UTF-8 text"));
        }
        // As in dbt. A checkout or an editor changes the line ends inside quotes with the others.
        if text.contains('\r') {
            *record = record.iter().map(with_line_feeds).collect();
        }
        Ok(Some(offset))
    }

    fn separator(&self) -> u8 {
        self.delimiter.unwrap_or(b',')
    }

    /// The place of the row at this offset, for a message.
    fn place_of(&self, offset: u64) -> Location {
        let line = File::open(&self.on_disk).map_or(1, |file| line_of_row(file, offset));
        Location::of_line(&self.shown, line)
    }

    fn fault(&self, offset: u64, cause: impl Into<String>) -> Diagnostic {
        Diagnostic::error(cause).at(self.place_of(offset))
    }

    fn encoding_fault(&self, offset: u64, cause: &str) -> Diagnostic {
        self.fault(offset, cause)
            .help("save it as CSV with the UTF-8 encoding")
    }
}

/// The text with a line feed for each line's end.
pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The line on which a row starts.
///
/// The CSV reader's own count is too low after a blank line or a CRLF, since for it a row starts
/// with the line ends that it skips. So this reads the file again, which only a message needs.
fn line_of_row(file: File, offset: u64) -> usize {
    let bytes = BufReader::new(file).bytes().map_while(io::Result::ok);
    let mut line = 1;
    let mut previous = 0;

    for (at, byte) in (0..).zip(bytes) {
        match byte {
            b'\n' if previous == b'\r' => {}
            b'\n' | b'\r' => line += 1,
            _ if at >= offset => break,
            _ => {}
        }
        previous = byte;
    }
    line
}

fn offset_of(position: Option<&csv::Position>) -> u64 {
    position.map_or(0, csv::Position::byte)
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

    /// A message as `file:line: text`.
    pub fn with_place(diagnostic: &Diagnostic) -> String {
        let place = diagnostic.location.as_ref().unwrap();
        let (line, _) = place.line_and_column();
        format!("{}:{line}: {diagnostic}", place.file.path)
    }

    /// Each row as `line:cell|cell`.
    fn rows(content: &[u8]) -> Result<Vec<String>> {
        with_seed(content, None, |csv| {
            let mut rows = vec![];
            csv.read(|record, offset| {
                let (line, _) = csv.place_of(offset).line_and_column();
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
        assert_eq!(found, ["1:a|b", "2:|", "2:|", "4:1|2"]);
    }

    #[test]
    fn a_rows_line_is_right_with_any_line_ending_and_after_blank_lines() {
        for ending in ["\n", "\r\n", "\r"] {
            let content = ["a,b", "1,2", "", "", "3,4"].join(ending);
            let found = rows(content.as_bytes()).unwrap();
            assert_eq!(found, ["1:a|b", "2:1|2", "5:3|4"], "{ending:?}");
        }
    }

    #[test]
    fn a_seed_of_one_column_can_end_in_a_null() {
        assert_eq!(rows(b"a\n1\n\"\"\n").unwrap(), ["1:a", "2:1", "3:"]);
    }

    #[test]
    fn a_blank_line_above_a_value_is_a_null_in_a_seed_of_one_column() {
        let lines = ["\u{feff}a", "", "1", "", " ", "\"2\n\n\"", "3"];
        for ending in ["\n", "\r\n", "\r"] {
            for last_endings in 0..3 {
                let content = lines.join(ending) + &ending.repeat(last_endings);
                let found = rows(content.as_bytes()).unwrap();
                let cells: Vec<_> = found
                    .iter()
                    .map(|row| row.split_once(':').unwrap().1)
                    .collect();
                assert_eq!(cells, ["a", "", "1", "", "", "2\n\n", "3"], "{content:?}");
            }
        }
    }

    #[test]
    fn a_broken_file_is_refused_at_its_line() {
        let message = |content| with_place(&rows(content).unwrap_err());
        assert_eq!(
            message(b"a\n\"open\n2\n"),
            "s.csv:2: a quote opens in this row and is never closed"
        );
        assert_eq!(message(b"a\n1\n\xff\n"), "s.csv:3: the file is not UTF-8");
        assert_eq!(message(b"a\0\n"), "s.csv:1: the file is not UTF-8 text");
    }
}
