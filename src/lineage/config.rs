//! The edges that come from a node's config: its key, its window, and a snapshot's own columns.

use super::build::Builder;
use super::{Edge, Part, Role, TableId};
use crate::ir::spec::{Incremental, LoadMethod, Snapshot, SnapshotStrategy};
use crate::manifest::NodeId;
use crate::resolve::{self, Stored, resolve};
use crate::sql::CheckedQuery;
use crate::sql::edit::KeyPart;

/// The stored table and the batch, under the names that a config's SQL may give them.
const OWN_TABLES: [&str; 2] = ["dbt_internal_dest", "dbt_internal_source"];

impl Builder<'_> {
    pub fn add_config(&mut self, id: NodeId) {
        let spec = &self.manifest[id].spec;

        // The key decides which stored rows a run replaces.
        let mut key = vec![];
        for part in spec.key() {
            match part {
                KeyPart::Column(name) => key.push(self.graph.column(id.into(), name)),
                KeyPart::Expression(sql) => key.extend(self.own_columns_in(sql, id)),
            }
        }
        self.add_to_rows(id, &key);

        if let Some(model) = spec.incremental() {
            self.add_incremental(id, model);
        }
        if let Some(snapshot) = spec.snapshot() {
            self.add_snapshot(id, snapshot, &key);
        }
    }

    fn add_incremental(&mut self, id: NodeId, model: &Incremental) {
        let mut conditions: Vec<_> = model.predicates.iter().collect();
        if let LoadMethod::ReplaceWindow(event_time) = &model.load {
            conditions.push(event_time);
        }
        for condition in conditions {
            let columns = self.own_columns_in(&condition.value, id);
            self.add_to_rows(id, &columns);
        }

        if !model.clauses.is_empty() {
            let reason = "it has merge clauses of its own".to_owned();
            self.mark_unknown(id, reason, vec![id.into()]);
        }
    }

    fn add_snapshot(&mut self, id: NodeId, snapshot: &Snapshot, key: &[Part]) {
        let table = TableId::from(id);
        let updated_at = match &snapshot.updated_at {
            Some(sql) => self.own_columns_in(&sql.value, id),
            None => vec![],
        };
        let compared = match &snapshot.strategy {
            SnapshotStrategy::Timestamp => updated_at.clone(),
            SnapshotStrategy::Check(names) => names
                .iter()
                .map(|it| self.graph.column(table, it))
                .collect(),
            SnapshotStrategy::CheckAll => vec![Part::All],
        };
        self.add_to_rows(id, &compared);

        // Each says when a version came or went, so it follows the rows.
        let added = &snapshot.added_columns;
        for name in added.all() {
            let mut values = vec![];
            if *name == added.id {
                values.extend_from_slice(key);
            }
            if Some(name) != added.is_deleted.as_ref() {
                values.extend_from_slice(&updated_at);
            }
            let mut sources = edges_to(table, &values, Role::Value);
            sources.push(Edge::new(table, Part::Rows, Role::Rows));

            let name = self.graph.syntax.comparable(name);
            for branch in &mut self.table_mut(id).branches {
                branch.listed.insert((*name).into(), sources.clone());
            }
        }
    }

    fn add_to_rows(&mut self, id: NodeId, columns: &[Part]) {
        let edges = edges_to(id.into(), columns, Role::Rows);
        self.table_mut(id).rows.extend(edges);
    }

    /// What a microbatch reads of an input to find the rows of a batch.
    pub fn window_of(&self, input: NodeId) -> Vec<Edge> {
        let Some(Ok(event_time)) = &self.manifest[input].spec.event_time else {
            return vec![];
        };
        let columns = self.columns_in(&event_time.value, input);
        edges_to(
            input.into(),
            &columns.unwrap_or(vec![Part::All]),
            Role::Rows,
        )
    }

    fn own_columns_in(&mut self, expression: &str, id: NodeId) -> Vec<Part> {
        self.columns_in(expression, id).unwrap_or_else(|| {
            let reason = format!("its config has `{expression}`");
            self.mark_unknown(id, reason, vec![id.into()]);
            vec![]
        })
    }

    /// The columns of a node that an expression reads. `None` if it may read anything else.
    fn columns_in(&self, expression: &str, id: NodeId) -> Option<Vec<Part>> {
        let syntax = self.graph.syntax;
        let sql = format!(
            "select (\n{expression}\n) as it from {}",
            OWN_TABLES.join(", ")
        );
        let parsed = CheckedQuery::new(&sql, syntax).ok()?.parse().ok()?;
        let unknown_columns = |_: &[String]| Stored::default();
        let resolved = resolve(&parsed, syntax, &unknown_columns)?;

        let lineage = resolved.lineage();
        if lineage.inputs.len() > OWN_TABLES.len() || resolved.faults().next().is_some() {
            return None;
        }

        let sources = &lineage.columns.first()?.values;
        let columns = sources.iter().map(|source| match &source.part {
            resolve::Part::Unlisted(name) => self.graph.column(id.into(), name),
            _ => Part::All,
        });
        Some(columns.collect())
    }
}

fn edges_to(table: TableId, parts: &[Part], role: Role) -> Vec<Edge> {
    let edge = |part: &Part| Edge::new(table, part.clone(), role);
    parts.iter().map(edge).collect()
}
