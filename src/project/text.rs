//! Reading a text file as dbt does.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::string::FromUtf8Error;

use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::seed::with_line_feeds;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A text file with its byte-order mark removed and its lines ending in LF. `shown` is its path in
/// messages.
pub fn read_text(path: &Path, shown: &str, most_bytes: u64) -> Result<String> {
    let bytes =
        read_at_most(path, most_bytes).map_err(|error| Diagnostic::io("read", path, error))?;
    let Some(bytes) = bytes else {
        return Err(Diagnostic::error(format!(
            "{shown} is larger than {} MiB",
            most_bytes >> 20
        )));
    };
    let text = String::from_utf8(bytes).map_err(|error| not_utf8(&error, shown))?;
    Ok(normalized(text))
}

/// The bytes of a file, or `None` if it has more than `most_bytes`.
fn read_at_most(path: &Path, most_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > most_bytes {
        return Ok(None);
    }

    // A pipe or a growing file can give more than its size says.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    let read = file.take(most_bytes + 1).read_to_end(&mut bytes)?;
    Ok((read as u64 <= most_bytes).then_some(bytes))
}

/// Points at the first bad byte. The line is not shown, since the file may hold passwords.
fn not_utf8(error: &FromUtf8Error, shown: &str) -> Diagnostic {
    let end = error.utf8_error().valid_up_to();
    let valid_text = String::from_utf8_lossy(&error.as_bytes()[..end]);
    let valid_part = SourceFile::private(shown, valid_text);
    Diagnostic::error("this file is not UTF-8")
        .at(valid_part.at(end..end))
        .help("save it with the UTF-8 encoding")
}

fn normalized(text: String) -> String {
    if !text.starts_with(BYTE_ORDER_MARK) && !text.contains('\r') {
        return text;
    }
    with_line_feeds(text.trim_start_matches(BYTE_ORDER_MARK))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_becomes_a_line_feed() {
        assert_eq!(normalized("\u{feff}a\r\nb\rc\n".into()), "a\nb\nc\n");
    }
}
