//! Walking the graph: each selected node is rendered and checked, after the nodes whose columns it
//! may ask for.

mod alterations;
mod bare;
mod batch;
mod body;
mod columns;
mod compiled;
mod config_names;
mod ctes;
mod cut;
mod deferral;
mod doubt;
mod explore;
mod external;
mod function;
mod generic_test;
mod grain;
mod graph_cache;
mod hooks;
mod host;
mod lookups;
mod messages;
mod name_messages;
mod node;
mod operation;
mod probed;
mod query;
mod query_comment;
mod results;
mod run_context;
mod scratch;
mod seed;
mod shown;
mod snapshot;
mod staged;
mod statements;
mod trace;
mod type_lookups;
mod unit_test;
mod wrong_names;

use std::collections::BTreeSet;
use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use bare::BareQuery;
pub use compiled::{Body, Branch, Branches, Compiled, Hook, run_by_macros};
pub use probed::places;
pub use staged::{Question, Stage};
pub use statements::Action;
pub use trace::{Gap, Trace, TracedQuery};
pub use unit_test::{Fixture, UnitTest};
pub use wrong_names::WrongName;

use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Diagnostics, locked};
use crate::ir::{Probe, UserSql};
use crate::jinja::Value;
use crate::machine::ITEMS_PER_TASK;
use crate::manifest::{Graph, Manifest, NodeId};
use crate::options::Options;
use crate::resolve::Doubt;
use crate::seed::Survey;
use crate::select::Selection;
use crate::sql::{Columns, Relation};

/// Told how many nodes are done, and of how many.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// What the compile looked up in the catalog, or would have.
#[derive(Debug, Default)]
pub struct Wanted {
    pub relations: Vec<Relation>,
    /// Every relation that the project builds, too.
    pub all_built: bool,
    pub queries: BTreeSet<Probe>,
    /// The versions of the nodes that build any of the relations.
    pub versions: BTreeSet<u64>,
}

impl Wanted {
    fn is_empty(&self) -> bool {
        self.relations.is_empty() && !self.all_built && self.queries.is_empty()
    }
}

/// What a compile gives.
pub struct Rendered {
    /// The selected nodes that have a script and compile, in the selection's order.
    pub nodes: Vec<Compiled>,
    /// Empty unless the options ask for the queries' files, or for one query to show.
    pub queries: Vec<BareQuery>,
    pub wanted: Wanted,
    /// Empty unless the options ask for lineage.
    pub traces: FxHashMap<NodeId, Trace>,
    /// Only a review has them: the names that would stop any other compile.
    pub wrong_names: Vec<WrongName>,
}

/// What the threads of one compile share.
struct Compiler {
    manifest: Arc<Manifest>,
    catalog: Arc<Catalog>,
    options: Options,
    stage: OnceLock<Arc<Stage>>,
    /// By node. It is set when the node is done.
    finished: Vec<OnceLock<Finished>>,
    /// By node.
    selected: Vec<bool>,
    run_order: Vec<NodeId>,
    /// The compile of the deferred nodes under the target that they are read from.
    counterparts: OnceLock<Arc<Compiler>>,
    /// `graph`, once a hook has added to it.
    extended_graph: Mutex<Option<Value>>,
    queries: Mutex<Vec<BareQuery>>,
    wanted: Mutex<Wanted>,
    traces: Mutex<FxHashMap<NodeId, Trace>>,
    /// Each with the node whose script would meet it.
    wrong_names: Mutex<Vec<(NodeId, WrongName)>>,
    diagnostics: Diagnostics,
}

/// What a node offers to those downstream.
#[derive(Debug, Default)]
struct Finished {
    columns: Option<Columns>,
    /// Why its relation may have other columns than these.
    doubt: Option<Doubt>,
    /// For a seed: what its cells are, which the types of some engines do not say.
    survey: Option<Arc<Survey>>,
    /// The query of its first build.
    sql: Option<UserSql>,
    /// See [`probed::version`].
    version: u64,
    /// The statements that its body's macros run.
    runs: Vec<String>,
    /// In a staged compile: a statement of its own, or one upstream, may have changed its columns.
    may_be_altered: bool,
    /// For an ephemeral model: its SQL, unless each reader has to render it for itself.
    inlined: Option<Box<query::Query>>,
    error: Option<Diagnostic>,
}

impl Compiler {
    fn new(
        manifest: &Arc<Manifest>,
        selected: Vec<bool>,
        run_order: Vec<NodeId>,
        catalog: &Arc<Catalog>,
        options: &Options,
    ) -> Arc<Self> {
        Arc::new(Self {
            manifest: manifest.clone(),
            catalog: catalog.clone(),
            options: options.clone(),
            stage: OnceLock::new(),
            finished: manifest.ids().map(|_| OnceLock::new()).collect(),
            selected,
            run_order,
            counterparts: OnceLock::new(),
            extended_graph: Mutex::default(),
            queries: Mutex::default(),
            wanted: Mutex::default(),
            traces: Mutex::default(),
            wrong_names: Mutex::default(),
            diagnostics: Diagnostics::default(),
        })
    }

    fn finished(&self, id: NodeId) -> Option<&Finished> {
        self.finished[id.0].get()
    }

    /// Has the next probe describe a relation.
    fn want(&self, relation: &Relation) {
        locked(&self.wanted).relations.push(relation.clone());
    }
}

/// Every failure goes to `diagnostics`.
pub fn compile(
    manifest: &Arc<Manifest>,
    selection: &Selection,
    catalog: &Arc<Catalog>,
    options: &Options,
    diagnostics: &Diagnostics,
    progress: Progress,
) -> Rendered {
    let selected = selection.by_node(manifest);
    let compiler = Compiler::new(
        manifest,
        selected,
        selection.nodes.clone(),
        catalog,
        options,
    );
    compile_all(&compiler, selection, diagnostics, progress)
}

/// As [`compile`], but a node that lacks an answer leaves its question with the stage, and no error.
pub fn compile_stage(
    manifest: &Arc<Manifest>,
    selection: &Selection,
    stage: &Arc<Stage>,
    options: &Options,
    diagnostics: &Diagnostics,
    progress: Progress,
) -> Vec<Compiled> {
    let selected = selection.by_node(manifest);
    let order = selection.nodes.clone();
    let compiler = Compiler::new(manifest, selected, order, &Arc::default(), options);
    compiler.stage.get_or_init(|| stage.clone());
    compile_all(&compiler, selection, diagnostics, progress).nodes
}

fn compile_all(
    compiler: &Arc<Compiler>,
    selection: &Selection,
    diagnostics: &Diagnostics,
    progress: Progress,
) -> Rendered {
    let mut asked = selection.nodes.clone();
    if compiler.options.writes_queries {
        asked.extend(selection.analyses());
    }
    let mut by_node = compile_in_waves(compiler, &asked, progress);
    let wrong_names = wrong_names::settle(compiler, &mut by_node);

    let mut nodes = Vec::with_capacity(by_node.iter().flatten().count());
    for id in &selection.nodes {
        if let Some(node) = by_node[id.0].take() {
            nodes.push(*node);
        }
    }

    hooks::pass_on_timeouts(&compiler.manifest, &mut nodes);

    diagnostics.extend(compiler.diagnostics.take());
    let mut wanted = mem::take(&mut *locked(&compiler.wanted));
    wanted.versions = probed::versions_of(&wanted, compiler);
    let traces = mem::take(&mut *locked(&compiler.traces));
    let mut queries = mem::take(&mut *locked(&compiler.queries));
    queries.sort_unstable_by_key(|query| (query.is_incremental, query.id));
    Rendered {
        nodes,
        queries,
        wanted,
        traces,
        wrong_names,
    }
}

/// Compiles the nodes and all their ancestors. The results are boxed because the list has
/// a place for every node of the project.
fn compile_in_waves(
    compiler: &Arc<Compiler>,
    nodes: &[NodeId],
    progress: Progress,
) -> Vec<Option<Box<Compiled>>> {
    let manifest = &compiler.manifest;
    let asked: FxHashSet<NodeId> = nodes.iter().copied().collect();
    let mut needed = Graph::reach(nodes.iter().copied(), usize::MAX, |id| {
        manifest.graph.before(id)
    });
    needed.retain(|id| !asked.contains(id));
    needed.extend(nodes);
    if let Some(counterparts) = deferral::render_counterparts(compiler, &needed) {
        compiler.counterparts.get_or_init(|| counterparts);
    }

    let mut by_node: Vec<_> = manifest.ids().map(|_| None).collect();
    for id in needed.extract_if(.., |id| graph_cache::comes_first(&manifest[*id])) {
        by_node[id.0] = node::compile(compiler, id).map(Box::new);
    }
    if compiler.options.show.is_some() {
        // Those hooks will not run, so neither their faults nor their messages count.
        compiler.diagnostics.take();
    }
    needed.sort_by_key(|&id| wave_of(manifest, id));

    let done = AtomicUsize::new(0);
    let compile_one = |&id: &NodeId| {
        progress(done.fetch_add(1, Ordering::Relaxed), needed.len());
        node::compile(compiler, id).map(Box::new)
    };

    for wave in needed.chunk_by(|&a, &b| wave_of(manifest, a) == wave_of(manifest, b)) {
        let nodes: Vec<_> = wave
            .par_iter()
            .with_max_len(ITEMS_PER_TASK)
            .filter_map(compile_one)
            .collect();
        for node in nodes {
            let index = node.id.0;
            by_node[index] = Some(node);
        }
    }
    by_node
}

/// The nodes of one wave do not depend on each other, so they are compiled in parallel.
fn wave_of(manifest: &Manifest, id: NodeId) -> usize {
    let node = &manifest[id];
    if node.builds().is_some() || node.is_ephemeral() {
        manifest.graph.depth(id)
    } else {
        // Nothing waits for a test, so all of them make one last wave.
        usize::MAX
    }
}
