//! The user's files, and places in them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::outline::{KeyPath, Outline, Step};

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
    /// Made when a message first needs a place in a YAML file.
    pub(super) outline: OnceLock<Outline>,
    /// The offset of each line break. Made when a place first needs its line.
    pub(super) line_breaks: OnceLock<Vec<usize>>,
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
            ..Self::default()
        })
    }

    pub fn at(self: &Arc<Self>, span: Range<usize>) -> Location {
        Location {
            file: self.clone(),
            span,
            key_path: None,
        }
    }

    fn is_yaml(&self) -> bool {
        let extension = self.path.rsplit('.').next().unwrap_or_default();
        extension.eq_ignore_ascii_case("yml") || extension.eq_ignore_ascii_case("yaml")
    }

    fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.text))
    }

    /// Each key of a YAML file, at any depth.
    pub(crate) fn yaml_keys(self: &Arc<Self>) -> impl Iterator<Item = Location> {
        self.outline().keys().map(|span| self.at(span))
    }

    /// Where a YAML file passes the limit on nesting, if it does.
    pub(crate) fn yaml_too_deep(self: &Arc<Self>) -> Option<Location> {
        Some(self.at(self.outline().too_deep.clone()?))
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
    /// In YAML: the keys that lead here. Such a place gets its span when it is put into a message.
    key_path: Option<Arc<KeyPath>>,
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

    /// A key of the YAML mapping that is here.
    pub(crate) fn key(&self, name: &str) -> Location {
        self.further(Step::Key(name.to_owned()))
    }

    /// An item, counted from 0, of the YAML list that is here.
    pub(crate) fn item(&self, number: usize) -> Location {
        self.further(Step::Item(number))
    }

    /// The entry with this `name`, in the YAML list that is here.
    pub(crate) fn named(&self, name: &str) -> Location {
        self.further(Step::Named(name.to_owned()))
    }

    /// The entry that this place is in, of the nearest YAML list under `key`.
    pub(crate) fn entry_under(&self, key: &str) -> Option<Location> {
        let mut key_path = self.key_path.as_ref()?;
        loop {
            let before = key_path.before.as_ref()?;
            if matches!(&before.last, Step::Key(name) if name == key) {
                return Some(Location {
                    key_path: Some(key_path.clone()),
                    ..self.file.start()
                });
            }
            key_path = before;
        }
    }

    fn further(&self, last: Step) -> Location {
        if !self.file.is_yaml() {
            return self.clone();
        }
        let before = self.key_path.clone();
        Location {
            key_path: Some(Arc::new(KeyPath { before, last })),
            ..self.file.start()
        }
    }

    /// The next place where `word` stands as a whole word, or this place if there is none. In YAML
    /// the search stays inside the value that is here, and prefers a key.
    pub fn find(&self, word: &str) -> Location {
        if self.file.is_yaml() {
            return self.further(Step::Mention(word.to_owned()));
        }
        self.next_word(word).unwrap_or_else(|| self.clone())
    }

    /// The next place where `word` stands as a whole word. YAML is not searched as text.
    pub(crate) fn next_word(&self, word: &str) -> Option<Location> {
        if self.file.is_yaml() {
            return None;
        }
        let from = self.offset();
        let found = whole_word(&self.file.text[from..], word)?;
        Some(self.file.at(from + found.start..from + found.end))
    }

    /// This place, with its span worked out.
    pub(super) fn exact(&self) -> Location {
        self.file.at(self.exact_span())
    }

    fn exact_span(&self) -> Range<usize> {
        match &self.key_path {
            Some(key_path) => self.file.outline().follow(key_path, &self.file.text).span,
            None => self.span.clone(),
        }
    }

    /// Counted from 1. Each test of a file asks for its own, so the file is searched only once.
    pub fn line_number(&self) -> usize {
        let file = &self.file;
        let find = || file.text.match_indices('\n').map(|(at, _)| at).collect();
        let offset = self.offset();
        let breaks_before = file
            .line_breaks
            .get_or_init(find)
            .partition_point(|&at| at < offset);
        file.skipped_lines + breaks_before + 1
    }

    /// Both are counted from 1, and the column in characters.
    pub fn line_and_column(&self) -> (usize, usize) {
        let before = &self.file.text[..self.offset()];
        let column = before[self.line_start()..].chars().count() + 1;
        (self.line_number(), column)
    }

    /// The start of the span, moved back to where the text can be cut.
    pub(super) fn offset(&self) -> usize {
        self.file.text.floor_char_boundary(self.exact_span().start)
    }

    /// The offset of the line in which the span starts.
    pub(super) fn line_start(&self) -> usize {
        let before = &self.file.text[..self.offset()];
        before.rfind('\n').map_or(0, |line_break| line_break + 1)
    }
}

/// The first place in `text` where `word` stands as a whole word.
pub(super) fn whole_word(text: &str, word: &str) -> Option<Range<usize>> {
    let mut spans = text
        .match_indices(word)
        .map(|(start, _)| start..start + word.len());
    spans.find(|span| {
        !span.is_empty()
            && !text[..span.start].ends_with(is_in_word)
            && !text[span.end..].starts_with(is_in_word)
    })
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
