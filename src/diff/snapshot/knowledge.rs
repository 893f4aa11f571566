//! Telling a change of columns from a change in what is known of them.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::{Columns, Header, Snapshots};
use crate::manifest::{Graph, Manifest};
use crate::sql::{ColumnType, Syntax, TypeFamily};

impl Snapshots {
    /// Takes over from `new` what it only knows better, knows no longer, or spells in another way.
    pub fn adopt_knowledge(&mut self, new: &Self, manifest: &Manifest) {
        let syntax = manifest.dialect.syntax();
        let headers = new.of_nodes().map(|it| (&it.header.node, &it.header));
        let new: FxHashMap<&String, &Header> = headers.collect();

        let mut edited = FxHashSet::default();
        let is_of_other_release = |old: &Header| {
            new.get(&old.node)
                .is_some_and(|now| is_other_release(old, now))
        };
        if self.all.iter().any(|it| is_of_other_release(&it.header)) {
            edited = self.edited_or_downstream(&new, manifest);
        }

        for old in self.all.iter_mut().map(|it| &mut it.header) {
            let Some(now) = new.get(&old.node) else {
                continue;
            };
            // The name of the target is no change of the node, and older snapshots have none.
            old.target.clone_from(&now.target);

            // With no query changed here or upstream, other columns can only be another release's mistake.
            let was_misread = is_other_release(old, now) && !edited.contains(&old.node);
            let is_same = has_same_query(old, now);
            match (&mut old.columns, &now.columns) {
                (Some(was), Some(now)) if !was_misread => adopt_types(was, now, syntax),
                (was, now) if is_same => was.clone_from(now),
                _ => {}
            }
        }
    }

    /// The nodes whose query differs in `new`, and those downstream of them.
    fn edited_or_downstream(
        &self,
        new: &FxHashMap<&String, &Header>,
        manifest: &Manifest,
    ) -> FxHashSet<String> {
        let mut edited = FxHashSet::default();
        for old in self.of_nodes().map(|it| &it.header) {
            if new
                .get(&old.node)
                .is_some_and(|now| !has_same_query(old, now))
            {
                edited.insert(old.node.clone());
            }
        }

        // The headers' parents would not do, since an ephemeral model has no snapshot.
        let start = manifest
            .ids()
            .filter(|&id| edited.contains(&manifest[id].unique_id()));
        let downstream = Graph::reach(start, usize::MAX, |id| manifest.graph.children(id));
        edited.extend(downstream.into_iter().map(|id| manifest[id].unique_id()));
        edited
    }
}

fn is_other_release(old: &Header, new: &Header) -> bool {
    old.generator != new.generator || old.facts.is_some() != new.facts.is_some()
}

/// A seed has no query, and goes by its columns.
pub(super) fn has_same_query(old: &Header, new: &Header) -> bool {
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
    let listed = syntax.typing.listed(was);
    let was = ColumnType::new(was);
    let now = ColumnType::new(now);
    let has_same_size = was.size().replace(' ', "") == now.size().replace(' ', "");
    if listed.as_ref() == Some(&now) || was.standard_name() == now.standard_name() && has_same_size
    {
        return true;
    }

    // The size that the engine gives a type by itself may be lost on the way through a query.
    let has_no_size = was.size().is_empty() && now.size().is_empty();
    let listed_name = listed.as_ref().map(ColumnType::standard_name);
    if has_no_size && listed_name == Some(now.standard_name()) {
        return true;
    }

    // A snapshot may have the type of a cast as it was written, where the engine has another word.
    let is_as_written = listed.as_ref() != Some(&was) && was.size().is_empty();
    let has_many_names = matches!(was.family(), TypeFamily::Text | TypeFamily::Timestamp);
    is_as_written && has_many_names && was.family() == now.family()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::syntax_of;

    #[test]
    fn another_spelling_is_told_from_another_type() {
        for (engine, was, now, expected) in [
            ("duckdb", "NUMERIC(10,2)", "DECIMAL(10,2)", true),
            ("duckdb", "TEXT", "VARCHAR", true),
            ("duckdb", "INTEGER", "BIGINT", false),
            ("sqlite", "INTEGER", "INT", true),
            ("mysql", "TIMESTAMP", "datetime(6)", true),
            ("mysql", "boolean", "tinyint", true),
            ("mysql", "boolean", "int", false),
            ("postgres", "text", "character varying(3)", false),
        ] {
            let is_same = may_be_same_type(&was.into(), &now.into(), syntax_of(engine));
            assert_eq!(is_same, expected, "{engine}: {was}");
        }
    }
}
