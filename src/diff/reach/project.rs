//! The old and the new project side by side, node by node.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::RenameProof;
use super::difference::{self, Difference};
use super::former::Removed;
use super::mentions;
use crate::catalog::Catalog;
use crate::compile::Compiled;
use crate::diff::snapshot::{Snapshot, Snapshots};
use crate::manifest::{Graph, Kind, Manifest, NodeId};
use crate::resolve::{LookUp, Resolved, resolve};
use crate::sql::{CheckedQuery, Column, Columns, Relation, Syntax};

/// The whole project, whatever is selected.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub old: &'a Snapshots,
    pub new: &'a Snapshots,
    /// Those that `new` was made from.
    pub compiled: &'a [Compiled],
    pub catalog: &'a Catalog,
}

/// See [`Relation::key`].
type Key = (String, String);

pub(super) struct Project<'a> {
    pub manifest: &'a Manifest,
    pub syntax: &'static Syntax,
    pub versions: Versions<'a>,
    /// Every enabled node, parents first.
    pub order: Vec<NodeId>,
    /// The old snapshots whose node is gone.
    pub removed: Vec<&'a Snapshot>,
    nodes: Vec<Pair<'a>>,
    /// The node that built each relation of the old project.
    old_builders: FxHashMap<Key, NodeId>,
}

#[derive(Default)]
struct Pair<'a> {
    old: Option<&'a Snapshot>,
    new: Option<&'a Snapshot>,
    old_columns: OnceLock<Option<Columns>>,
    new_columns: OnceLock<Option<Columns>>,
    difference: Option<Difference>,
    /// A query that reads it may select something else than before, in the same words.
    is_reshaped: bool,
    /// It may have renamed a column unseen, so a reader that follows the rename seems to drop one.
    may_hide_rename: bool,
    /// It keeps its rows, or something downstream does.
    feeds_history: bool,
    /// The nodes that it reads, or for a source the one that builds its table.
    before: Vec<NodeId>,
    /// Those that have it among theirs.
    after: Vec<NodeId>,
}

impl Pair<'_> {
    fn is_same(&self) -> bool {
        match (self.old, self.new) {
            (Some(old), Some(new)) => old.has_same_file(new),
            (old, new) => old.is_none() && new.is_none(),
        }
    }
}

impl<'a> Project<'a> {
    /// `None` if every snapshot is as it was.
    pub fn compared(versions: Versions<'a>, manifest: &'a Manifest) -> Option<Self> {
        let mut project = Self::paired(versions, manifest);
        if project.removed.is_empty() && project.nodes.par_iter().all(Pair::is_same) {
            return None;
        }
        for (table, reader) in mentions::without_ref(&project) {
            project.nodes[table.0].after.push(reader);
            project.nodes[reader.0].before.push(table);
        }
        project.mark_feeders();

        let mut removed = Removed::new(&project.removed);
        let order = project.order.clone();

        let depth = |id| manifest.graph.depth(id);
        for wave in order.chunk_by(|&a, &b| depth(a) == depth(b)) {
            for &id in wave {
                if project.old(id).is_none() && project.new_of(id).is_some() {
                    let former = removed.take_former(&project, id);
                    project.set_old(id, former);
                }
            }

            let compare = |&id| difference::of_node(&project, id);
            let differences: Vec<_> = wave.par_iter().map(compare).collect();
            for (&id, difference) in wave.iter().zip(differences) {
                project.nodes[id.0].is_reshaped = match &difference {
                    Some(difference) => difference.changes_names() || project.is_renamed(id),
                    None => !manifest[id].has_script() && project.reads_reshaped(id),
                };
                project.nodes[id.0].difference = difference;
                project.nodes[id.0].may_hide_rename = project.may_hide_rename(id);
            }
        }
        Some(project)
    }

    fn paired(versions: Versions<'a>, manifest: &'a Manifest) -> Self {
        let mut order: Vec<NodeId> = manifest.ids().filter(|&id| manifest[id].enabled).collect();
        order.sort_by_key(|&id| manifest.graph.depth(id));
        let mut project = Self {
            manifest,
            syntax: manifest.dialect.syntax(),
            versions,
            order,
            removed: vec![],
            nodes: manifest.ids().map(|_| Pair::default()).collect(),
            old_builders: FxHashMap::default(),
        };

        let old = versions.old.by_node();
        let new = versions.new.by_node();
        let mut current = FxHashSet::default();
        for id in manifest.ids().filter(|&id| manifest[id].enabled) {
            for &parent in manifest.graph.before(id) {
                project.nodes[parent.0].after.push(id);
                project.nodes[id.0].before.push(parent);
            }
            if manifest[id].has_script() {
                let unique_id = manifest[id].unique_id();
                project.nodes[id.0].new = new.get(unique_id.as_str()).copied();
                project.set_old(id, old.get(unique_id.as_str()).copied());
                current.insert(unique_id);
            }
        }

        let is_gone = |snapshot: &&Snapshot| !current.contains(&snapshot.header.node);
        project.removed = versions.old.of_nodes().filter(is_gone).collect();
        project
    }

    fn set_old(&mut self, id: NodeId, old: Option<&'a Snapshot>) {
        self.nodes[id.0].old = old;
        if let Some(relation) = old.and_then(|old| self.old_relation(old, id)) {
            self.old_builders.insert(relation.key(self.syntax), id);
        }
    }

    /// The relation that `old` built, if it is known. `id` is the node that it has become.
    pub fn old_relation(&self, old: &Snapshot, id: NodeId) -> Option<Relation> {
        old.header.relation.as_ref()?;
        let Some(facts) = &old.header.facts else {
            let is_same = self.new_of(id)?.header.relation == old.header.relation;
            return is_same.then(|| self.manifest[id].relation.clone());
        };
        let built = facts.builds.as_ref()?;
        Some(self.relation_named(&[built.schema.clone(), built.name.clone()]))
    }

    fn mark_feeders(&mut self) {
        let mut feeders = self.order.clone();
        feeders.retain(|&id| self.manifest[id].spec.keeps_rows());
        feeders.extend(Graph::reach(feeders.clone(), usize::MAX, |id| {
            &self.nodes[id.0].before
        }));
        for id in feeders {
            self.nodes[id.0].feeds_history = true;
        }
    }

    pub fn old(&self, id: NodeId) -> Option<&'a Snapshot> {
        self.nodes[id.0].old
    }

    /// `None` for a node that has no script, or does not compile.
    pub fn new_of(&self, id: NodeId) -> Option<&'a Snapshot> {
        self.nodes[id.0].new
    }

    /// What the node itself does differently, if anything.
    pub fn difference(&self, id: NodeId) -> Option<&Difference> {
        self.nodes[id.0].difference.as_ref()
    }

    pub fn after(&self, id: NodeId) -> &[NodeId] {
        &self.nodes[id.0].after
    }

    pub fn feeds_history(&self, id: NodeId) -> bool {
        self.nodes[id.0].feeds_history
    }

    pub fn reads_reshaped(&self, id: NodeId) -> bool {
        let mut parents = self.nodes[id.0].before.iter();
        parents.any(|parent| self.nodes[parent.0].is_reshaped)
    }

    pub fn rename_proof(&self, id: NodeId) -> RenameProof {
        match self.difference(id) {
            Some(difference) if !self.reads_hidden_rename(id) => difference.rename_proof(),
            _ => RenameProof::None,
        }
    }

    fn may_hide_rename(&self, id: NodeId) -> bool {
        let Some(difference) = self.difference(id) else {
            return !self.manifest[id].has_script() && self.reads_hidden_rename(id);
        };
        let trades_columns = !difference.removed.is_empty() && !difference.added.is_empty();
        trades_columns && self.rename_proof(id) != RenameProof::Complete
    }

    fn reads_hidden_rename(&self, id: NodeId) -> bool {
        let mut parents = self.nodes[id.0].before.iter();
        parents.any(|parent| self.nodes[parent.0].may_hide_rename)
    }

    pub fn is_renamed(&self, id: NodeId) -> bool {
        let (Some(old), Some(new)) = (self.old(id), self.new_of(id)) else {
            return false;
        };
        old.header.relation.is_some() && old.header.relation != new.header.relation
    }

    /// Whether it had a table, whose rows will outlive the next run.
    pub fn keeps_rows(&self, id: NodeId) -> bool {
        let was_table = self.old(id).is_some_and(|old| {
            let kind = old.header.materialization.as_deref().unwrap_or_default();
            old.header.strategy.is_some() || old.resource_type() == "snapshot" || kind == "table"
        });
        was_table && self.manifest[id].spec.keeps_rows()
    }

    pub fn old_columns(&self, id: NodeId) -> Option<Columns> {
        let pair = &self.nodes[id.0];
        let old = pair.old?;
        pair.old_columns.get_or_init(|| columns_of(old)).clone()
    }

    pub fn new_columns(&self, id: NodeId) -> Option<Columns> {
        let node = &self.manifest[id];
        if node.kind() == Kind::Source {
            return self.columns_named(&[
                node.relation.schema.clone(),
                node.relation.identifier.clone(),
            ]);
        }
        let pair = &self.nodes[id.0];
        pair.new_columns
            .get_or_init(|| columns_of(pair.new?))
            .clone()
    }

    /// The columns of what a new query names.
    pub fn columns_named(&self, name: &[String]) -> Option<Columns> {
        match self.builder(name) {
            Some(id) => self.new_columns(id),
            None => self.listed_columns(name),
        }
    }

    pub fn listed_columns(&self, name: &[String]) -> Option<Columns> {
        let relation = self.relation_named(name);
        self.versions.catalog.columns(&relation, self.syntax)
    }

    pub fn builder(&self, name: &[String]) -> Option<NodeId> {
        self.manifest.builder(&self.relation_named(name))
    }

    pub fn old_builder(&self, name: &[String]) -> Option<NodeId> {
        let key = self.relation_named(name).key(self.syntax);
        self.old_builders.get(&key).copied()
    }

    pub fn relation_named(&self, name: &[String]) -> Relation {
        crate::lineage::relation_named(name, self.manifest)
    }

    /// What `read` makes of a query, if it can be resolved.
    pub fn resolved<T>(
        &self,
        sql: &str,
        stored: LookUp,
        read: impl FnOnce(&Resolved) -> T,
    ) -> Option<T> {
        let parsed = CheckedQuery::new(sql, self.syntax).ok()?.parse().ok()?;
        let resolved = resolve(&parsed, self.syntax, stored)?;
        Some(read(&resolved))
    }
}

pub(super) fn columns_of(snapshot: &Snapshot) -> Option<Columns> {
    let recorded = snapshot.header.columns.as_ref()?.iter();
    Some(
        recorded
            .map(|(name, data_type)| Column::new(name, data_type.as_str()))
            .collect(),
    )
}
