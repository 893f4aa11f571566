//! Queries that name a node's table with no `ref`, which the project's graph does not show.

use rayon::prelude::*;

use super::project::Project;
use crate::diff::snapshot::Snapshot;
use crate::manifest::NodeId;
use crate::sql::Syntax;
use crate::sql::scan::{Kind, Scanner, Token, name_at};

/// Each such table's node, with the model that may read it.
pub(super) fn without_ref(project: &Project) -> Vec<(NodeId, NodeId)> {
    let readers = project
        .order
        .par_iter()
        .filter(|&&id| project.manifest[id].builds().is_some());
    readers
        .flat_map_iter(|&id| {
            named_by(project, id)
                .into_iter()
                .map(move |table| (table, id))
        })
        .collect()
}

/// The names that may be those of the relations which its queries read.
pub(in crate::diff) fn relations_named(snapshot: &Snapshot, syntax: &Syntax) -> Vec<Vec<String>> {
    let mut names = vec![];
    for query in snapshot.queries().unwrap_or_default() {
        let tokens: Vec<Token> = Scanner::new(&query.sql, syntax).flatten().collect();
        for (at, token) in tokens.iter().enumerate() {
            // A bare name after a comma is nearly always a column.
            let is_dotted = tokens.get(at + 2).is_some_and(|it| it.kind == Kind::Dot);
            if token.is_any("from join") || token.kind == Kind::Comma && is_dotted {
                names.push(name_at(&tokens, at + 1, syntax));
            }
        }
    }
    names
}

fn named_by(project: &Project, reader: NodeId) -> Vec<NodeId> {
    let Some(snapshot) = project.new_of(reader) else {
        return vec![];
    };
    let names = relations_named(snapshot, project.syntax);
    let mut tables: Vec<NodeId> = names.iter().filter_map(|it| project.builder(it)).collect();

    tables.sort();
    tables.dedup();
    let parents = project.manifest.graph.before(reader);
    tables.retain(|table| *table != reader && !parents.contains(table));
    tables
}
