//! The lines that differ between two snapshots.

use similar::{Algorithm, ChangeTag, DiffOp, TextDiff, capture_diff_slices};

use super::Snapshot;

const CONTEXT_LINES: usize = 2;

/// One run of changed lines, with a few unchanged ones around it.
#[derive(Debug, Clone)]
pub struct Edit<'a> {
    pub lines: Vec<Line<'a>>,
    /// How often the snapshot has this very edit, as in both branches of a model.
    pub times: usize,
    /// Equal for edits that do the same thing to different lines, as a macro's does.
    pub gist: String,
}

#[derive(Debug, Clone)]
pub struct Line<'a> {
    pub tag: ChangeTag,
    /// In the old and the new snapshot file.
    pub numbers: [Option<usize>; 2],
    /// The text, in pieces that did and did not change.
    pub pieces: Vec<(bool, &'a str)>,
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
        self.pieces.iter().map(|(_, text)| *text).collect()
    }
}

pub(super) fn between<'a>(old: &'a Snapshot, new: &'a Snapshot) -> Vec<Edit<'a>> {
    let sides = [old, new].map(|side| side.body.lines().collect::<Vec<_>>());
    let first_numbers = [old, new].map(|side| side.head().lines().count() + 1);
    let diff = TextDiff::configure()
        .algorithm(Algorithm::Patience)
        .timeout(std::time::Duration::from_secs(2))
        .diff_slices(&sides[0], &sides[1]);
    let (ops, mut edits) = (diff.ops(), indexmap::IndexMap::<_, Edit>::new());
    for (at, op) in ops
        .iter()
        .enumerate()
        .filter(|(_, op)| !matches!(op, DiffOp::Equal { .. }))
    {
        let changed = [&sides[0][op.old_range()], &sides[1][op.new_range()]];
        if let Some(known) = edits.get_mut(&changed) {
            known.times += 1;
            continue;
        }
        let number = |side: usize, index: usize| Some(first_numbers[side] + index);
        let context = |neighbour: Option<&DiffOp>| {
            let pairs = neighbour
                .filter(|op| matches!(op, DiffOp::Equal { .. }))
                .into_iter()
                .flat_map(|op| op.old_range().zip(op.new_range()))
                .collect::<Vec<_>>();
            pairs.into_iter().map(|(old, new)| Line {
                tag: ChangeTag::Equal,
                numbers: [number(0, old), number(1, new)],
                pieces: vec![(false, sides[1][new])],
            })
        };
        let mut lines: Vec<Line> = context(at.checked_sub(1).map(|before| &ops[before]))
            .rev()
            .take(CONTEXT_LINES)
            .collect();
        lines.reverse();
        let (marked, gist) = compare_words(changed);
        for (side, (tag, range)) in [
            (ChangeTag::Delete, op.old_range()),
            (ChangeTag::Insert, op.new_range()),
        ]
        .into_iter()
        .enumerate()
        {
            let numbers =
                |index: usize| [0, 1].map(|own| number(side, index).filter(|_| own == side));
            lines.extend(range.zip(&marked[side]).map(|(index, pieces)| Line {
                tag,
                numbers: numbers(index),
                pieces: pieces.clone(),
            }));
        }
        lines.extend(context(ops.get(at + 1)).take(CONTEXT_LINES));
        edits.insert(
            changed,
            Edit {
                lines,
                times: 1,
                gist,
            },
        );
    }
    edits.into_values().collect()
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Words, and every other character alone.
fn words(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = line.chars().next()?;
        let length = if is_word(first) {
            line.find(|c| !is_word(c)).unwrap_or(line.len())
        } else {
            first.len_utf8()
        };
        let word;
        (word, line) = line.split_at(length);
        Some(word)
    })
}

type Marked<'a> = Vec<Vec<(bool, &'a str)>>;

/// Each side's lines with the changed words marked, and the edit's gist.
fn compare_words<'a>(sides: [&[&'a str]; 2]) -> ([Marked<'a>; 2], String) {
    const MOST_WORDS: usize = 4000;
    let mut marked: [Marked; 2] = sides.map(|lines| {
        lines
            .iter()
            .map(|line| words(line).map(|word| (false, word)).collect())
            .collect()
    });
    let solid = |side: &Marked<'a>| {
        side.iter()
            .flatten()
            .map(|(_, word)| *word)
            .filter(|word| !word.trim().is_empty())
            .collect::<Vec<_>>()
    };
    let [old, new] = [solid(&marked[0]), solid(&marked[1])];
    if old == new || old.len() + new.len() > MOST_WORDS {
        return (marked, format!("{sides:?}"));
    }
    let (mut changed, mut gist) = (
        [vec![false; old.len()], vec![false; new.len()]],
        indexmap::IndexSet::new(),
    );
    // A word on both sides may be a macro's argument, which differs from model to model.
    let general = |words: &[&str]| {
        words
            .iter()
            .map(|word| {
                if word.starts_with(|c: char| c.is_alphabetic())
                    && old.contains(word)
                    && new.contains(word)
                {
                    "_"
                } else {
                    word
                }
            })
            .collect::<Vec<_>>()
            .join(" ")
    };
    for op in capture_diff_slices(Algorithm::Myers, &old, &new)
        .iter()
        .filter(|op| !matches!(op, DiffOp::Equal { .. }))
    {
        changed[0][op.old_range()].fill(true);
        changed[1][op.new_range()].fill(true);
        gist.insert(format!(
            "{} => {}\n",
            general(&old[op.old_range()]),
            general(&new[op.new_range()])
        ));
    }
    // Where nothing is left of the line, there is nothing to stress.
    for (side, flags) in marked
        .iter_mut()
        .zip(changed)
        .filter(|(_, flags)| flags.contains(&false))
    {
        side.iter_mut()
            .flatten()
            .filter(|(_, word)| !word.trim().is_empty())
            .zip(flags)
            .for_each(|(piece, flag)| piece.0 = flag);
    }
    (marked, gist.into_iter().collect())
}
