//! Telling a change of columns from a change in what is known of them.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::{Columns, Header, Snapshots};
use crate::sql::{ColumnType, Syntax};

impl Snapshots {
    /// Takes over from `new` what it only knows better, knows no longer, or spells in another way.
    pub fn adopt_knowledge(&mut self, new: &Self, syntax: &Syntax) {
        let headers = new.of_nodes().map(|it| (&it.header.node, &it.header));
        let new: FxHashMap<&String, &Header> = headers.collect();
        let edited = self.edited_or_downstream(&new);

        for old in self.all.iter_mut().map(|it| &mut it.header) {
            let Some(now) = new.get(&old.node) else {
                continue;
            };
            // With no query changed here or upstream, other columns can only be another release's mistake.
            let was_misread = old.generator != now.generator && !edited.contains(&old.node);
            let is_same = has_same_query(old, now);
            match (&mut old.columns, &now.columns) {
                (Some(was), Some(now)) if !was_misread => adopt_types(was, now, syntax),
                (was, now) if is_same => was.clone_from(now),
                _ => {}
            }
        }
    }

    /// The nodes whose query differs in `new`, and those downstream of them.
    fn edited_or_downstream(&self, new: &FxHashMap<&String, &Header>) -> FxHashSet<String> {
        let mut pending = vec![];
        let mut children: FxHashMap<&String, Vec<&String>> = FxHashMap::default();
        let mut behind_unrecorded = vec![];
        for old in self.of_nodes().map(|it| &it.header) {
            if new
                .get(&old.node)
                .is_some_and(|now| !has_same_query(old, now))
            {
                pending.push(&old.node);
            }
            for parent in &old.parents {
                children.entry(parent).or_default().push(&old.node);
                if !new.contains_key(parent) && !parent.starts_with("source.") {
                    behind_unrecorded.push(&old.node);
                }
            }
        }

        // An ephemeral model has no snapshot, so any edit may be upstream of it.
        if !pending.is_empty() {
            pending.extend(behind_unrecorded);
        }
        let mut reached = FxHashSet::default();
        while let Some(node) = pending.pop() {
            if reached.insert(node.clone()) {
                pending.extend(children.get(node).into_iter().flatten());
            }
        }
        reached
    }
}

/// A seed has no query, and goes by its columns.
fn has_same_query(old: &Header, new: &Header) -> bool {
    match (&old.digests, &new.digests) {
        (Some(was), Some(now)) => was.logic == now.logic,
        (None, None) => names(old).eq(names(new)),
        _ => false,
    }
}

fn names(header: &Header) -> impl Iterator<Item = &String> {
    header.columns.iter().flat_map(Columns::keys)
}

fn adopt_types(old: &mut Columns, new: &Columns, syntax: &Syntax) {
    for (name, was) in old {
        if let Some(now) = new.get(name)
            && was != now
            && may_be_same_type(was, now, syntax)
        {
            was.clone_from(now);
        }
    }
}

fn may_be_same_type(was: &Json, now: &Json, syntax: &Syntax) -> bool {
    let (Some(was), Some(now)) = (was.as_str(), now.as_str()) else {
        return true;
    };
    let spelt = |written| ColumnType::canonical(written, syntax);
    spelt(was)
        .as_str()
        .eq_ignore_ascii_case(spelt(now).as_str())
}
