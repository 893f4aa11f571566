//! Telling a change of columns from a change in what is known of them.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::{Columns, Header, Snapshots};
use crate::sql::{ColumnType, Syntax};

impl Snapshots {
    /// Takes over from `new` what it only knows better, knows no longer, or spells in another way.
    pub fn adopt_knowledge(&mut self, new: &Self, syntax: &Syntax) {
        let headers = new.of_nodes().map(|it| (&it.header.node, &it.header));
        let new: FxHashMap<&String, &Header> = headers.collect();
        let has_same_queries = self.of_nodes().all(|old| {
            let now = new.get(&old.header.node);
            now.is_none_or(|now| has_same_query(&old.header, now))
        });

        for old in self.all.iter_mut().map(|it| &mut it.header) {
            let Some(now) = new.get(&old.node) else {
                continue;
            };
            // With no query changed, other columns can only be another release's mistake.
            let was_misread = has_same_queries && old.generator != now.generator;
            let is_same = has_same_query(old, now);
            match (&mut old.columns, &now.columns) {
                (Some(was), Some(now)) if !was_misread => adopt_types(was, now, syntax),
                (was, now) if is_same => was.clone_from(now),
                _ => {}
            }
        }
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
