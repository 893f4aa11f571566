//! Which old relation holds the rows of which new node.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Planner;
use crate::compile::Compiled;
use crate::diff::Snapshot;
use crate::diff::reach::RenameProof;
use crate::ir::migration::Stored;
use crate::manifest::{Node, NodeId};
use crate::sql::scan::{self, Scanner, Token};
use crate::sql::{Relation, RelationKind, edit};

/// A node as it was and as it is.
pub(super) struct Pair<'a> {
    pub id: NodeId,
    pub compiled: &'a Compiled,
    pub old: &'a Snapshot,
    pub new: &'a Snapshot,
    pub was: Stored,
    pub now: Stored,
    /// Each column's old and new name.
    pub renamed: Vec<(String, String)>,
    pub rename_proof: RenameProof,
}

/// By the unique id of a new node, the old snapshot of another id that is the same model.
type Origins<'a> = FxHashMap<&'a str, &'a Snapshot>;

/// By a renamed relation's name as a query spells it, the name that it had.
type FormerNames = FxHashMap<String, String>;

impl<'a> Planner<'a> {
    /// What the snapshot's node left in the database, if that is known.
    pub(super) fn stored(&self, snapshot: &Snapshot) -> Option<Stored> {
        let header = &snapshot.header;
        let mut relation = Relation {
            database: self.manifest.profile.database.clone(),
            ..Relation::default()
        };

        if let Some(facts) = &header.facts {
            let built = facts.builds.as_ref()?;
            relation.database = built.database.clone().unwrap_or(relation.database);
            relation.schema.clone_from(&built.schema);
            relation.identifier.clone_from(&built.name);
            return Some(Stored {
                relation,
                kind: built.kind,
            });
        }

        let (schema, name) = header.relation.as_ref()?.split_once('.')?;
        if name.contains('.') {
            return None;
        }
        relation.schema = schema.into();
        relation.identifier = name.into();
        let kind = match header.materialization.as_deref()? {
            "view" | "external" => RelationKind::View,
            "materialized_view" => RelationKind::MaterializedView,
            _ => RelationKind::Table,
        };
        Some(Stored { relation, kind })
    }

    /// In the order of a run.
    pub(super) fn pairs(&mut self) -> Vec<Pair<'a>> {
        let request = self.request;
        let new = request.versions.new.by_node();
        let origins = self.origins();

        let mut pairs = vec![];
        for compiled in request.versions.compiled {
            let id = compiled.id;
            let node = &self.manifest[id];
            let (Some(kind), Some(&new)) = (node.builds(), new.get(node.unique_id().as_str()))
            else {
                continue;
            };
            let name = new.header.node.as_str();
            let Some(&old) = origins.get(name).or(self.old.get(name)) else {
                continue;
            };
            let now = Stored {
                relation: node.relation.stored(self.syntax),
                kind,
            };

            let Some(mut was) = self.stored(old) else {
                if old.header.relation.is_some() && !old.has_same_file(new) {
                    self.leave(format!(
                        "{}: its snapshot does not tell its schema from its name",
                        now.relation
                    ));
                }
                continue;
            };
            if old.header.facts.is_none() {
                was.relation.database.clone_from(&now.relation.database);
            }

            let mut renamed = vec![];
            let mut rename_proof = RenameProof::None;
            // The renames count only if they were found by comparing with the same old node.
            let own = self.old.get(name).copied();
            if let Some(finding) = self.findings.get(&id)
                && (own.or(finding.renamed_from)).is_none_or(|it| it.header.node == old.header.node)
            {
                renamed = [&finding.columns_renamed[..], &finding.columns_shifted].concat();
                rename_proof = finding.rename_proof;
            }
            pairs.push(Pair {
                id,
                compiled,
                old,
                new,
                was,
                now,
                renamed,
                rename_proof,
            });
        }
        pairs
    }

    /// The unique ids of the nodes that have a script, whether or not it compiles.
    pub(super) fn present_nodes(&self) -> FxHashSet<String> {
        let scripted = self.manifest.nodes.iter().filter(|node| node.has_script());
        scripted.map(Node::unique_id).collect()
    }

    /// A model whose file was renamed is known by its lineage, its query, or by keeping its relation.
    fn origins(&self) -> Origins<'a> {
        let nodes = self.present_nodes();
        let is_removed = |old: &Snapshot| !nodes.contains(&old.header.node);

        let mut by_query: FxHashMap<String, &Snapshot> = FxHashMap::default();
        let mut by_relation = FxHashMap::default();
        for old in self.request.versions.old.of_nodes() {
            let Some(stored) = self.stored(old) else {
                continue;
            };
            if is_removed(old) {
                by_relation.insert(self.key(&stored.relation), old);
            }
            if let Some(query) = self.first_query(old, &FormerNames::default())
                && (is_removed(old) || !by_query.contains_key(&query))
            {
                by_query.insert(query, old);
            }
        }

        let new = self.request.versions.new.by_node();
        let mut origins = Origins::default();
        let mut taken = FxHashSet::default();
        let mut former_names = FormerNames::default();
        for compiled in self.request.versions.compiled {
            let node = &self.manifest[compiled.id];
            let Some(&new) = new
                .get(node.unique_id().as_str())
                .filter(|_| node.builds().is_some())
            else {
                continue;
            };
            let name = new.header.node.as_str();
            let own = self.old.get(name).copied();
            let now = node.relation.stored(self.syntax);

            let mut origin = None;
            if own.is_none() {
                let finding = self.findings.get(&compiled.id);
                origin = by_relation
                    .remove(&self.key(&now))
                    .or(finding.and_then(|it| it.renamed_from));
            }
            if origin.is_none()
                && let Some(query) = self.first_query(new, &former_names)
                && own.is_none_or(|own| {
                    self.first_query(own, &FormerNames::default()).as_ref() != Some(&query)
                })
            {
                origin = by_query.remove(&query);
            }
            origin = origin.filter(|old| taken.insert(&old.header.node));
            origins.extend(origin.map(|old| (name, old)));

            if let Some(was) = origin.or(own).and_then(|old| self.stored(old))
                && self.key(&was.relation) != self.key(&now)
            {
                let former = Relation {
                    quoting: node.relation.quoting,
                    ..was.relation
                };
                former_names.insert(
                    node.relation.render(self.syntax),
                    former.render(self.syntax),
                );
            }
        }

        self.keep_whole_chains(&mut origins, &nodes);
        origins
    }

    /// A node that is still there gives up its rows only if it takes another's, and the reverse.
    /// Otherwise the new model is a copy.
    fn keep_whole_chains(&self, origins: &mut Origins<'a>, present: &FxHashSet<String>) {
        let mut taker_of: FxHashMap<&str, &str> = FxHashMap::default();
        for (&taker, giver) in origins.iter() {
            taker_of.insert(&giver.header.node, taker);
        }

        let mut unchecked: Vec<&str> = origins.keys().copied().collect();
        while let Some(taker) = unchecked.pop() {
            let Some(&giver) = origins.get(taker) else {
                continue;
            };
            let giver = giver.header.node.as_str();
            let has_room = !self.old.contains_key(taker) || taker_of.contains_key(taker);
            let can_give = !present.contains(giver) || origins.contains_key(giver);
            if has_room && can_give {
                continue;
            }

            // The links on both sides rested on this one.
            origins.remove(taker);
            taker_of.remove(giver);
            unchecked.push(giver);
            unchecked.extend(taker_of.get(taker).copied());
        }
    }

    /// The first build's query with the kind of model, as it would read under the relations' former
    /// names.
    fn first_query(&self, snapshot: &Snapshot, former_names: &FormerNames) -> Option<String> {
        let materialization = snapshot.header.materialization.as_ref()?;
        let mut sql = snapshot.queries()?.into_iter().next()?.sql;
        if !former_names.is_empty() {
            sql = self.under_former_names(&sql, former_names);
        }
        Some(format!(
            "{materialization} {}",
            edit::essence(&sql, self.syntax)
        ))
    }

    fn under_former_names(&self, sql: &str, former_names: &FormerNames) -> String {
        let tokens: Vec<Token> = Scanner::new(sql, self.syntax).flatten().collect();
        let mut former = String::new();
        let mut copied = 0;

        for (first, name) in scan::names(&tokens, self.syntax) {
            // A column's name may follow the relation's, so each part is tried as the last.
            let start = tokens[first].start;
            for last in tokens[first..].iter().step_by(2).take(name.len()) {
                if let Some(former_name) = former_names.get(&sql[start..last.end()]) {
                    former += &sql[copied..start];
                    former += former_name;
                    copied = last.end();
                    break;
                }
            }
        }
        former + &sql[copied..]
    }
}
