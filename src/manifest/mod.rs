//! Every node of the project, with its config, its relation and its parents.
//!
//! A manifest is built in three passes:
//!
//! 1. `declare` makes a node for each thing that the files declare, with its config from YAML.
//! 2. `discover` renders each node once, to learn the rest of its config and what it refers to.
//!    The finished config is parsed into a `Spec`, and the relation gets its name.
//! 3. `link` resolves the references, which gives the graph.

mod adapter_config;
mod declare;
mod deferral;
mod discover;
mod docs;
mod engine;
mod freshness;
mod gate;
mod generic_test;
mod governance;
mod graph;
mod index;
mod inline;
mod invocation;
mod link;
mod locate;
mod misspellings;
mod node;
mod operation;
mod provenance;
mod query_comment;
mod refresh;
mod refusals;
mod runtime;
#[cfg(test)]
mod sample;
mod semantic;
mod settings;
mod spec;
mod stated;
mod test_id;
mod unit_test;
mod values;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use deferral::{Counterpart, Deferral, Deferred, Environment};
pub use generic_test::GenericTest;
pub use graph::Graph;
pub use node::{Kind, Node, NodeId, Phase, Resource, Subject};
pub use operation::MacroCall;
pub use query_comment::CommentSetting;
pub use spec::read_hook;
pub use unit_test::{FixtureSpec, Overrides};

use crate::diagnostic::{Diagnostic, Diagnostics, Result, SourceFile};
use crate::dialect::Dialect;
use crate::ir::Linking;
use crate::jinja::{Engine, Fields, Value};
use crate::machine::ITEMS_PER_TASK;
use crate::options::Options;
use crate::project::{Flags, Profile, Project};
use discover::Discovery;
use docs::Docs;
use index::Index;
use values::{Surroundings, Values};

#[derive(Debug)]
pub struct Manifest {
    pub nodes: Vec<Node>,
    pub graph: Graph,
    pub engine: Engine,
    pub dialect: &'static dyn Dialect,
    pub profile: Profile,
    pub flags: Flags,
    /// The file selectors.yml, with its content.
    pub selectors: Option<(Arc<SourceFile>, Value)>,
    /// The root project's folder.
    pub dir: PathBuf,
    /// Empty unless the compile is staged.
    pub digest_of_files: String,
    /// The root project's `target-path`.
    pub target_path: Option<String>,
    pub query_comment: Option<CommentSetting>,
    /// The `on-run-end` hook that ends every run.
    pub last_hook: Option<NodeId>,
    /// The on-run hooks of the installed packages that `--exclude` names.
    pub excluded_hooks: Vec<NodeId>,
    /// That of the models, seeds and snapshots.
    pub linking: Linking,
    /// The environment that the nodes which are not selected are read from.
    pub deferral: Option<Deferral>,
    index: Index,
    /// The names that several nodes have, once they are asked for.
    shared_names: OnceLock<FxHashSet<String>>,
    /// The files of unit-test fixtures, by name.
    fixtures: FxHashMap<String, Arc<SourceFile>>,
    values: Values,
}

impl Manifest {
    /// The profile's file, where the engine's client has to be given one.
    pub fn database_file(&self) -> Option<String> {
        let (_, fields) = self.dialect.facts().client.opens_file?;
        let mut value = self.profile.target.clone();
        for field in fields {
            value = value.field(field)?;
        }

        let file = value.as_str()?;
        let is_file = !file.is_empty() && !file.starts_with([':', '-']);
        is_file.then(|| file.to_owned())
    }

    /// A node's own mistakes stay with the node, so that they stop only a selection that has it.
    pub fn build(project: Project, options: &Options, diagnostics: &Diagnostics) -> Result<Self> {
        let dialect = project.profile.dialect;
        let engine = engine::of_project(&project, options, diagnostics)?;
        let mut nodes = declare_nodes(&project, &engine, options, diagnostics)?;
        nodes.par_iter_mut().for_each(test_id::give_hash);

        let docs = Docs::of_project(&project, &engine, diagnostics);
        let surroundings = Arc::new(Surroundings::new(&project, docs));
        let discovery = Discovery::new(&project, &engine, &surroundings, options);
        let references: Vec<_> = nodes
            .par_iter_mut()
            .with_max_len(ITEMS_PER_TASK)
            .map(|node| discovery.discover(node))
            .collect();

        declare::warn_of_unused_config(
            project.root(),
            &engine,
            options.clock.now,
            &nodes,
            diagnostics,
        )?;
        misspellings::warn(&project, &nodes, diagnostics);
        if project.flags.refuses_spaces_in_names {
            refusals::refuse_spaces_in_names(&mut nodes);
        }

        test_id::make_distinct(&mut nodes);
        let index = Index::new(&mut nodes, &project);
        index.refuse_shared_failures(&mut nodes, options.store_failures);
        index::refuse_shared_files(&mut nodes, &project.profile);
        let (graph, own_inputs) = link::link(&mut nodes, &references, &index, diagnostics);

        let settings_render = engine::for_settings(&engine, "");
        let target_path = project.root().setting("target-path", &settings_render)?;
        let restricted = governance::restricted_packages(&project, &engine)?;

        let is_excluded = |node: &Node| {
            is_hook_of_package(node, &engine) && options.criteria.excludes_package(&node.package)
        };
        let excluded_hooks = (0..nodes.len())
            .filter(|&at| is_excluded(&nodes[at]))
            .map(NodeId)
            .collect();
        // A snapshot of a script must be the same whatever else is selected.
        let last_hook = nodes.iter().rposition(|node| {
            node.is_hook(Phase::RunEnd) && (options.for_review || !is_excluded(node))
        });

        let digest_of_files = if options.staged {
            project.digest_of_files()?
        } else {
            String::new()
        };

        let mut manifest = Self {
            digest_of_files,
            fixtures: unit_test::fixture_files(&project),
            dir: project.root().dir.clone(),
            query_comment: query_comment::of_project(project.root())?,
            nodes,
            graph,
            engine,
            dialect,
            profile: project.profile,
            flags: project.flags,
            selectors: project.selectors,
            target_path: target_path.map(|path| path.to_string()),
            last_hook: last_hook.map(NodeId),
            excluded_hooks,
            linking: Linking::Standalone,
            deferral: None,
            index,
            shared_names: OnceLock::new(),
            values: Values::new(surroundings),
        };

        governance::enforce(&mut manifest, &restricted, options.clock.now, diagnostics);

        // Whether a node keeps its rows is final only once the project's macro has had its say.
        refresh::ask_project(&mut manifest, options);
        if options.inputs.cutting_flag().is_some() {
            refresh::keep_columns(&mut manifest);
        }
        for input in own_inputs {
            input.check(&mut manifest.nodes);
        }
        manifest.linking = runtime::linking(&manifest, options)?;
        Ok(manifest)
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId)
    }

    /// A node's parents, and those of the ephemeral ones among them.
    pub fn inputs(&self, reader: NodeId) -> Vec<NodeId> {
        let through_ephemeral = |id: NodeId| {
            if id == reader || self[id].is_ephemeral() {
                &self[id].parents[..]
            } else {
                &[]
            }
        };
        Graph::reach([reader], usize::MAX, through_ephemeral)
    }

    /// The nodes whose relations a node reads, by itself or through ephemeral models.
    pub fn stored_inputs(&self, reader: NodeId) -> Vec<NodeId> {
        let mut read = self.inputs(reader);
        read.retain(|&id| id != reader && !self[id].is_ephemeral());
        read
    }

    /// Whether another node has this one's name.
    pub fn has_namesake(&self, node: &Node) -> bool {
        let shared = self.shared_names.get_or_init(|| {
            let mut seen = FxHashSet::default();
            let mut shared = FxHashSet::default();
            for node in &self.nodes {
                if node.enabled && node.kind() != Kind::Source && !seen.insert(&node.name) {
                    shared.insert(node.name.clone());
                }
            }
            shared
        });
        shared.contains(&node.name)
    }

    /// The error as it is reported when it keeps a node from having a script.
    pub fn stopping(&self, node: &Node, error: Diagnostic) -> Diagnostic {
        let error = error.at(node.place.clone()).stops(node.label());
        if !is_hook_of_package(node, &self.engine) {
            return error;
        }

        let package = &node.package;
        let note = format!(
            "a hook of the package `{package}` cannot be compiled; \
             `--exclude package:{package}` leaves out its hooks and its nodes"
        );
        error.note(note, None)
    }
}

/// The project's own nodes, and the one that `run-operation` or `show --inline` adds.
fn declare_nodes(
    project: &Project,
    engine: &Engine,
    options: &Options,
    diagnostics: &Diagnostics,
) -> Result<Vec<Node>> {
    let mut nodes = declare::all(project, engine, options.clock.now, diagnostics)?;

    if let Some(asked) = &options.operation {
        let library = &engine.globals().library;
        nodes.push(operation::declare(&asked.name, project, library)?);
    }
    if let Some(template) = options.show.as_ref().and_then(|it| it.inline.as_ref()) {
        nodes.push(inline::declare(template, project));
    }
    Ok(nodes)
}

/// Whether it is an on-run hook of an installed package.
fn is_hook_of_package(node: &Node, engine: &Engine) -> bool {
    matches!(node.resource, Resource::Hook(..)) && *node.package != *engine.globals().library.root()
}

impl std::ops::Index<NodeId> for Manifest {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}
