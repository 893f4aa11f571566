//! Following what differs down the project's lineage.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::difference::Difference;
use super::project::Project;
use super::writes;
use crate::compile::{Action, Compiled, Gap, Trace, TracedQuery};
use crate::diff::Snapshot;
use crate::ir::spec::LoadMethod;
use crate::lineage::{Lineage, Part, TableId, Vertex, has_lineage};
use crate::manifest::{Graph, Kind, NodeId};
use crate::resolve::{RowChange, Stored};

/// A longer path is shown by its start and its last steps.
const STEPS_SHOWN: usize = 4;

pub(super) struct Spread {
    pub graph: Lineage,
    /// The nodes whose table a changed hook writes to.
    pub rewritten: FxHashSet<NodeId>,
    /// Every vertex that may differ.
    reached: IndexMap<Vertex, Cause, FxBuildHasher>,
    /// The parts of each table that are among those.
    parts: FxHashMap<TableId, Vec<Part>>,
}

/// By positions among the reached vertices.
#[derive(Clone, Copy)]
struct Cause {
    previous: Option<usize>,
    start: usize,
}

impl Spread {
    /// `None` if nothing changed, or no table keeps its rows.
    pub fn of(project: &Project) -> Option<Self> {
        if !project.order.iter().any(|&id| project.keeps_rows(id)) {
            return None;
        }
        let rewritten = writes::rewritten(project);
        let is_changed = |id: NodeId| project.difference(id).is_some() || rewritten.contains(&id);
        let changed: Vec<NodeId> = project
            .order
            .iter()
            .copied()
            .filter(|&id| is_changed(id))
            .collect();
        if changed.is_empty() {
            return None;
        }

        let mut spread = Self {
            graph: lineage_below(project, &changed),
            rewritten,
            reached: IndexMap::default(),
            parts: FxHashMap::default(),
        };
        // Parents come first, so a path starts as far upstream as it can.
        for id in changed {
            for vertex in spread.starts(project, id) {
                spread.follow(vertex);
            }
        }
        Some(spread)
    }

    /// What differs in a node by its own doing.
    fn starts(&self, project: &Project, id: NodeId) -> Vec<Vertex> {
        let manifest = project.manifest;
        if manifest[id].kind() == Kind::Function {
            let through_inlined = |next: NodeId| {
                let is_inlined =
                    manifest[next].kind() == Kind::Function || manifest[next].is_ephemeral();
                if is_inlined { project.after(next) } else { &[] }
            };
            let callers = Graph::reach([id], usize::MAX, through_inlined);
            return callers
                .into_iter()
                .flat_map(|caller| self.whole(caller))
                .collect();
        }

        let difference = project.difference(id);
        let Some(difference) =
            difference.filter(|it| !it.is_total && !self.rewritten.contains(&id))
        else {
            return self.whole(id);
        };

        let mut names: Vec<&String> = difference.changed.iter().chain(&difference.added).collect();
        // With both lists of columns, each child was compared, and has shown what a lost name does.
        if project.old_columns(id).is_none() || project.new_columns(id).is_none() {
            names.extend(difference.lost());
            names.extend(difference.renamed.iter().map(|(_, new)| new));
        }

        let table = TableId::from(id);
        let mut parts: Vec<Part> = names
            .iter()
            .map(|name| self.graph.column(table, name))
            .collect();
        if difference.unlisted {
            parts.push(Part::Others);
        }
        if difference.rows || difference.has_other_key || batch_goes_wrong(project, id, difference)
        {
            parts.push(Part::Rows);
        }
        parts
            .into_iter()
            .map(|part| Vertex { table, part })
            .collect()
    }

    fn whole(&self, id: NodeId) -> Vec<Vertex> {
        let table = TableId::from(id);
        let parts = self.graph.columns(table).chain([Part::Rows]);
        parts.map(|part| Vertex { table, part }).collect()
    }

    /// The map is the queue too: a vertex is added to its end when it is first reached.
    fn follow(&mut self, vertex: Vertex) {
        let start = self.reached.len();
        self.add(
            vertex,
            Cause {
                previous: None,
                start,
            },
        );

        let mut position = start;
        while let Some((vertex, _)) = self.reached.get_index(position) {
            for edge in self.graph.downstream(vertex) {
                self.add(
                    edge.vertex,
                    Cause {
                        previous: Some(position),
                        start,
                    },
                );
            }
            position += 1;
        }
    }

    fn add(&mut self, vertex: Vertex, cause: Cause) {
        if !self.reached.contains_key(&vertex) {
            self.parts
                .entry(vertex.table)
                .or_default()
                .push(vertex.part.clone());
            self.reached.insert(vertex, cause);
        }
    }

    pub fn parts_of(&self, id: NodeId) -> &[Part] {
        self.parts.get(&id.into()).map_or(&[], Vec::as_slice)
    }

    /// A part of another table that may differ, and that decides which rows this one has.
    pub fn chooser_of_rows(&self, id: NodeId) -> Option<Vertex> {
        let table = TableId::from(id);
        let edges = self.graph.upstream(&Vertex {
            table,
            part: Part::Rows,
        });
        let mut choosers = edges.into_iter().map(|edge| edge.vertex);
        choosers.find(|it| {
            (it.table != table || it.part == Part::Unknown) && self.reached.contains_key(it)
        })
    }

    /// The way from a change to a vertex. `None` if it starts at the node `id` itself.
    pub fn path(&self, vertex: &Vertex, id: NodeId) -> Option<String> {
        let (position, _, cause) = self.reached.get_full(vertex)?;
        if self.reached.get_index(cause.start)?.0.table == id.into() {
            return None;
        }
        let label = |position| {
            self.reached
                .get_index(position)
                .map(|(it, _)| self.label(it))
        };

        let mut steps = vec![];
        let mut next = Some(position);
        while let Some(position) = next {
            if steps.len() == STEPS_SHOWN && position != cause.start {
                steps.push("...".to_owned());
                steps.extend(label(cause.start));
                break;
            }
            steps.extend(label(position));
            next = self.reached[position].previous;
        }
        steps.reverse();
        steps.dedup();
        Some(steps.join(" -> "))
    }

    pub fn label(&self, vertex: &Vertex) -> String {
        let table = self.graph.table_label(vertex.table);
        match &vertex.part {
            Part::Column(name) => format!("{table}.{name}"),
            Part::Others | Part::All => format!("{table}.*"),
            Part::Rows => format!("rows of {table}"),
            Part::Unknown => format!("{table} (lineage unknown)"),
        }
    }
}

/// Whether later runs may now leave out rows, or store some twice.
pub(super) fn batch_goes_wrong(project: &Project, id: NodeId, difference: &Difference) -> bool {
    let Some(model) = project.manifest[id].spec.incremental() else {
        return difference.batch != RowChange::Same;
    };
    // A predicate hides older stored rows from the key.
    let replaces_rows = matches!(model.load, LoadMethod::ReplaceWindow(_))
        || !model.key.is_empty() && model.predicates.is_empty();
    match difference.batch {
        RowChange::Same => false,
        RowChange::Wider => !replaces_rows,
        RowChange::Other => true,
    }
}

/// A graph that is exact between the changes and the tables that keep their rows. Every other
/// node's lineage is unknown, which costs no parse.
fn lineage_below(project: &Project, changed: &[NodeId]) -> Lineage {
    let manifest = project.manifest;
    let mut traced: FxHashSet<NodeId> =
        Graph::reach(changed.iter().copied(), usize::MAX, |id| project.after(id))
            .into_iter()
            .collect();
    // Where a change starts, a query tells only which columns it has, and what it reads of itself.
    let tells_more = |&&id: &&NodeId| project.keeps_rows(id) || project.new_columns(id).is_none();
    traced.extend(changed.iter().filter(tells_more));
    traced.retain(|&id| project.feeds_history(id));

    let runs_statements = |it: &Compiled| {
        !(it.actions.is_empty() && it.pre_hooks.is_empty() && it.post_hooks.is_empty())
    };
    let compiled: Vec<&Compiled> = project
        .versions
        .compiled
        .iter()
        .filter(|it| traced.contains(&it.id) || runs_statements(it))
        .collect();

    let nodes = project
        .order
        .par_iter()
        .filter(|&&id| has_lineage(&manifest[id]));
    let mut traces: FxHashMap<NodeId, Trace> = nodes
        .map(|&id| (id, trace(project, id, traced.contains(&id))))
        .collect();
    for node in &compiled {
        let fetches = node
            .actions
            .iter()
            .any(|it| matches!(it.item, Action::Fetch(_)));
        if fetches && let Some(trace) = traces.get_mut(&node.id) {
            trace.gap = Some(Gap::RunTimeValue);
        }
    }
    Lineage::new(manifest, &compiled, traces)
}

/// A snapshot's queries have their ephemeral models inlined, so they name only stored relations.
fn trace(project: &Project, id: NodeId, is_exact: bool) -> Trace {
    let node = &project.manifest[id];
    let mut trace = Trace {
        columns: project.new_columns(id),
        ..Trace::default()
    };
    if matches!(node.kind(), Kind::Seed | Kind::Source) {
        return trace;
    }
    let snapshot = project
        .new_of(id)
        .filter(|_| is_exact && !node.spec.skips_sql_check);
    let Some(queries) = snapshot.and_then(Snapshot::queries) else {
        trace.gap = Some(Gap::Unparsed);
        return trace;
    };

    let stored = |name: &[String]| Stored::from(project.columns_named(name));
    for query in queries {
        let traced = project.resolved(&query.sql, &stored, |it| {
            (it.lineage(), it.faults().count())
        });
        let Some((lineage, faults)) = traced else {
            trace.gap = Some(Gap::Unparsed);
            continue;
        };
        if faults > 0 {
            trace.gap = Some(Gap::WrongName);
        }
        let ctes = vec![None; lineage.inputs.len()];
        trace.queries.push(TracedQuery { lineage, ctes });
    }
    trace
}
