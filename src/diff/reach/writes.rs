//! The tables that a changed hook, or a statement that a macro runs, writes to.

use rustc_hash::FxHashSet;

use super::project::Project;
use crate::diff::snapshot::Snapshot;
use crate::lineage::{is_opaque, names_written};
use crate::manifest::{Kind, NodeId};
use crate::sql::edit::essence;
use crate::sql::scan::{Scanner, Token};

/// The nodes whose table is written by a statement that is new, edited or gone.
pub(super) fn rewritten(project: &Project) -> FxHashSet<NodeId> {
    let mut names = vec![];
    let mut nodes = FxHashSet::default();
    let mut add = |sql: &str, writer: Option<NodeId>| {
        let tokens: Vec<Token> = Scanner::new(sql, project.syntax).flatten().collect();
        names.extend(names_written(&tokens, project.syntax));

        // A routine or a DO block that mentions its own node's table is taken to write to it.
        if let Some(writer) = writer.filter(|_| is_opaque(&tokens)) {
            let own_name = project.manifest[writer].relation.identifier.to_lowercase();
            if sql.to_lowercase().contains(&own_name) {
                nodes.insert(writer);
            }
        }
    };

    for &id in &project.order {
        if let Some(new) = project.new_of(id) {
            for sql in differing(project, project.old(id), new) {
                add(&sql, Some(id));
            }
        }
    }
    for old in &project.removed {
        for sql in old.statements() {
            add(&sql, None);
        }
    }

    // A source may name the table too.
    let key = |name: &Vec<String>| project.relation_named(name).key(project.syntax);
    let keys: FxHashSet<_> = names.iter().map(key).collect();
    if !keys.is_empty() {
        for &id in &project.order {
            let node = &project.manifest[id];
            let has_table = node.builds().is_some() || node.kind() == Kind::Source;
            if has_table && keys.contains(&node.relation.key(project.syntax)) {
                nodes.insert(id);
            }
        }
    }
    nodes
}

/// The statements that only one of the two runs. All of the new ones, if the old are not recorded.
fn differing(project: &Project, old: Option<&Snapshot>, new: &Snapshot) -> Vec<String> {
    if old.is_some_and(|old| old.has_same_file(new) || new.only_regenerates(old)) {
        return vec![];
    }
    let was = old.map(Snapshot::statements).unwrap_or_default();
    let now = new.statements();

    let mut found = vec![];
    for (these, others) in [(&was, &now), (&now, &was)] {
        let others: FxHashSet<String> = others
            .iter()
            .map(|it| essence(it, project.syntax))
            .collect();
        found.extend(
            these
                .iter()
                .filter(|it| !others.contains(&essence(it, project.syntax)))
                .cloned(),
        );
    }
    found
}
