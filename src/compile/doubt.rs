//! Why a relation may have other columns than those that the project or the catalog shows.

use super::host::NodeHost;
use super::query::Query;
use crate::ir::Guarded;
use crate::ir::spec::Materialization;
use crate::manifest::{Node, NodeId};
use crate::resolve::Doubt;
use crate::sql::{Columns, Relation};

/// The doubt about a query that outputs a misspelt column. Its readers probably use the right
/// spelling, so their names are not reported as well.
pub(super) const FOLLOWS_A_FAULT: &str = "a column upstream has a wrong name";

impl NodeHost {
    /// The doubt about what [`Self::columns_of`] gives.
    pub fn doubt_of(&self, relation: &Relation, builder: Option<NodeId>) -> Option<Doubt> {
        if let Some(builder) = builder
            && let Some(finished) = self.compiler.finished(builder)
            && finished.columns.is_some()
        {
            return finished.doubt.clone();
        }
        if self.is_own(relation) {
            let label = self.node().label();
            return Some(
                format!("the stored `{label}` may have columns that its query lost").into(),
            );
        }
        Some(of_catalog(relation))
    }
}

pub(super) fn of_catalog(relation: &Relation) -> Doubt {
    let name = &relation.identifier;
    format!("the columns of `{name}` come from the catalog, which may be behind").into()
}

/// The doubt about a node's relation, given that about the columns that the node selects.
pub(super) fn of_built(node: &Node, selected: Option<Doubt>) -> Option<Doubt> {
    if selected.as_deref() == Some(FOLLOWS_A_FAULT) {
        return selected;
    }

    let spec = &node.spec;
    let why = match spec.materialization {
        _ if spec.keeps_rows() => "may still have columns that its query lost",
        _ if spec.skips_existing => "is not built again once it exists",
        Materialization::Seed(_) if spec.is_protected => "keeps its table when its file changes",
        Materialization::MaterializedView => "may be refreshed, and not built again",
        Materialization::External(_) => "is read back from a file",
        Materialization::Custom => "has a materialization of the project's own",
        _ => return selected,
    };
    Some(format!("`{}` {why}", node.label()).into())
}

/// The doubt about the columns of the first branch, which stand for those of the query.
pub(super) fn of_branches(node: &Node, branches: &[Guarded<&Query>]) -> Option<Doubt> {
    let first = branches.first()?.item;
    if let Some(doubt) = branches.iter().find_map(|it| it.item.doubt.clone()) {
        return Some(doubt);
    }

    let agrees = |other: &Guarded<&Query>| match (&first.columns, &other.item.columns) {
        (Some(one), Some(other)) => have_same_names(one, other),
        _ => false,
    };
    if branches[1..].iter().all(agrees) {
        return None;
    }
    Some(format!("the columns of `{}` depend on the run", node.label()).into())
}

pub(super) fn have_same_names(one: &Columns, other: &Columns) -> bool {
    one.names().eq(other.names())
}
