//! Relations that no node builds any more.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pairs::Pair;
use super::{Planner, refuse_other_kind};
use crate::diff::hazards::has_history;
use crate::diff::{Snapshot, likely_renames};
use crate::ir::migration::{Action, Alteration, Fact, Stored};
use crate::lineage::relation_named;
use crate::manifest::Node;
use crate::sql::RelationKind;
use crate::sql::embedded::with_embedded;
use crate::sql::scan::{self, Kind, Scanner, Token};

/// The words before a relation's name in a query or a statement.
const BEFORE_RELATIONS: &str = "from join into update table using only truncate";

/// The words that end a list of relations.
const AFTER_RELATIONS: &str = "select where group order having window set values returning";

impl<'a> Planner<'a> {
    pub(super) fn drop_orphans(&mut self, pairs: &[Pair]) {
        self.add_removed_nodes(pairs);
        if self.orphans.is_empty() {
            return;
        }

        let failed = self.failed_node().map(Node::label);
        let successors = self.likely_successors(pairs);
        let readers = self.readers_by_name();

        for (old, stored) in self.readers_first() {
            let relation = &stored.relation;
            if self.owners.contains_key(&self.key(relation)) {
                continue;
            }

            if let Some(node) = &failed {
                self.leave(format!(
                    "{relation} stays, since {node} does not compile and may be the one to build it"
                ));
            } else if let Some(new) = successors.get(old.header.node.as_str()) {
                self.leave(format!(
                    "{relation} stays, since it may hold the history of {}; rename or drop it by hand",
                    new.name()
                ));
            } else if let Some(reader) = readers.get(&relation.key(self.syntax)) {
                self.leave(format!(
                    "{relation} stays, since {} still names it",
                    reader.name()
                ));
            } else if self.request.allows_drops {
                self.drop_relation(old, stored);
            } else {
                self.leave(format!(
                    "{relation} is no longer built; --allow-drops drops it"
                ));
            }
        }
    }

    /// Adds to the orphans the relation of each selected node that is gone, and was not renamed.
    fn add_removed_nodes(&mut self, pairs: &[Pair]) {
        let request = self.request;
        let paired: FxHashSet<&String> = pairs.iter().map(|it| &it.old.header.node).collect();
        let present = self.present_nodes();

        for old in request.versions.old.of_nodes() {
            let node = &old.header.node;
            let is_gone = !present.contains(node) && !paired.contains(node);
            if !is_gone || !request.selection.covers_removed(node, &old.path) {
                continue;
            }
            let Some(relation) = &old.header.relation else {
                continue;
            };

            if request.selection.may_exclude_removed(node, &old.path) {
                self.leave(format!(
                    "{relation} stays, since the exclusion may be meant for it; select it by name to drop it"
                ));
            } else if let Some(stored) = self.stored(old) {
                self.orphans.push((old, stored));
            } else {
                self.leave(format!(
                    "{relation} stays: its snapshot does not tell its schema from its name"
                ));
            }
        }
    }

    /// A node that does not compile may be a removed one under a new name, or build its relation.
    fn failed_node(&self) -> Option<&'a Node> {
        let manifest = self.manifest;
        let compiled = self.request.versions.compiled.iter();
        let compiled: FxHashSet<_> = compiled.map(|it| it.id).collect();

        let uncompiled = manifest.ids().filter(|id| !compiled.contains(id));
        let mut nodes = uncompiled.map(|id| &manifest[id]);
        nodes.find(|node| node.has_script() && !node.kind().is_test())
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

    /// By the key of each relation that the project's SQL may name, a node that names it.
    fn readers_by_name(&self) -> FxHashMap<(String, String), &'a Snapshot> {
        let mut readers = FxHashMap::default();
        for snapshot in self.request.versions.new.of_nodes() {
            let own = snapshot.own_sql();
            for sql in own.iter().flat_map(|it| with_embedded(it, self.syntax)) {
                let tokens: Vec<Token> = Scanner::new(&sql, self.syntax).flatten().collect();
                for name in self.possible_relations(&tokens) {
                    let relation = relation_named(&name, self.manifest);
                    readers.insert(relation.key(self.syntax), snapshot);
                }
            }
        }
        readers
    }

    /// Every name with a dot, and each bare one that stands where a relation does and is no CTE's.
    fn possible_relations(&self, tokens: &[Token]) -> Vec<Vec<String>> {
        let mut names = vec![];
        let mut ctes = FxHashSet::default();
        let places = places_of_relations(tokens);
        for (at, name) in scan::names(tokens, self.syntax) {
            let opens_query = tokens.get(at + 2).is_some_and(|it| it.text == "(");
            if name.len() > 1 || places.contains(&at) {
                names.push(name);
            } else if scan::is_word_at(tokens, at + 1, "as") && opens_query {
                ctes.insert(name);
            }
        }
        names.retain(|name| !ctes.contains(name));
        names
    }

    /// The orphans, each before those that it reads.
    fn readers_first(&mut self) -> Vec<(&'a Snapshot, Stored)> {
        let mut orphans = std::mem::take(&mut self.orphans);

        // A depth-first walk, in which a node finishes after all that it reads.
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

/// Each index at which a relation's name may start: after its keyword, or later in the same list.
fn places_of_relations(tokens: &[Token]) -> FxHashSet<usize> {
    let mut places = FxHashSet::default();
    let mut is_in_list = false;
    let mut outer = vec![];
    for (at, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Open => {
                outer.push(is_in_list);
                // A join may stand in brackets.
                is_in_list = places.contains(&at);
            }
            Kind::Close => {
                is_in_list = outer.pop().unwrap_or_default();
                continue;
            }
            Kind::Comma => {}
            _ if token.is_any(BEFORE_RELATIONS) => is_in_list = true,
            _ => {
                is_in_list &= token.kind != Kind::Semicolon && !token.is_any(AFTER_RELATIONS);
                continue;
            }
        }
        if is_in_list {
            places.insert(at + 1);
        }
    }
    places
}
