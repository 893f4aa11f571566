//! The graph's tables: their names, their columns, and which of them a name in SQL stands for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::build::Builder;
use super::{Table, TableId};
use crate::compile::Trace;
use crate::manifest::{Kind, Manifest, Node, NodeId};
use crate::sql::scan::{self, Token};
use crate::sql::{Column, Columns, Relation};

/// Whether a node is in the graph.
pub fn has_lineage(node: &Node) -> bool {
    let kind = node.kind();
    node.enabled
        && matches!(
            kind,
            Kind::Model | Kind::Seed | Kind::Snapshot | Kind::Source
        )
}

/// A table for each node, with no edges yet.
pub(super) fn of_nodes(manifest: &Manifest, traces: &FxHashMap<NodeId, Trace>) -> Vec<Table> {
    let mut namesakes = FxHashMap::<String, usize>::default();
    for node in manifest.nodes.iter().filter(|node| has_lineage(node)) {
        *namesakes.entry(node.label()).or_default() += 1;
    }

    let mut tables = vec![];
    for id in manifest.ids() {
        let node = &manifest[id];
        let mut table = Table {
            node: Some(id),
            is_open: true,
            ..Table::default()
        };
        if has_lineage(node) {
            table.label = node.label();
            if namesakes[&table.label] > 1 {
                table.label = node.unique_id();
            }
        }

        if let Some(trace) = traces.get(&id) {
            table.is_open = trace.columns.is_none();
            let named = || named_columns(node, trace, manifest);
            table.columns = trace.columns.clone().unwrap_or_else(named);
        }
        tables.push(table);
    }
    tables
}

/// The columns that are known of a node that may have more.
fn named_columns(node: &Node, trace: &Trace, manifest: &Manifest) -> Columns {
    let selected = trace.queries.iter().flat_map(|it| &it.lineage.columns);
    let mut names: Vec<&str> = selected.filter_map(|it| it.name.as_deref()).collect();
    if let Some(snapshot) = node.spec.snapshot() {
        names.extend(snapshot.added_columns.all().map(String::as_str));
    }

    let mut seen = FxHashSet::default();
    names.retain(|name| seen.insert(manifest.dialect.syntax().comparable(name)));
    names.iter().map(|name| Column::new(name, None)).collect()
}

impl Builder<'_> {
    /// The table that a query of the node `reader` names. One that is no node is added.
    pub fn table_named(&mut self, name: &[String], reader: NodeId) -> TableId {
        if let Some(node) = self.node_named(name, reader) {
            return node.into();
        }

        let key = relation_named(name, self.manifest).key(self.graph.syntax);
        let tables = &mut self.graph.tables;
        *self.outside.entry(key).or_insert_with(|| {
            // A source may have the same label as a schema and a table.
            let mut label = name.join(".");
            if !self.labels.insert(label.clone()) {
                label = format!("table.{label}");
            }
            tables.push(Table {
                label,
                is_open: true,
                ..Table::default()
            });
            TableId(tables.len() - 1)
        })
    }

    /// The table that is no node, if a query reads it.
    pub fn outside_named(&self, name: &[String]) -> Option<TableId> {
        let key = relation_named(name, self.manifest).key(self.graph.syntax);
        self.outside.get(&key).copied()
    }

    /// Several sources can stand for one table, which a model may also build.
    pub fn node_named(&self, name: &[String], reader: NodeId) -> Option<NodeId> {
        let relation = relation_named(name, self.manifest);
        let sources = self.sources_of(&relation);
        let parents = &self.manifest[reader].parents;

        let own_source = sources.iter().find(|id| parents.contains(id));
        let builder = || self.manifest.builder(&relation);
        own_source
            .copied()
            .or_else(builder)
            .or(sources.first().copied())
    }

    fn sources_of(&self, relation: &Relation) -> Vec<NodeId> {
        let namesakes = self.sources.get(&relation.key(self.graph.syntax));
        let mut sources = namesakes.cloned().unwrap_or_default();
        sources.retain(|&id| {
            let own = &self.manifest[id].relation.database;
            let asked = &relation.database;
            own.is_empty() || asked.is_empty() || own.eq_ignore_ascii_case(asked)
        });
        sources
    }

    /// The nodes that SQL with no syntax tree may read.
    pub fn nodes_mentioned(&self, tokens: &[Token], reader: NodeId) -> Vec<TableId> {
        let mut nodes = vec![];
        for (_, name) in scan::names(tokens, self.graph.syntax) {
            nodes.extend(self.node_named(&name, reader).map(TableId::from));
        }
        nodes
    }
}

/// A name with no schema is taken to be in the target's.
pub fn relation_named(name: &[String], manifest: &Manifest) -> Relation {
    let mut relation = Relation::named(name);
    if name.len() < 2 {
        relation.schema.clone_from(&manifest.profile.schema);
    }
    relation
}
