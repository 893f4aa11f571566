//! The columns of a relation, as inferred from the project or listed in the catalog.

use super::host::NodeHost;
use crate::catalog::{Catalog, Listed};
use crate::ir::SchemaChange;
use crate::manifest::NodeId;
use crate::resolve::Stored;
use crate::sql::{Columns, Relation, Syntax};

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
        if self.ends_run()
            && self.compiler.selected[other.0]
            && self.compiler.manifest[other].builds().is_some()
        {
            return true;
        }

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
        self.catalog_about(relation)
            .relation(relation, self.syntax())
    }

    /// The script's catalog. In a staged run, its next probe describes the relation.
    fn catalog_about(&self, relation: &Relation) -> &Catalog {
        if self.is_staged() {
            self.session.ask_about(relation);
        }
        self.session.catalog()
    }

    /// Whether the catalog has the relation's node only as another target built it.
    pub fn is_listed_elsewhere(&self, relation: &Relation) -> bool {
        let catalog = self.session.catalog();
        catalog.counterpart(relation, self.syntax()).is_some()
    }

    pub fn listed_columns(&self, relation: &Relation) -> Option<Columns> {
        self.catalog_about(relation)
            .columns(relation, self.syntax())
    }

    /// The columns of what a query names, from the parts of that name.
    pub fn columns_named(&self, name: &[String]) -> Option<Columns> {
        self.stored_named(name).columns
    }

    /// As [`Self::columns_named`], with any reason to doubt them.
    pub fn stored_named(&self, name: &[String]) -> Stored {
        let Some(relation) = Relation::of_parts(name) else {
            let cte = name.first().and_then(|name| self.stored_as_cte(name));
            return cte.unwrap_or_default();
        };
        self.stored(&relation)
    }

    fn stored_as_cte(&self, name: &str) -> Option<Stored> {
        let id = self.input_of_cte(name)?;
        let input = &self.compiler.manifest[id];
        if !input.is_ephemeral() {
            return Some(self.stored(input.read_relation()));
        }
        let finished = self.compiler.finished(id)?;
        Some(Stored {
            columns: finished.columns.clone(),
            doubt: finished.doubt.clone(),
        })
    }

    /// As [`Self::columns_of`], with any reason to doubt them.
    pub fn stored(&self, relation: &Relation) -> Stored {
        let builder = self.upstream_builder(relation);
        let columns = self.columns_with_builder(relation, builder);
        let doubt = columns
            .as_ref()
            .and_then(|_| self.doubt_of(relation, builder));
        Stored { columns, doubt }
    }

    /// The columns that a relation will have when the template's SQL runs.
    pub fn columns_of(&self, relation: &Relation) -> Option<Columns> {
        self.columns_with_builder(relation, self.upstream_builder(relation))
    }

    fn columns_with_builder(
        &self,
        relation: &Relation,
        builder: Option<NodeId>,
    ) -> Option<Columns> {
        let listed = self.listed_columns(relation);
        if let Some(builder) = builder {
            return self.columns_built_by(builder, listed);
        }
        if !self.is_own(relation) {
            return listed;
        }

        let own = self.state().own_columns.clone();
        // What another target's table has kept from its past says nothing of this one.
        let keeps_other_rows = self.may_run_incrementally() && self.is_listed_elsewhere(relation);
        if self.is_rebuilt() || keeps_other_rows {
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
        // A staged run's probe has seen the relation as this run has built it.
        if self.is_staged() && listed.is_some() && !self.compiler.manifest[builder].is_ephemeral() {
            return listed;
        }
        let inferred = self.inferred_columns(builder);

        // A table that keeps its rows may also keep columns that its model has lost.
        let spec = &self.compiler.manifest[builder].spec;
        if let Some(model) = spec.incremental()
            && !self.compiler.manifest[builder].is_deferred()
            && spec.keeps_rows()
            && let (Some(inferred), Some(listed)) = (&inferred, &listed)
            && !self.is_listed_elsewhere(&self.compiler.manifest[builder].relation)
        {
            return Some(after_schema_change(
                model.on_schema_change,
                inferred,
                listed,
                self.syntax(),
            ));
        }
        // `probed::apply` has already corrected the inference by the catalog.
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
