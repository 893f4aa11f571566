//! Replacements in a text, kept so that an offset can be traced back.

use std::ops::Range;

#[derive(Debug)]
struct Edit {
    range: Range<usize>,
    text: String,
}

#[derive(Debug, Default)]
pub(super) struct Edits(Vec<Edit>);

impl Edits {
    pub fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        let text = text.into();
        self.0.push(Edit { range, text });
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    /// Gives the edited text.
    ///
    /// Insertions at one place keep the order in which they were made, and come before a
    /// replacement that starts there.
    pub fn apply(&mut self, source: &str) -> String {
        let mut edits = std::mem::take(&mut self.0);
        edits.sort_by_key(|edit| (edit.range.start, !edit.range.is_empty()));
        self.0.reserve(edits.len());

        let mut text = String::with_capacity(source.len() + 256);
        let mut copied = 0;
        for edit in edits {
            // Only a malformed tag gives edits that overlap, and the parser will refuse it.
            if edit.range.start < copied || edit.range.end < edit.range.start {
                continue;
            }
            text.push_str(&source[copied..edit.range.start]);
            text.push_str(&edit.text);
            copied = edit.range.end;
            self.0.push(edit);
        }
        text + &source[copied..]
    }

    /// Where an offset of the edited text was in the source. An offset inside a replacement gives
    /// the start of what it replaced.
    pub fn original(&self, offset: usize) -> usize {
        // These are the ends of the last edit before the offset.
        let mut in_source = 0;
        let mut in_edited = 0;
        for edit in &self.0 {
            let moved_start = in_edited + (edit.range.start - in_source);
            if offset < moved_start {
                break;
            }
            if offset < moved_start + edit.text.len() {
                return edit.range.start;
            }
            in_source = edit.range.end;
            in_edited = moved_start + edit.text.len();
        }
        in_source + (offset - in_edited)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn insertions_keep_their_order_and_precede_a_replacement() {
        let mut edits = Edits::default();
        edits.replace(1..2, "B");
        edits.insert(1, "(");
        edits.insert(1, "[");
        assert_eq!(edits.apply("abc"), "a([Bc");
    }

    #[test]
    fn an_overlapping_edit_is_dropped() {
        let mut edits = Edits::default();
        edits.replace(0..2, "x");
        edits.replace(1..3, "y");
        assert_eq!(edits.apply("abcd"), "xcd");
    }

    #[test]
    fn offsets_are_traced_back() {
        let mut edits = Edits::default();
        edits.replace(1..2, "xyz");
        assert_eq!(edits.apply("abc"), "axyzc");

        let traced: Vec<_> = (0..5).map(|offset| edits.original(offset)).collect();
        assert_eq!(traced, [0, 1, 1, 1, 2]);
    }
}
