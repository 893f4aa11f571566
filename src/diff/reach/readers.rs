//! What still reads a column that is gone.

use rustc_hash::FxHashSet;

use super::project::Project;
use crate::diff::report::names;
use crate::diff::snapshot::Snapshot;
use crate::manifest::{Kind, Node, NodeId};
use crate::resolve::{Lineage, Part, Problem, Resolved, Stored};
use crate::sql::scan::Scanner;

/// What a query does with a column of its input. Each outweighs those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Ignores,
    /// It selects `*`, so its own readers may name the column.
    PassesOn,
    Names,
}

/// Whether columns may have come or gone unseen, where a stored table or a reader would mind.
pub(super) fn risks_unknown_columns(project: &Project, id: NodeId) -> bool {
    let (Some(difference), Some(old)) = (project.difference(id), project.old(id)) else {
        return false;
    };
    let are_known = project.old_columns(id).is_some() && project.new_columns(id).is_some();
    if are_known || old.header.relation.is_none() {
        return false;
    }
    if project.keeps_rows(id) {
        return difference.unlisted || difference.changes_names();
    }
    difference.unlisted && !project.after(id).is_empty()
}

/// Columns that are lost at one node, and still read.
pub(super) struct Loss {
    pub node: NodeId,
    pub columns: Vec<String>,
    pub message: String,
}

pub(super) fn of_lost_columns(project: &Project, selected: &[bool]) -> Vec<Loss> {
    let mut search = Search {
        project,
        passed: FxHashSet::default(),
        named: FxHashSet::default(),
    };
    let mut losses = vec![];

    for &id in project.order.iter().filter(|id| selected[id.0]) {
        let mut findings = vec![];
        let mut columns = vec![];
        for column in project.difference(id).iter().flat_map(|it| it.lost()) {
            if let Some(finding) = search.readers(id, column) {
                findings.push(finding);
                columns.push(column.clone());
            }
        }
        if let Some((lost, finding)) = search.lost_by_ephemeral(id) {
            findings.push(finding);
            columns.extend(lost);
        }
        if !findings.is_empty() {
            let message = findings.join("; ") + ".";
            losses.push(Loss {
                node: id,
                columns,
                message,
            });
        }
    }
    losses
}

struct Search<'a> {
    project: &'a Project<'a>,
    /// The columns that were followed already. One that a star passes on is thus reported only at the
    /// node that first loses it.
    passed: FxHashSet<(NodeId, &'a str)>,
    /// The readers that are told already, each with the comparable name of the column.
    named: FxHashSet<(NodeId, String)>,
}

impl<'a> Search<'a> {
    fn readers(&mut self, from: NodeId, column: &'a str) -> Option<String> {
        let project = self.project;
        let mut readers = vec![];
        let mut exposures = vec![];

        // Each node to look below, with the node whose relation the queries there name.
        let mut pending = vec![(from, from)];
        let mut inlined = FxHashSet::default();
        while let Some((parent, table)) = pending.pop() {
            if parent == table && !self.passed.insert((table, column)) {
                continue;
            }
            for &child in project.after(parent) {
                let node = &project.manifest[child];
                if !inlined.insert((child, table)) {
                    continue;
                }
                if matches!(node.kind(), Kind::Exposure | Kind::SemanticModel) {
                    exposures.push(format!(
                        "the {} {}",
                        node.kind().name().replace('_', " "),
                        node.label()
                    ));
                } else if node.is_ephemeral() || node.kind() == Kind::Source {
                    pending.push((child, table));
                } else if node.has_script() {
                    match self.use_by(child, table, column) {
                        Use::Ignores => {}
                        Use::PassesOn => pending.push((child, child)),
                        Use::Names => {
                            self.named
                                .insert((child, project.syntax.comparable(column).into()));
                            readers.push(node.label());
                        }
                    }
                }
            }
        }

        let mut uses = vec![];
        for (verb, mut labels) in [("is still read by", readers), ("may be used by", exposures)] {
            labels.sort();
            labels.dedup();
            if !labels.is_empty() {
                uses.push(format!("{verb} {}", names(&labels)));
            }
        }
        (!uses.is_empty()).then(|| format!("`{column}` {}", uses.join(", and ")))
    }

    /// A node that does not compile is judged by its old queries, or else by its template.
    fn use_by(&self, reader: NodeId, table: NodeId, column: &str) -> Use {
        let project = self.project;
        let snapshot = project.new_of(reader).or(project.old(reader));
        let queries = snapshot.and_then(Snapshot::queries).unwrap_or_default();
        if queries.is_empty() {
            let template = project.manifest[reader].template();
            return template.map_or(Use::Ignores, |it| self.use_in_text(it.source(), column));
        }

        let uses = queries.iter().map(|query| {
            let resolved = self.use_in_query(&query.sql, table, column);
            resolved.unwrap_or_else(|| self.use_in_text(&query.sql, column))
        });
        uses.max().unwrap_or(Use::Ignores)
    }

    fn use_in_query(&self, sql: &str, table: NodeId, column: &str) -> Option<Use> {
        let project = self.project;
        let is_column = |name: &str| project.syntax.same_name(name, column);
        let is_named = |part: &Part| matches!(part, Part::Unlisted(name) if is_column(name));

        let as_it_is = |name: &[String]| Stored::from(project.columns_named(name));
        let (is_missing, is_unbound) = project.resolved(sql, &as_it_is, |query| {
            let is_missing = missing_columns(query).iter().any(|name| is_column(name));
            (is_missing, reads(&query.lineage(), |_| true, is_named))
        })?;
        if is_missing {
            return Some(Use::Names);
        }

        // Beside a table of unknown columns no name is missing. With this one unknown too, lineage
        // shows whether the name may be meant for it, and whether a star passes it on.
        let is_table = |name: &[String]| project.builder(name) == Some(table);
        let as_unknown = |name: &[String]| {
            if is_table(name) {
                Stored::default()
            } else {
                as_it_is(name)
            }
        };
        #[expect(
            clippy::redundant_closure_for_method_calls,
            reason = "the method fits one lifetime only"
        )]
        let lineage = project.resolved(sql, &as_unknown, |query| query.lineage())?;
        if is_unbound && reads(&lineage, is_table, is_named) {
            return Some(Use::Names);
        }

        let is_listed = lineage
            .columns
            .iter()
            .any(|it| it.name.as_deref().is_some_and(is_column));
        let mut others = lineage.unlisted.iter().flat_map(|it| &it.values);
        let passes_on = !is_listed && others.any(|it| is_table(&lineage.inputs[it.input]));
        Some(if passes_on {
            Use::PassesOn
        } else {
            Use::Ignores
        })
    }

    /// SQL with no syntax tree may do anything with a name that it has.
    fn use_in_text(&self, sql: &str, column: &str) -> Use {
        let syntax = self.project.syntax;
        let mut found = Use::Ignores;
        for token in Scanner::new(sql, syntax).flatten() {
            if token
                .name(syntax)
                .is_some_and(|it| syntax.same_name(&it, column))
            {
                return Use::Names;
            }
            if token.text == "*" {
                found = Use::PassesOn;
            }
        }
        found
    }

    /// An ephemeral model has no snapshot, so what it loses shows as a name that its reader had,
    /// and now misses.
    fn lost_by_ephemeral(&self, id: NodeId) -> Option<(Vec<String>, String)> {
        let project = self.project;
        let parents = project.manifest[id]
            .parents
            .iter()
            .map(|&it| &project.manifest[it]);
        let ephemerals: Vec<String> = parents
            .filter(|it| it.is_ephemeral())
            .map(Node::label)
            .collect();
        let old = project.old(id)?;
        let new = project.new_of(id)?;
        if ephemerals.is_empty() || old.header.digests == new.header.digests {
            return None;
        }

        let missing_in = |snapshot: &Snapshot| {
            let stored = |name: &[String]| Stored::from(project.columns_named(name));
            let queries = snapshot.queries().unwrap_or_default();
            let missing = queries
                .iter()
                .filter_map(|it| project.resolved(&it.sql, &stored, missing_columns));
            missing.flatten().collect::<Vec<String>>()
        };
        let mut lost = missing_in(new);
        lost.retain(|name| {
            !self
                .named
                .contains(&(id, project.syntax.comparable(name).into()))
        });
        lost.retain(|name| old.body.to_lowercase().contains(&name.to_lowercase()));
        if !lost.is_empty() {
            let missed_before = missing_in(old);
            lost.retain(|name| !missed_before.contains(name));
        }
        lost.sort();
        lost.dedup();

        let quoted: Vec<String> = lost.iter().map(|name| format!("`{name}`")).collect();
        let owner = ephemerals.join(" or ");
        let quoted = names(&quoted);
        let finding =
            format!("It still reads {quoted}, which the ephemeral model {owner} has lost");
        (!lost.is_empty()).then_some((lost, finding))
    }
}

fn missing_columns(query: &Resolved) -> Vec<String> {
    let missing = query
        .faults()
        .filter(|it| it.problem == Problem::MissingColumn);
    missing.map(|it| it.name.clone()).collect()
}

/// Whether any column of a query, or the choice of its rows, reads such a part of such an input.
fn reads(
    lineage: &Lineage,
    is_input: impl Fn(&[String]) -> bool,
    is_part: impl Fn(&Part) -> bool,
) -> bool {
    let columns = lineage.columns.iter().chain(&lineage.unlisted);
    let mut sources = columns
        .flat_map(|it| it.values.iter().chain(&it.rows))
        .chain(&lineage.rows);
    sources.any(|it| is_part(&it.part) && is_input(&lineage.inputs[it.input]))
}
