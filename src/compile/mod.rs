//! Walking the graph: each selected node is rendered and checked, after the nodes whose columns it may ask for.

mod host;
mod lookups;
mod node;
mod query;
mod statements;
mod unit_test;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;

pub use statements::Action;
pub use unit_test::{Fixture, UnitTest};

use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Diagnostics, locked};
use crate::ir::spec::Origin;
use crate::ir::{ForeignTable, Guarded, Probe, Rows, SnapshotExpressions, Statement, UserSql};

use crate::manifest::{Graph, Manifest, NodeId};
use crate::options::Options;
use crate::seed::Survey;
use crate::select::Selection;
use crate::sql::{Columns, Relation};

/// Told how many nodes are done, and of how many.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// A node with all its templates rendered.
#[derive(Debug)]
pub struct Compiled {
    pub id: NodeId,
    pub body: Body,
    /// What rendering the body left for the script to do first.
    pub actions: Vec<Guarded<Action>>,
    /// The columns of the relation that it builds.
    pub columns: Option<Columns>,
    /// `sql_header` is the last of these.
    pub pre_hooks: Vec<Hook>,
    pub post_hooks: Vec<Hook>,
    /// Its SQL holds something computed from the compile's clock.
    pub reads_clock: bool,
    /// The `invocation_id` that it was compiled with, if it could not wait for the run's. The run then has to take it.
    pub run_id: Option<String>,
    /// For `persist_docs`: the relation's description under `None`, and its columns'.
    pub descriptions: Vec<(Option<String>, String)>,
    /// Each foreign key's `to` as written, with its relation.
    pub foreign_tables: Vec<(String, ForeignTable)>,
}

#[derive(Debug)]
pub enum Body {
    /// A model or a data test.
    Query(Branches),
    Snapshot(Branches, SnapshotExpressions),
    Seed(Rows, Arc<Survey>),
    UnitTest(UnitTest),
    /// A project hook, which is among the pre-hooks.
    Nothing,
}

/// Every form that a query takes. The first is the first build's.
pub type Branches = Vec<Guarded<Branch>>;

/// One form of a query, with what its syntax tree showed.
#[derive(Debug, Clone)]
pub struct Branch {
    pub sql: UserSql,
    pub columns: Option<Columns>,
    /// It groups by the columns of the model's `unique_key`, and by nothing else.
    pub is_grouped_by_key: bool,
}

#[derive(Debug)]
pub struct Hook {
    /// What rendering it left for the script to do first.
    pub actions: Vec<Guarded<Action>>,
    pub branches: Vec<Guarded<Vec<Statement>>>,
    pub in_transaction: bool,
    pub origin: Origin,
}

/// What the compile looked up in the catalog, or would have.
#[derive(Debug, Default)]
pub struct Wanted {
    pub relations: Vec<Relation>,
    /// Every relation that the project builds, too.
    pub all_built: bool,
    pub queries: BTreeSet<Probe>,
}

struct Compiler {
    manifest: Arc<Manifest>,
    catalog: Arc<Catalog>,
    options: Options,
    /// What each finished node offers to those downstream.
    finished: Vec<OnceLock<Finished>>,
    surveys: Vec<OnceLock<Result<Arc<Survey>, Diagnostic>>>,
    selected: Vec<bool>,
    run_order: Vec<NodeId>,
    wanted: Mutex<Wanted>,
    diagnostics: Diagnostics,
}

#[derive(Debug, Default)]
struct Finished {
    columns: Option<Columns>,
    /// For an ephemeral model: its SQL, unless each reader has to render it for itself.
    inlined: Option<query::Inlined>,
    error: Option<Diagnostic>,
}

/// The selected nodes that have a script and compile, in the selection's order. Every failure goes to `diagnostics`.
pub fn compile(
    manifest: &Arc<Manifest>,
    selection: &Selection,
    catalog: &Arc<Catalog>,
    options: &Options,
    diagnostics: &Diagnostics,
    progress: Progress,
) -> (Vec<Compiled>, Wanted) {
    let selected = selection.by_node(manifest);
    let mut needed = Graph::reach(selection.nodes.iter().copied(), usize::MAX, |id| {
        manifest.graph.before(id)
    });
    needed.retain(|id| !selected[id.0]);
    needed.extend(&selection.nodes);
    // Nothing waits for a test, so all of them make one last wave.
    let wave = |id: &NodeId| {
        if manifest[*id].builds().is_some() || manifest[*id].is_ephemeral() {
            manifest.graph.depth(*id)
        } else {
            usize::MAX
        }
    };
    needed.sort_by_key(wave);

    let compiler = Arc::new(Compiler {
        manifest: manifest.clone(),
        catalog: catalog.clone(),
        options: options.clone(),
        finished: manifest.ids().map(|_| OnceLock::new()).collect(),
        surveys: manifest.ids().map(|_| OnceLock::new()).collect(),
        selected,
        run_order: selection.nodes.clone(),
        wanted: Mutex::default(),
        diagnostics: Diagnostics::default(),
    });
    let (mut compiled, done) = (
        manifest
            .ids()
            .map(|_| None)
            .collect::<Vec<Option<Box<Compiled>>>>(),
        std::sync::atomic::AtomicUsize::new(0),
    );
    for ids in needed.chunk_by(|a, b| wave(a) == wave(b)) {
        let one = |&id: &NodeId| {
            progress(
                done.fetch_add(1, std::sync::atomic::Ordering::Relaxed),
                needed.len(),
            );
            node::compile(&compiler, id).map(Box::new)
        };
        for node in ids.par_iter().filter_map(one).collect::<Vec<_>>() {
            let at = node.id.0;
            compiled[at] = Some(node);
        }
    }
    diagnostics.extend(compiler.diagnostics.take());
    let wanted = std::mem::take(&mut *locked(&compiler.wanted));
    (
        selection
            .nodes
            .iter()
            .filter_map(|id| compiled[id.0].take().map(|node| *node))
            .collect(),
        wanted,
    )
}
