//! Files that look renamed and changed at once. Nothing proves that the rows are the same, so no
//! migration renames such a table, and none drops it.

use rustc_hash::FxHashMap;

use super::hazards::has_history;
use super::snapshot::Snapshot;

#[derive(PartialEq, Eq, Hash)]
enum Likeness<'a> {
    Columns(&'a str, Vec<&'a String>),
    Parents(&'a str, &'a [String]),
}

/// Each removed node with the added one that it may have become.
pub(super) fn find<'a>(
    removed: &[&'a Snapshot],
    added: &[&'a Snapshot],
) -> Vec<(&'a Snapshot, &'a Snapshot)> {
    let mut alike = FxHashMap::default();
    for &new in added {
        for likeness in likenesses(new) {
            alike.entry(likeness).or_insert(new);
        }
    }

    let mut pairs = vec![];
    for &old in removed {
        if let Some(&new) = likenesses(old).iter().find_map(|it| alike.get(it)) {
            pairs.push((old, new));
        }
    }
    pairs
}

fn likenesses(snapshot: &Snapshot) -> Vec<Likeness<'_>> {
    let header = &snapshot.header;
    let (Some(_), Some(kind)) = (&header.relation, &header.materialization) else {
        return vec![];
    };

    let mut all = vec![];
    if let Some(columns) = &header.columns {
        all.push(Likeness::Columns(kind, columns.keys().collect()));
    }
    // Where history is at stake, less of a likeness is enough.
    if has_history(header) && !header.parents.is_empty() {
        all.push(Likeness::Parents(kind, &header.parents));
    }
    all
}
