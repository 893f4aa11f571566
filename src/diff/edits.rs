//! The lines that differ between two texts.

use std::time::Duration;

use indexmap::IndexMap;
use similar::{Algorithm, ChangeTag, DiffOp, TextDiff};

use super::snapshot::Snapshot;
use super::words::{self, Piece};

const CONTEXT_LINES: usize = 2;
/// After this time the diff settles for a result that is right, but not the shortest.
const TIME_LIMIT: Duration = Duration::from_secs(2);

/// What an edit is [of](Edit::of), if every run's query has it.
pub const QUERY: &str = "query";
/// Likewise, if it is in the whole script.
const SCRIPT: &str = "script";

/// One run of changed lines, with a few unchanged ones around it.
#[derive(Debug)]
pub struct Edit<'a> {
    /// The text that it is in, such as `later runs` or `post_hook`.
    pub of: &'a str,
    pub lines: Vec<Line<'a>>,
    /// How often that text has this very edit.
    pub times: usize,
    /// Equal for edits that do the same thing to different lines, as the edits of a macro do.
    pub gist: String,
    /// Equal for edits whose lines differ only after all that changed, as two branches' lines may.
    pub opening: String,
}

#[derive(Debug)]
pub struct Line<'a> {
    pub tag: ChangeTag,
    /// Its number in the old text, unless it is inserted.
    pub old_number: Option<usize>,
    /// Its number in the new text, unless it is deleted.
    pub new_number: Option<usize>,
    pub pieces: Vec<Piece<'a>>,
}

impl Line<'_> {
    pub fn sign(&self) -> char {
        match self.tag {
            ChangeTag::Equal => ' ',
            ChangeTag::Delete => '-',
            ChangeTag::Insert => '+',
        }
    }

    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| piece.text).collect()
    }
}

/// The edits to the script, with the line numbers of the snapshots' files.
pub(super) fn between<'a>(old: &'a Snapshot, new: &'a Snapshot) -> Vec<Edit<'a>> {
    of_sides(SCRIPT, &Side::of_file(old), &Side::of_file(new))
}

pub(super) fn of_texts<'a>(of: &'a str, old: &'a str, new: &'a str) -> Vec<Edit<'a>> {
    if old == new {
        return vec![];
    }
    of_sides(of, &Side::of_text(old), &Side::of_text(new))
}

fn of_sides<'a>(of: &'a str, old: &Side<'a>, new: &Side<'a>) -> Vec<Edit<'a>> {
    let diff = TextDiff::configure()
        .algorithm(Algorithm::Patience)
        .timeout(TIME_LIMIT)
        .diff_slices(&old.lines, &new.lines);
    let ops = diff.ops();

    let mut edits = IndexMap::new();
    for (at, op) in ops.iter().enumerate() {
        if matches!(op, DiffOp::Equal { .. }) {
            continue;
        }
        let changed_lines = (&old.lines[op.old_range()], &new.lines[op.new_range()]);
        let edit = edits
            .entry(changed_lines)
            .or_insert_with(|| edit_at(of, ops, at, old, new));
        edit.times += 1;
    }
    edits.into_values().collect()
}

/// The old or the new text.
struct Side<'a> {
    lines: Vec<&'a str>,
    /// The number of the first of them. In a file, the header comes before.
    first_number: usize,
}

impl<'a> Side<'a> {
    fn of_text(text: &'a str) -> Self {
        Self {
            lines: text.lines().collect(),
            first_number: 1,
        }
    }

    fn of_file(snapshot: &'a Snapshot) -> Self {
        Self {
            lines: snapshot.body.lines().collect(),
            first_number: snapshot.head().lines().count() + 1,
        }
    }
}

/// The edit that `ops[at]` makes. The caller counts its `times`.
fn edit_at<'a>(of: &'a str, ops: &[DiffOp], at: usize, old: &Side<'a>, new: &Side<'a>) -> Edit<'a> {
    let op = ops[at];
    let words = words::compare(&old.lines[op.old_range()], &new.lines[op.new_range()]);
    let unchanged_line = |&(old_index, new_index): &(usize, usize)| Line {
        tag: ChangeTag::Equal,
        old_number: Some(old.first_number + old_index),
        new_number: Some(new.first_number + new_index),
        pieces: vec![Piece::unchanged(new.lines[new_index])],
    };

    let before = unchanged_indexes(ops[..at].last());
    let skipped = before.len().saturating_sub(CONTEXT_LINES);
    let mut lines: Vec<Line> = before[skipped..].iter().map(unchanged_line).collect();

    for (index, pieces) in op.old_range().zip(words.old_lines) {
        lines.push(Line {
            tag: ChangeTag::Delete,
            old_number: Some(old.first_number + index),
            new_number: None,
            pieces,
        });
    }
    for (index, pieces) in op.new_range().zip(words.new_lines) {
        lines.push(Line {
            tag: ChangeTag::Insert,
            old_number: None,
            new_number: Some(new.first_number + index),
            pieces,
        });
    }

    let after = unchanged_indexes(ops.get(at + 1));
    lines.extend(after.iter().take(CONTEXT_LINES).map(unchanged_line));

    Edit {
        of,
        lines,
        times: 0,
        gist: words.gist,
        opening: words.opening,
    }
}

/// The old and the new index of each line that `op` leaves as it is.
fn unchanged_indexes(op: Option<&DiffOp>) -> Vec<(usize, usize)> {
    match op {
        Some(op @ DiffOp::Equal { .. }) => op.old_range().zip(op.new_range()).collect(),
        _ => vec![],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_has_two_lines_of_context_and_the_numbers_of_the_files() {
        let old = Snapshot::example("", "a\nb\nc\nold\nd\ne\nf\n");
        let new = Snapshot::example("reads_clock: true", "a\nb\nc\nnew\nd\ne\nf\n");
        let edits = between(&old, &new);
        let lines = &edits[0].lines;

        let shown: Vec<String> = lines
            .iter()
            .map(|it| format!("{}{}", it.sign(), it.text()))
            .collect();
        assert_eq!(shown, [" b", " c", "-old", "+new", " d", " e"]);
        assert_eq!((lines[2].old_number, lines[2].new_number), (Some(7), None));
        assert_eq!((lines[3].old_number, lines[3].new_number), (None, Some(8)));
    }

    #[test]
    fn an_edit_that_is_repeated_is_counted() {
        let old = Snapshot::example("", "if\nold\nelse\nold\nend\n");
        let new = Snapshot::example("", "if\nnew\nelse\nnew\nend\n");

        let times: Vec<usize> = between(&old, &new).iter().map(|edit| edit.times).collect();
        assert_eq!(times, [2]);
    }
}
