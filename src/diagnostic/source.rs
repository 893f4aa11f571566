//! The user's files, and places in them.

use std::ops::Range;
use std::sync::Arc;

/// A file of the user's, as messages show it.
#[derive(Debug, Default)]
pub struct SourceFile {
    /// Relative to the project, with forward slashes.
    pub path: String,
    pub text: String,
    /// The file may hold passwords, so messages never quote it.
    pub private: bool,
    /// How many of the file's lines come before `text`.
    pub skipped_lines: usize,
}

impl SourceFile {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            text: text.into(),
            ..Self::default()
        })
    }

    /// A file that messages name, but never quote.
    pub fn private(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            text: text.into(),
            private: true,
            skipped_lines: 0,
        })
    }

    pub fn at(self: &Arc<Self>, span: Range<usize>) -> Location {
        Location {
            file: self.clone(),
            span,
        }
    }

    /// The place for a message about the file as a whole.
    pub fn start(self: &Arc<Self>) -> Location {
        self.at(0..0)
    }

    /// A line counted from 1, without its indentation.
    pub fn line(self: &Arc<Self>, number: usize) -> Location {
        let earlier_lines = self
            .text
            .split_inclusive('\n')
            .take(number.saturating_sub(1));
        let start: usize = earlier_lines.map(str::len).sum();

        let line = self.text[start..].lines().next().unwrap_or("");
        let indentation = line.len() - line.trim_start().len();
        self.at(start + indentation..start + line.len())
    }
}

/// A place in a file.
#[derive(Debug, Clone)]
pub struct Location {
    pub file: Arc<SourceFile>,
    /// In bytes. It may lie past the end of the text, or inside a character.
    pub span: Range<usize>,
}

impl Location {
    /// A line, counted from 1, of a file that is too large to keep for quoting.
    pub fn of_line(path: impl Into<String>, number: usize) -> Self {
        let file = Arc::new(SourceFile {
            path: path.into(),
            skipped_lines: number.saturating_sub(1),
            ..SourceFile::default()
        });
        file.start()
    }

    /// The next place where `word` stands as a whole word, or this place if there is none.
    pub fn find(&self, word: &str) -> Location {
        let text = &self.file.text;
        let from = self.offset();

        for (distance, _) in text[from..].match_indices(word) {
            let start = from + distance;
            let end = start + word.len();
            if !text[..start].ends_with(is_in_word) && !text[end..].starts_with(is_in_word) {
                return self.file.at(start..end);
            }
        }
        self.clone()
    }

    /// As [`Self::find`], but only where a colon follows, as it does a key in YAML.
    pub fn find_key(&self, key: &str) -> Location {
        let mut from = self.clone();
        loop {
            let found = from.find(key);
            if key.is_empty() || self.file.text.get(found.span.clone()) != Some(key) {
                return self.find(key);
            }

            let end = found.span.end;
            if self.file.text[end..]
                .trim_start_matches(['"', '\'', ' '])
                .starts_with(':')
            {
                return found;
            }
            from = self.file.at(end..end);
        }
    }

    /// Both are counted from 1, and the column in characters.
    pub fn line_and_column(&self) -> (usize, usize) {
        let before = &self.file.text[..self.offset()];
        let line = self.file.skipped_lines + before.matches('\n').count() + 1;
        let column = before[self.line_start()..].chars().count() + 1;
        (line, column)
    }

    /// The start of the span, moved back to where the text can be cut.
    pub(super) fn offset(&self) -> usize {
        self.file.text.floor_char_boundary(self.span.start)
    }

    /// The offset of the line in which the span starts.
    pub(super) fn line_start(&self) -> usize {
        let before = &self.file.text[..self.offset()];
        before.rfind('\n').map_or(0, |line_break| line_break + 1)
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_found_without_its_indentation() {
        let file = SourceFile::new("a.yml", "a:\r\n  b: 1\r\n");
        assert_eq!(&file.text[file.line(2).span], "b: 1");
        assert_eq!(&file.text[file.line(9).span], "");
    }

    #[test]
    fn only_a_whole_word_is_found() {
        let file = SourceFile::new("a.sql", "id, order_id, ids, id");
        assert_eq!(file.at(1..1).find("id").span, 19..21);
        assert_eq!(file.at(1..2).find("order").span, 1..2);
    }

    #[test]
    fn a_column_counts_characters_wherever_the_span_starts() {
        let file = SourceFile::new("a.sql", "a\néé b");
        assert_eq!(file.start().find("b").line_and_column(), (2, 4));
        assert_eq!(file.at(3..3).line_and_column(), (2, 1));
        assert_eq!(file.at(99..99).line_and_column(), (2, 5));
    }
}
