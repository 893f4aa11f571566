//! Whether loading a seed again would give the same rows: its checksum, and cells such as `today`.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use twox_hash::XxHash3_128;

use super::Csv;
use crate::diagnostic::Result;

/// An engine may read these as a date or a time, and then as another on each day.
const CLOCK_WORDS: [&str; 4] = ["now", "today", "tomorrow", "yesterday"];

impl Csv {
    /// A checksum of the file, and of whatever else decides how it is loaded.
    pub fn checksum(&self, besides: &str) -> io::Result<String> {
        let mut hasher = XxHash3_128::new();
        hasher.write(besides.as_bytes());
        hasher.write(&[0, self.separator()]);
        hash_file(&mut hasher, &self.on_disk)?;
        Ok(format!("{:032x}", hasher.finish_128()))
    }

    /// Whether a cell at one of these positions has a word such as `today`.
    pub fn names_the_clock(&self, positions: &[usize], width: usize) -> Result<bool> {
        if positions.is_empty() {
            return Ok(false);
        }

        let mut is_named = false;
        self.read_rows(width, |record| {
            is_named |= positions.iter().any(|&at| has_clock_word(&record[at]));
            Ok(())
        })?;
        Ok(is_named)
    }
}

fn has_clock_word(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphabetic())
        .any(|word| CLOCK_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word)))
}

pub fn hash_file(hasher: &mut XxHash3_128, path: &Path) -> io::Result<()> {
    let mut reader = BufReader::new(File::open(path)?);
    loop {
        let bytes = reader.fill_buf()?;
        if bytes.is_empty() {
            return Ok(());
        }
        hasher.write(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_word_names_the_clock() {
        assert!(has_clock_word(" NOW"));
        assert!(has_clock_word("tomorrow 10:00"));
        assert!(!has_clock_word("unknown"));
    }
}
