//! Files that look renamed and changed at once. Nothing proves that the rows are the same, so no
//! migration renames such a table, and none drops it.

use rustc_hash::FxHashMap;

use super::hazards::has_history;
use super::snapshot::Snapshot;

/// How many added nodes are tried for one column, so that a name such as `id` costs no quadratic time.
const MOST_CANDIDATES: usize = 8;

/// Each is of one materialization.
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
    let mut by_column = FxHashMap::<&String, Vec<&Snapshot>>::default();
    for &new in added {
        for likeness in likenesses(new) {
            alike.entry(likeness).or_insert(new);
        }
        for column in history_columns(new) {
            by_column.entry(column).or_default().push(new);
        }
    }

    let mut pairs = vec![];
    for &old in removed {
        let new = likenesses(old).iter().find_map(|it| alike.get(it).copied());
        if let Some(new) = new.or_else(|| with_most_columns(old, &by_column)) {
            pairs.push((old, new));
        }
    }
    pairs
}

fn likenesses(snapshot: &Snapshot) -> Vec<Likeness<'_>> {
    let header = &snapshot.header;
    let (Some(_), Some(materialization)) = (&header.relation, &header.materialization) else {
        return vec![];
    };
    // A dbt snapshot's strategy follows in brackets.
    let kind = materialization.split(' ').next().unwrap_or_default();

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

/// An added node with history that has more than half of the columns of `old`.
fn with_most_columns<'a>(
    old: &Snapshot,
    by_column: &FxHashMap<&String, Vec<&'a Snapshot>>,
) -> Option<&'a Snapshot> {
    let columns = history_columns(old);
    let has_most = |new: &&Snapshot| {
        let own = new.header.columns.as_ref();
        let shared = columns
            .iter()
            .filter(|name| own.is_some_and(|it| it.contains_key(name.as_str())));
        2 * shared.count() > columns.len()
    };

    let holders = columns.iter().filter_map(|name| by_column.get(name));
    let candidates = holders.flat_map(|it| it.iter().take(MOST_CANDIDATES));
    candidates.copied().find(has_most)
}

/// The columns of a node with history, but for those that every dbt snapshot has.
fn history_columns(snapshot: &Snapshot) -> Vec<&String> {
    let header = &snapshot.header;
    let Some(columns) = header.columns.as_ref().filter(|_| has_history(header)) else {
        return vec![];
    };
    let added = header.added_history_columns();
    columns.keys().filter(|it| !added.contains(it)).collect()
}
