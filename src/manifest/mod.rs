//! Every node of the project, with its config, its relation and its parents.

mod declare;
mod discover;
mod graph;
mod link;
mod node;
mod properties;
mod refresh;
mod refusals;
mod settings;
mod spec;
mod test_nodes;
mod unit_test;
mod values;

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use graph::Graph;
pub use node::{ConfigFaults, GenericTest, Kind, Node, NodeId, Phase, Resource, Subject};
use settings::Settings;
pub use spec::read_hook;
pub use unit_test::{FixtureSpec, GivenInput, Overrides};

use crate::diagnostic::{Diagnostic, Diagnostics, Result, SourceFile};
use crate::dialect::Dialect;
use crate::jinja::{
    Engine, Fields, Globals, Library, Mode, NoProject, Template, Value, Vars, blocks, record,
};
use crate::options::Options;
use crate::project::{Profile, Project, Role};
use crate::sql::Quoting;

#[derive(Debug)]
pub struct Manifest {
    pub nodes: Vec<Node>,
    pub graph: Graph,
    pub engine: Engine,
    pub dialect: &'static dyn Dialect,
    pub profile: Profile,
    pub selectors: Option<(Arc<SourceFile>, Value)>,
    /// The root project's `target-path`.
    pub target_path: Option<String>,
    /// The `on-run-end` hook that ends every run.
    pub last_hook: Option<NodeId>,
    index: link::Index,
    /// Docs blocks by name, each with its package.
    docs: FxHashMap<String, Vec<(String, Template)>>,
    /// Unit-test fixtures by name.
    fixtures: FxHashMap<String, Arc<SourceFile>>,
    graph_value: OnceLock<Value>,
}

impl Manifest {
    /// A node's own mistakes stay with the node, so that they stop only a selection that has it.
    pub fn build(project: Project, options: &Options, diagnostics: &Diagnostics) -> Result<Self> {
        let engine = engine(&project, options, diagnostics)?;
        let mut nodes = declare::all(&project, &engine, diagnostics)?;
        let names = discover::Names::new(&project, &engine, options);
        let mut wishes: Vec<_> = nodes
            .par_iter_mut()
            .map(|node| discover::discover(node, &names))
            .collect();
        let index = link::Index::new(
            &mut nodes,
            project.profile.dialect.syntax(),
            &project.root().name,
        );
        let (graph, own_inputs) = link::link(
            &mut nodes,
            &mut wishes,
            &index,
            project.profile.dialect.syntax(),
            diagnostics,
        );

        let (mut docs, mut fixtures) =
            (FxHashMap::<String, Vec<_>>::default(), FxHashMap::default());
        for (package, file) in project
            .packages
            .iter()
            .flat_map(|package| package.files.iter().map(move |file| (package, file)))
        {
            if file.role == Role::Fixture {
                fixtures
                    .entry(file.stem().to_owned())
                    .or_insert_with(|| file.source.clone());
            }
            let found = if file.role == Role::Docs {
                diagnostics.keep(blocks::find(&file.source))
            } else {
                None
            };
            for block in found
                .into_iter()
                .flatten()
                .filter(|block| block.keyword == "docs")
            {
                docs.entry(block.name.to_owned()).or_default().push((
                    package.name.clone(),
                    Template::of_range(&file.source, block.body),
                ));
            }
        }
        let target_path = project
            .root()
            .setting(
                "target-path",
                &engine.with(Arc::new(NoProject), "", Mode::Setting),
            )?
            .map(|path| path.to_string());
        let Project {
            profile, selectors, ..
        } = project;
        let last_hook = nodes
            .iter()
            .rposition(|node| matches!(node.resource, Resource::Hook(Phase::RunEnd, _)));
        let mut manifest = Self {
            nodes,
            graph,
            engine,
            dialect: profile.dialect,
            profile,
            selectors,
            target_path,
            last_hook: last_hook.map(NodeId),
            index,
            docs,
            fixtures,
            graph_value: OnceLock::new(),
        };

        refresh::ask_project(&mut manifest, options);
        for input in own_inputs {
            input.check(&mut manifest.nodes);
        }
        Ok(manifest)
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId)
    }

    /// The text of a docs block, as seen from a node of `from`.
    pub fn doc(&self, package: Option<&str>, name: &str, from: &str) -> Result<String> {
        let candidates = self.docs.get(name).map_or(&[][..], Vec::as_slice);
        let found = self.index.nearest(
            candidates
                .iter()
                .map(|(package, template)| (package.as_str(), template)),
            package,
            from,
        );
        let template = found.ok_or_else(|| {
            Diagnostic::error(format!("there is no docs block named `{name}`"))
                .suggest(name, self.docs.keys())
        })?;
        Ok(self
            .engine
            .with(Arc::new(NoProject), from, Mode::Setting)
            .text(template)?
            .trim()
            .to_owned())
    }
}

impl std::ops::Index<NodeId> for Manifest {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

fn engine(project: &Project, options: &Options, diagnostics: &Diagnostics) -> Result<Engine> {
    let (root, dialect, target) = (
        project.root(),
        project.profile.dialect,
        project.profile.target.clone(),
    );
    let vars = Vars {
        command_line: project.command_line_vars.clone(),
        root: root.settings.field("vars").unwrap_or_default(),
        packages: project.packages[1..]
            .iter()
            .filter_map(|package| Some((package.name.clone(), package.settings.field("vars")?)))
            .collect(),
    };
    let early = Engine::new(Globals {
        vars: vars.clone(),
        target: target.clone(),
        ..Globals::default()
    });
    let render = early.with(Arc::new(NoProject), &root.name, Mode::Setting);

    let orders = root
        .setting("dispatch", &render)?
        .unwrap_or_default()
        .items();
    let orders = orders
        .iter()
        .filter_map(|order| Some((order.text("macro_namespace")?, order.texts("search_order"))))
        .collect();
    let mut library = Library::new(
        &root.name,
        dialect.facts().name,
        dialect.facts().macros,
        orders,
    )?;
    for package in &project.packages {
        library.add_package(&package.name);
        for file in package
            .files
            .iter()
            .filter(|file| file.role == Role::Macros)
        {
            diagnostics.keep(
                blocks::find(&file.source)
                    .and_then(|found| library.add(&package.name, &file.source, &found)),
            );
        }
    }
    let project_flags = root.setting("flags", &render)?.unwrap_or_default();
    let nulls_are_equal = project_flags
        .field("enable_truthy_nulls_equals_macro")
        .is_some_and(|flag| flag.is_true());
    let flags = record([
        ("ENABLE_TRUTHY_NULLS_EQUALS_MACRO", nulls_are_equal.into()),
        ("WHICH", "build".into()),
        ("FULL_REFRESH", options.full_refresh.into()),
        ("STORE_FAILURES", options.store_failures.into()),
        ("EMPTY", false.into()),
    ]);
    let quoting = quoting(
        Quoting::default(),
        &root.setting("quoting", &render)?.unwrap_or_default(),
    );
    let (syntax, names_databases) = (Some(dialect.syntax()), dialect.facts().names_databases);
    Ok(Engine::new(Globals {
        library: Arc::new(library),
        vars,
        target,
        flags,
        syntax,
        quoting,
        names_databases,
    }))
}

/// Applies a `quoting:` mapping.
fn quoting(base: Quoting, given: &Value) -> Quoting {
    let part =
        |name: &str, default: bool| given.field(name).map_or(default, |quoted| quoted.is_true());
    Quoting {
        database: part("database", base.database),
        schema: part("schema", base.schema),
        identifier: part("identifier", base.identifier),
    }
}
