//! Relations that no node builds any more.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pairs::Pair;
use super::{Planner, refuse_other_kind};
use crate::diff::hazards::has_history;
use crate::diff::reach::relations_named;
use crate::diff::{Snapshot, likely_renames};
use crate::ir::migration::{Action, Alteration, Fact, Stored};
use crate::sql::RelationKind;

impl<'a> Planner<'a> {
    pub(super) fn drop_orphans(&mut self, pairs: &[Pair]) {
        let request = self.request;
        let paired: FxHashSet<&String> = pairs.iter().map(|it| &it.old.header.node).collect();
        let present = self.present_nodes();

        let all = request.versions.old.of_nodes();
        for old in all.filter(|old| !present.contains(&old.header.node)) {
            if paired.contains(&old.header.node)
                || !request
                    .selection
                    .covers_removed(&old.header.node, &old.path)
            {
                continue;
            }
            if let Some(stored) = self.stored(old) {
                self.orphans.push((old, stored));
            } else if let Some(relation) = &old.header.relation {
                self.leave(format!(
                    "{relation} stays: its snapshot does not tell its schema from its name"
                ));
            }
        }

        // A node that does not compile may be the removed one under a new name, or build its relation.
        let compiled: FxHashSet<_> = request.versions.compiled.iter().map(|it| it.id).collect();
        let mut ids = self.manifest.ids();
        let failed = ids.find(|id| {
            let node = &self.manifest[*id];
            node.has_script() && !node.kind().is_test() && !compiled.contains(id)
        });

        if self.orphans.is_empty() {
            return;
        }
        let successors = self.likely_successors(pairs);
        let readers = self.readers_by_name();

        for (old, stored) in self.readers_first() {
            let relation = &stored.relation;
            if self.owners.contains_key(&self.key(relation)) {
                continue;
            }

            if let Some(id) = failed {
                let node = self.manifest[id].label();
                self.leave(format!(
                    "{relation} stays, since {node} does not compile and may be the one to build it"
                ));
            } else if let Some(new) = successors.get(old.header.node.as_str()) {
                self.leave(format!(
                    "{relation} stays, since it may hold the history of {}; rename or drop it by hand",
                    new.name()
                ));
            } else if let Some(reader) =
                readers.get(&self.comparable(&relation.schema, &relation.identifier))
            {
                self.leave(format!(
                    "{relation} stays, since {} still names it",
                    reader.name()
                ));
            } else if request.allows_drops {
                self.drop_relation(old, stored);
            } else {
                self.leave(format!(
                    "{relation} is no longer built; --allow-drops drops it"
                ));
            }
        }
    }

    /// For each orphan with history, the added node that it may have become.
    fn likely_successors(&self, pairs: &[Pair]) -> FxHashMap<&'a str, &'a Snapshot> {
        let paired: FxHashSet<&String> = pairs.iter().map(|it| &it.new.header.node).collect();
        let mut added: Vec<&Snapshot> = self.request.versions.new.of_nodes().collect();
        added.retain(|new| {
            !paired.contains(&new.header.node) && !self.old.contains_key(new.header.node.as_str())
        });

        let mut removed: Vec<&Snapshot> = self.orphans.iter().map(|(old, _)| *old).collect();
        removed.retain(|old| has_history(&old.header));
        let likely = likely_renames::find(&removed, &added).into_iter();
        likely
            .map(|(old, new)| (old.header.node.as_str(), new))
            .collect()
    }

    /// A node for each schema and relation that a query names. A bare name is nearly always a CTE's.
    fn readers_by_name(&self) -> FxHashMap<(String, String), &'a Snapshot> {
        let mut readers = FxHashMap::default();
        for snapshot in self.request.versions.new.of_nodes() {
            for name in relations_named(snapshot, self.syntax) {
                if let [.., schema, identifier] = name.as_slice() {
                    readers.insert(self.comparable(schema, identifier), snapshot);
                }
            }
        }
        readers
    }

    fn comparable(&self, schema: &str, identifier: &str) -> (String, String) {
        let of = |part| self.syntax.comparable(part).into_owned();
        (of(schema), of(identifier))
    }

    /// The orphans, each before those that it reads.
    fn readers_first(&mut self) -> Vec<(&'a Snapshot, Stored)> {
        let mut orphans = std::mem::take(&mut self.orphans);
        let mut finished: FxHashMap<&str, usize> = FxHashMap::default();
        let mut seen = FxHashSet::default();

        let mut pending: Vec<(&str, bool)> = orphans
            .iter()
            .map(|(old, _)| (&*old.header.node, false))
            .collect();
        while let Some((node, has_parents_done)) = pending.pop() {
            if has_parents_done {
                finished.insert(node, finished.len());
            } else if seen.insert(node) {
                pending.push((node, true));
                let parents = self
                    .old
                    .get(node)
                    .into_iter()
                    .flat_map(|it| &it.header.parents);
                pending.extend(parents.map(|parent| (parent.as_str(), false)));
            }
        }

        // An ephemeral model hides a link, so the views go first whatever they read.
        orphans.sort_by_key(|(old, stored)| {
            let is_table = stored.kind == RelationKind::Table;
            (
                is_table,
                std::cmp::Reverse(finished[old.header.node.as_str()]),
            )
        });
        orphans
    }

    fn drop_relation(&mut self, old: &Snapshot, stored: Stored) {
        let relation = &stored.relation;
        let when = vec![Fact::Exists(relation.clone())];
        let mut refusals = vec![refuse_other_kind(&[], &stored)];
        refusals.extend(self.refuse_readers(&when, old, None, relation, None));

        self.push(Alteration {
            summary: format!("Drop {relation}, which is no longer built."),
            refusals,
            when,
            action: Some(Action::Drop(stored)),
            ..Alteration::default()
        });
    }
}
