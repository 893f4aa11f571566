//! The columns of a relation, as inferred from the project or listed in the catalog.

use super::host::NodeHost;
use crate::catalog::Listed;
use crate::ir::SchemaChange;
use crate::manifest::NodeId;
use crate::resolve::Stored;
use crate::sql::{Columns, Quoting, Relation, Syntax};

impl NodeHost {
    /// The node that builds a relation before this one runs.
    pub fn upstream_builder(&self, relation: &Relation) -> Option<NodeId> {
        let builder = self.compiler.manifest.builder(relation);
        let builder = builder.or_else(|| self.ephemeral_parent(relation))?;
        self.runs_after(builder).then_some(builder)
    }

    fn ephemeral_parent(&self, relation: &Relation) -> Option<NodeId> {
        let manifest = &self.compiler.manifest;
        let mut parents = self.node().parents.iter().copied();
        parents.find(|&id| manifest[id].is_ephemeral() && manifest[id].relation == *relation)
    }

    fn runs_after(&self, other: NodeId) -> bool {
        // It is nearly always a parent or a grandparent, which needs no search of the graph.
        let graph = &self.compiler.manifest.graph;
        for &parent in graph.before(self.id) {
            if parent == other || graph.before(parent).contains(&other) {
                return true;
            }
        }
        graph.depth(other) < graph.depth(self.id) && graph.is_ancestor(other, self.id)
    }

    pub fn is_own(&self, relation: &Relation) -> bool {
        self.compiler.manifest.builder(relation) == Some(self.id)
    }

    pub fn inferred_columns(&self, id: NodeId) -> Option<Columns> {
        self.compiler.finished(id)?.columns.clone()
    }

    /// What the catalog says of a relation.
    pub fn listed(&self, relation: &Relation) -> Option<Listed> {
        self.compiler.catalog.relation(relation, self.syntax())
    }

    pub fn listed_columns(&self, relation: &Relation) -> Option<Columns> {
        self.listed(relation)?.columns
    }

    /// The columns of what a query names, from the parts of that name.
    pub fn columns_named(&self, name: &[String]) -> Option<Columns> {
        let [outer @ .., schema, identifier] = name else {
            return self.columns_of_cte(name.first()?);
        };
        self.columns_of(&Relation {
            database: outer.last().cloned().unwrap_or_default(),
            schema: schema.clone(),
            identifier: identifier.clone(),
            quoting: Quoting::default(),
        })
    }

    /// As [`Self::columns_named`], with any reason to doubt them.
    pub fn stored_named(&self, name: &[String]) -> Stored {
        let columns = self.columns_named(name);
        let [.., schema, identifier] = name else {
            let doubt = Some("it is read from an ephemeral model".into());
            return Stored { columns, doubt };
        };
        let relation = Relation {
            schema: schema.clone(),
            identifier: identifier.clone(),
            ..Relation::default()
        };
        let builder = self.upstream_builder(&relation);
        let built = builder.and_then(|id| Some((id, self.compiler.finished(id)?)));
        let doubt = match built {
            Some((id, finished)) if finished.columns.is_some() => {
                let spec = &self.compiler.manifest[id].spec;
                let may_differ = spec.keeps_rows() || spec.is_protected || !spec.hooks.is_empty();
                let own = may_differ.then(|| "the stored table may have other columns".into());
                own.or_else(|| finished.doubt.clone())
            }
            _ => Some("the stored table may have other columns".into()),
        };
        Stored { columns, doubt }
    }

    fn columns_of_cte(&self, name: &str) -> Option<Columns> {
        let input = self.input_of_cte(name)?;
        let relation = &self.compiler.manifest[input].relation;
        self.inferred_columns(input)
            .or_else(|| self.columns_of(relation))
    }

    /// The columns that a relation will have when the template's SQL runs.
    pub fn columns_of(&self, relation: &Relation) -> Option<Columns> {
        let listed = self.listed_columns(relation);
        if let Some(builder) = self.upstream_builder(relation) {
            return self.columns_built_by(builder, listed);
        }
        if !self.is_own(relation) {
            return listed;
        }

        let own = self.state().own_columns.clone();
        if self.is_rebuilt() {
            own.or(listed)
        } else {
            listed.or(own)
        }
    }

    /// Whether the templates now being rendered run after the node's relation is made anew.
    pub fn is_rebuilt(&self) -> bool {
        self.state().after_build && !self.may_run_incrementally()
    }

    fn columns_built_by(&self, builder: NodeId, listed: Option<Columns>) -> Option<Columns> {
        let inferred = self.inferred_columns(builder);

        // A table that keeps its rows may also keep columns that its model has lost.
        let spec = &self.compiler.manifest[builder].spec;
        if let Some(model) = spec.incremental()
            && spec.keeps_rows()
            && let (Some(inferred), Some(listed)) = (&inferred, &listed)
        {
            return Some(after_schema_change(
                model.on_schema_change,
                inferred,
                listed,
                self.syntax(),
            ));
        }
        inferred.or(listed)
    }
}

/// The columns that an incremental table will have once its script has run.
fn after_schema_change(
    policy: SchemaChange,
    selected: &Columns,
    stored: &Columns,
    syntax: &Syntax,
) -> Columns {
    let drops = policy == SchemaChange::SyncAllColumns;
    let adds = drops || policy == SchemaChange::AppendNewColumns;

    let kept = stored
        .iter()
        .filter(|column| !drops || selected.find(&column.name, syntax).is_some());
    let added = selected
        .iter()
        .filter(|column| adds && stored.find(&column.name, syntax).is_none());
    kept.chain(added).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::DEFAULT;
    use crate::sql::Column;

    fn names_after(policy: SchemaChange) -> String {
        let columns = |names: &str| {
            names
                .split(' ')
                .map(|name| Column::new(name, None))
                .collect()
        };
        let after = after_schema_change(
            policy,
            &columns("new id"),
            &columns("id old"),
            DEFAULT.syntax(),
        );
        after.names().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_policy_decides_which_columns_a_table_ends_with() {
        assert_eq!(names_after(SchemaChange::Ignore), "id old");
        assert_eq!(names_after(SchemaChange::AppendNewColumns), "id old new");
        assert_eq!(names_after(SchemaChange::SyncAllColumns), "id new");
    }
}
