//! The words that differ between the old and the new lines of one edit.

use indexmap::IndexSet;
use similar::{Algorithm, DiffOp, capture_diff_slices};

/// A larger edit is not compared word by word, which takes quadratic time.
const MOST_WORDS: usize = 4000;

/// A stretch of a line.
#[derive(Debug)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub is_changed: bool,
}

impl<'a> Piece<'a> {
    pub fn unchanged(text: &'a str) -> Self {
        Self {
            text,
            is_changed: false,
        }
    }

    fn is_space(&self) -> bool {
        self.text.trim().is_empty()
    }
}

pub(super) struct Comparison<'a> {
    pub old_lines: Vec<Vec<Piece<'a>>>,
    pub new_lines: Vec<Vec<Piece<'a>>>,
    /// What the edit does, without the words around it.
    pub gist: String,
    /// The old and the new words, as far as the last that changed.
    pub opening: String,
}

pub(super) fn compare<'a>(old: &[&'a str], new: &[&'a str]) -> Comparison<'a> {
    let mut old_lines: Vec<_> = old.iter().copied().map(split).collect();
    let mut new_lines: Vec<_> = new.iter().copied().map(split).collect();
    let old_words = words_of(&old_lines);
    let new_words = words_of(&new_lines);

    if old_words == new_words || old_words.len() + new_words.len() > MOST_WORDS {
        let gist = format!("{old:?} => {new:?}");
        return Comparison {
            old_lines,
            new_lines,
            opening: gist.clone(),
            gist,
        };
    }

    let mut old_changed = vec![false; old_words.len()];
    let mut new_changed = vec![false; new_words.len()];
    let mut replacements = IndexSet::new();
    let mut old_end = 0;
    let mut new_end = 0;
    for op in capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        if matches!(op, DiffOp::Equal { .. }) {
            continue;
        }
        old_changed[op.old_range()].fill(true);
        new_changed[op.new_range()].fill(true);
        old_end = op.old_range().end;
        new_end = op.new_range().end;

        let removed = generalize(&old_words[op.old_range()], &new_words);
        let added = generalize(&new_words[op.new_range()], &old_words);
        replacements.insert(format!("{removed} => {added}\n"));
    }

    mark(&mut old_lines, &old_changed);
    mark(&mut new_lines, &new_changed);
    Comparison {
        old_lines,
        new_lines,
        gist: replacements.into_iter().collect(),
        opening: format!("{:?} => {:?}", &old_words[..old_end], &new_words[..new_end]),
    }
}

/// Splits a line into names and numbers, with every other character by itself.
fn split(mut line: &str) -> Vec<Piece<'_>> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';

    let mut pieces = vec![];
    while let Some(first) = line.chars().next() {
        let length = if is_in_name(first) {
            line.find(|c| !is_in_name(c)).unwrap_or(line.len())
        } else {
            first.len_utf8()
        };
        pieces.push(Piece::unchanged(&line[..length]));
        line = &line[length..];
    }
    pieces
}

/// The text of each piece that is not white space.
fn words_of<'a>(lines: &[Vec<Piece<'a>>]) -> Vec<&'a str> {
    let pieces = lines.iter().flatten().filter(|piece| !piece.is_space());
    pieces.map(|piece| piece.text).collect()
}

/// Joins the words, with `_` for each name that the other side has too. Such a name may be a
/// macro's argument, which differs from model to model.
fn generalize(words: &[&str], other_side: &[&str]) -> String {
    let mut general = vec![];
    for &word in words {
        let may_be_argument = word.starts_with(char::is_alphabetic) && other_side.contains(&word);
        general.push(if may_be_argument { "_" } else { word });
    }
    general.join(" ")
}

/// `changed` has a flag for each word of the lines.
fn mark(lines: &mut [Vec<Piece>], changed: &[bool]) {
    // Where every word has changed, none stands out.
    if !changed.contains(&false) {
        return;
    }

    let words = lines.iter_mut().flatten().filter(|piece| !piece.is_space());
    for (word, &is_changed) in words.zip(changed) {
        word.is_changed = is_changed;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked<'a>(old: &'a str, new: &'a str) -> Vec<&'a str> {
        let pieces = compare(&[old], &[new]).new_lines.into_iter().flatten();
        pieces
            .filter(|it| it.is_changed)
            .map(|it| it.text)
            .collect()
    }

    fn gist(old: &str, new: &str) -> String {
        compare(&[old], &[new]).gist
    }

    #[test]
    fn only_the_words_that_changed_are_marked() {
        assert_eq!(marked("round(größe, 2)", "round(größe,  40)"), ["40"]);
        assert_eq!(marked("a + b", "a  +  b"), [""; 0]);
        assert_eq!(marked("old", "new"), [""; 0]);
    }

    #[test]
    fn the_edits_of_one_macro_have_one_gist() {
        let on_price = gist("price / 100", "price / 100 + price");

        assert_eq!(on_price, gist("tax / 100", "tax / 100 + tax"));
        assert_ne!(on_price, gist("tax / 100", "tax / 100 + fee"));
    }
}
