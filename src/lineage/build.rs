//! Joining what each query reads into one graph.

use rustc_hash::{FxHashMap, FxHashSet};

use super::tables::{self, has_lineage};
use super::{Branch, Edge, Lineage, Part, Reader, Role, Table, TableId, Unknown, Vertex};
use crate::compile::{Body, Compiled, Gap, Trace, TracedQuery};
use crate::manifest::{Graph, Kind, Manifest, NodeId};
use crate::resolve::{self, ColumnLineage, Source};

pub(super) struct Builder<'a> {
    pub manifest: &'a Manifest,
    pub graph: Lineage,
    /// By the key of their relation.
    pub sources: FxHashMap<(String, String), Vec<NodeId>>,
    /// The tables that are no node, by the key of their relation.
    pub outside: FxHashMap<(String, String), TableId>,
    pub labels: FxHashSet<String>,
}

impl Lineage {
    /// `traces` has every node. `compiled` has those whose hooks and unparsed queries count.
    pub fn new(
        manifest: &Manifest,
        compiled: &[&Compiled],
        mut traces: FxHashMap<NodeId, Trace>,
    ) -> Self {
        let mut builder = Builder::new(manifest, &traces);
        for id in manifest.ids().filter(|&id| has_lineage(&manifest[id])) {
            builder.add_node(id, traces.remove(&id).unwrap_or_default());
        }

        for node in compiled {
            builder.add_mentions(node);
        }
        for node in compiled {
            builder.add_hooks(node);
        }

        let mut graph = builder.graph;
        graph.index_readers();
        graph
    }

    fn index_readers(&mut self) {
        for id in (0..self.tables.len()).map(TableId) {
            if let Some(unknown) = &mut self.tables[id.0].unknown {
                unknown.may_read.sort_by_key(|it| it.0);
                unknown.may_read.dedup();
            }
            for (read, reader) in self.reads_of(id) {
                let readers = &mut self.tables[read.table.0].readers;
                readers.entry(read.part).or_default().push(reader);
            }
        }
    }

    fn reads_of(&self, id: TableId) -> Vec<(Vertex, Reader)> {
        let table = self.table(id);
        let mut reads = vec![];
        let mut add = |sources: &[Edge], part: Part| {
            for source in sources {
                let reader = Reader::One(Edge::new(id, part.clone(), source.role));
                reads.push((source.vertex.clone(), reader));
            }
        };

        for branch in &table.branches {
            for (name, sources) in &branch.listed {
                add(sources, self.column(id, name));
            }
        }
        add(&table.rows, Part::Rows);
        let unknown = Vertex {
            table: id,
            part: Part::Unknown,
        };
        add(&self.upstream(&unknown), Part::Unknown);

        for (position, branch) in table.branches.iter().enumerate() {
            for source in &branch.unlisted {
                let reader = Reader::Unlisted(id, position, source.role);
                reads.push((source.vertex.clone(), reader));
            }
        }
        reads
    }
}

impl<'a> Builder<'a> {
    fn new(manifest: &'a Manifest, traces: &FxHashMap<NodeId, Trace>) -> Self {
        let syntax = manifest.dialect.syntax();
        let mut sources = FxHashMap::<_, Vec<NodeId>>::default();
        for id in manifest.ids() {
            let node = &manifest[id];
            if node.enabled && node.kind() == Kind::Source {
                sources
                    .entry(node.relation.key(syntax))
                    .or_default()
                    .push(id);
            }
        }

        let tables = tables::of_nodes(manifest, traces);
        Self {
            manifest,
            sources,
            outside: FxHashMap::default(),
            labels: tables.iter().map(|it| it.label.clone()).collect(),
            graph: Lineage { syntax, tables },
        }
    }

    pub fn table_mut(&mut self, id: NodeId) -> &mut Table {
        &mut self.graph.tables[id.0]
    }

    fn add_node(&mut self, id: NodeId, trace: Trace) {
        let node = &self.manifest[id];
        if node.kind() == Kind::Source {
            self.add_source(id);
            return;
        }

        let mut inputs = vec![];
        for query in trace.queries {
            inputs.extend(self.add_query(id, &query));
        }
        self.add_config(id);

        if let Some(reason) = self.reason_for_unknown(id, trace.gap) {
            self.mark_unknown(id, reason, inputs);
        }
    }

    /// A source whose table the project builds is that table under another name.
    fn add_source(&mut self, id: NodeId) {
        let Some(builder) = self.manifest.builder(&self.manifest[id].relation) else {
            return;
        };
        let table = self.table_mut(id);
        table.rows = vec![Edge::new(builder.into(), Part::Rows, Role::Rows)];
        table.branches = vec![Branch {
            unlisted: vec![Edge::new(builder.into(), Part::Others, Role::Value)],
            ..Branch::default()
        }];
    }

    fn reason_for_unknown(&self, id: NodeId, gap: Option<Gap>) -> Option<String> {
        let node = &self.manifest[id];
        let reason = match gap {
            Some(Gap::Failed) => "it does not compile",
            Some(Gap::Unchecked) => "it has check_sql: false",
            Some(Gap::Unparsed) => "its query cannot be parsed",
            Some(Gap::WrongName) => "a name in its query is missing or ambiguous",
            Some(Gap::RunTimeValue) => "its template reads the result of a query",
            None if node.is_blank => "it has no query",
            None => return node.parents.iter().find_map(|&it| self.hidden_read(it)),
        };
        Some(reason.to_owned())
    }

    /// Says so, if a parent is read in a way that the query does not show as a table.
    fn hidden_read(&self, parent: NodeId) -> Option<String> {
        let parent = &self.manifest[parent];
        if parent.spec.external_location.is_some() {
            return Some(format!("it reads {} from a file", parent.label()));
        }
        let reads_tables = parent.kind() == Kind::Function && !parent.parents.is_empty();
        reads_tables.then(|| format!("it calls {}, which reads other nodes", parent.label()))
    }

    /// Has all of a node depend on all of its parents, and of `more`.
    pub fn mark_unknown(&mut self, id: NodeId, reason: String, more: Vec<TableId>) {
        if self.table_mut(id).unknown.is_none() {
            let may_read = self.parents_with_lineage(id);
            self.table_mut(id).unknown = Some(Unknown { reason, may_read });
        }
        if let Some(unknown) = &mut self.table_mut(id).unknown {
            unknown.may_read.extend(more);
        }
    }

    /// In place of a function stand the nodes that it reads.
    fn parents_with_lineage(&self, id: NodeId) -> Vec<TableId> {
        let manifest = self.manifest;
        let parents = Graph::reach([id], usize::MAX, |next| {
            if next == id || manifest[next].kind() == Kind::Function {
                &manifest[next].parents[..]
            } else {
                &[]
            }
        });
        let tables = parents.into_iter().filter(|&it| has_lineage(&manifest[it]));
        tables.map(TableId::from).collect()
    }

    /// A query that was not parsed may name nodes without `ref`.
    fn add_mentions(&mut self, node: &Compiled) {
        let (Body::Query(branches) | Body::Snapshot(branches, _)) = &node.body else {
            return;
        };
        let Some(mut unknown) = self.table_mut(node.id).unknown.take() else {
            return;
        };
        for branch in branches {
            let tokens = branch.item.sql.tokens();
            unknown
                .may_read
                .extend(self.nodes_mentioned(&tokens, node.id));
        }
        self.table_mut(node.id).unknown = Some(unknown);
    }

    /// Adds a branch, and returns the tables that it reads.
    fn add_query(&mut self, id: NodeId, query: &TracedQuery) -> Vec<TableId> {
        let mut inputs = Inputs::default();
        for (name, cte) in query.lineage.inputs.iter().zip(&query.ctes) {
            let table = match cte {
                Some(cte) => cte.node.into(),
                None => self.table_named(name, id),
            };
            let window = cte
                .filter(|it| it.is_windowed)
                .map(|it| self.window_of(it.node));
            inputs.tables.push(table);
            inputs.windows.push(window.unwrap_or_default());
        }

        let mut branch = Branch::default();
        for column in query.lineage.columns.iter().chain(&query.lineage.unlisted) {
            let sources = inputs.sources_of(column, &self.graph);
            match &column.name {
                Some(name) => {
                    let name = self.graph.syntax.comparable(name).into();
                    branch.listed.entry(name).or_default().extend(sources);
                }
                None => branch.unlisted.extend(sources),
            }
        }

        let rows = inputs.edges(&query.lineage.rows, Role::Rows, &self.graph);
        let table = self.table_mut(id);
        table.branches.push(branch);
        table.rows.extend(rows);
        inputs.tables
    }
}

/// The stored relations of one query, by their positions in it.
#[derive(Default)]
struct Inputs {
    tables: Vec<TableId>,
    /// What cuts each to the window of a microbatch.
    windows: Vec<Vec<Edge>>,
}

impl Inputs {
    fn sources_of(&self, column: &ColumnLineage, graph: &Lineage) -> Vec<Edge> {
        let mut edges = self.edges(&column.values, Role::Value, graph);
        edges.extend(self.edges(&column.rows, Role::Rows, graph));
        edges
    }

    fn edges(&self, sources: &[Source], role: Role, graph: &Lineage) -> Vec<Edge> {
        let mut edges = Vec::with_capacity(sources.len());
        for source in sources {
            let table = self.tables[source.input];
            let part = match &source.part {
                resolve::Part::Column(name) | resolve::Part::Unlisted(name) => {
                    graph.column(table, name)
                }
                resolve::Part::Namesake => Part::Others,
                resolve::Part::Any => Part::All,
                resolve::Part::Rows => {
                    edges.extend_from_slice(&self.windows[source.input]);
                    Part::Rows
                }
            };
            edges.push(Edge::new(table, part, role));
        }
        edges
    }
}
