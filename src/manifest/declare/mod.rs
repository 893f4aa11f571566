//! Making a node for each thing that the project's files declare. No model is rendered yet.

mod across;
mod definitions;
mod describe;
mod entries;
mod files;
mod generic_tests;
mod shapes;
mod sources;
mod test_names;
#[cfg(test)]
mod tests;
mod trees;
mod unit_tests;
mod versions;

use std::sync::Arc;

use jiff::Timestamp;
use rayon::prelude::*;

use super::node::Declaration;
use super::settings::{Layer, Written};
use super::{Kind, Node, Phase, Resource, engine};
use crate::diagnostic::{Diagnostic, Diagnostics, Location, Result};
use crate::jinja::{Engine, Fields, Render, Template, Value};
use crate::project::{File, PROJECT_FILE, Package, Project, Role, late};
use across::Stray;
use entries::Entry;
pub(super) use shapes::check_quoting;
use trees::ConfigTree;
pub(super) use trees::warn_of_unused_config;

/// The sections of dbt_project.yml that hold config.
const SECTIONS: &[(Kind, &str)] = &[
    (Kind::Model, "models"),
    (Kind::Seed, "seeds"),
    (Kind::Snapshot, "snapshots"),
    (Kind::Source, "sources"),
    (Kind::Test, "tests"),
    (Kind::Test, "data_tests"),
    (Kind::UnitTest, "unit_tests"),
    (Kind::Function, "functions"),
    (Kind::Exposure, "exposures"),
    (Kind::SemanticModel, "semantic-models"),
    (Kind::Metric, "metrics"),
    (Kind::SavedQuery, "saved-queries"),
];

/// Declares the nodes of one package.
struct Declarer<'a> {
    project: &'a Project,
    package: &'a Package,
    /// The package's name, which its nodes share.
    name: Arc<str>,
    render: Render,
    own_trees: &'a [ConfigTree],
    /// The root project's trees, if this is another package.
    root_trees: &'a [ConfigTree],
    diagnostics: &'a Diagnostics,
}

/// A node whose YAML entry may list tests.
struct Described<'a> {
    /// Its position among the package's nodes.
    at: usize,
    /// The file that has the entry.
    file: &'a File,
    /// The item of `versions`, which may have tests and columns in place of the entry's.
    version: Option<Written>,
}

pub(super) fn all(
    project: &Project,
    engine: &Engine,
    now: Timestamp,
    diagnostics: &Diagnostics,
) -> Result<Vec<Node>> {
    let root_trees = trees::of_package(project.root(), engine, now)?;
    let mut installed = vec![];
    for package in project.packages.iter().skip(1) {
        installed.push((package, trees::of_package(package, engine, now)?));
    }

    // The root project comes last, because in dbt the hooks of packages run before its own.
    let installed = installed
        .iter()
        .map(|(package, own)| (*package, &own[..], &root_trees[..]));
    let mut declarers = vec![];
    for (package, own_trees, root_trees) in
        installed.chain([(project.root(), &root_trees[..], &[][..])])
    {
        declarers.push(Declarer {
            project,
            package,
            name: package.name.as_str().into(),
            render: engine::for_settings(engine, &package.name),
            own_trees,
            root_trees,
            diagnostics,
        });
    }

    let mut nodes = vec![];
    let mut strays = vec![];
    for declarer in &declarers {
        append(&mut nodes, declarer.nodes(&mut strays));
    }
    across::describe(&mut nodes, strays);
    Ok(nodes)
}

/// Appends `more` to `nodes`. Nodes are large, so the list that has room for both is the one kept.
fn append(nodes: &mut Vec<Node>, mut more: Vec<Node>) {
    if more.capacity() >= nodes.len() + more.len() {
        more.splice(..0, nodes.drain(..));
        *nodes = more;
    } else {
        nodes.append(&mut more);
    }
}

/// The allocator does not reuse a long list's memory for small values, so `nodes` grows only once.
fn append_all(nodes: &mut Vec<Node>, lists: Vec<Vec<Node>>) {
    nodes.reserve(lists.iter().map(Vec::len).sum());
    for list in lists {
        nodes.extend(list);
    }
}

impl<'a> Declarer<'a> {
    fn nodes(&'a self, strays: &mut Vec<Stray<'a>>) -> Vec<Node> {
        let files = self.package.files.par_iter();
        let mut nodes = vec![];
        append_all(
            &mut nodes,
            files.map(|file| self.nodes_of_file(file)).collect(),
        );
        let mut described = self.describe(&mut nodes, strays);
        described.extend(self.add_sources(&mut nodes));

        let mut lists = self.generic_tests(&nodes, &described);
        lists.push(self.unit_tests(&nodes));
        lists.push(self.definitions());
        lists.push(self.hooks(Phase::RunStart, "on-run-start"));
        lists.push(self.hooks(Phase::RunEnd, "on-run-end"));
        append_all(&mut nodes, lists);

        nodes.par_iter_mut().for_each(|node| self.configure(node));
        nodes
    }

    fn is_root(&self) -> bool {
        self.package.name == self.project.root().name
    }

    /// The entries under a top-level key, from all of a package's properties files.
    fn section(&self, package: &'a Package, key: &str) -> Vec<Entry<'a>> {
        let files = package.files.par_iter();
        files
            .filter(|file| file.role == Role::Properties)
            .flat_map_iter(|file| Entry::whole(file).children(key, self.diagnostics))
            .collect()
    }

    /// An entry with its Jinja rendered. If that fails, the entry stays as it is written.
    fn rendered(&self, value: &Value, place: &Location, errors: &mut Vec<Diagnostic>) -> Value {
        match self.render.settings_except(value, place, &late::in_entry) {
            Ok(rendered) => {
                errors.extend(shapes::check_entry(&rendered, place).err());
                rendered
            }
            Err(error) => {
                errors.push(error);
                value.clone()
            }
        }
    }

    /// A node with no config yet. `script` is its script's path in its package, without `.sql`.
    fn node(
        &self,
        name: &str,
        resource: Resource,
        file: &File,
        place: Location,
        script: &str,
    ) -> Node {
        let mut fqn = vec![self.name.to_string()];
        fqn.extend(file.folders().map(String::from));
        fqn.push(name.to_owned());

        let mut node = Node::new(Declaration {
            name: name.to_owned(),
            package: self.name.clone(),
            resource,
            fqn,
            path: file.path.clone(),
            script_path: self.script_path(script),
            place,
        });
        node.provenance.below = file.below;
        node
    }

    /// A script stays inside the target directory, wherever its node's file is.
    fn script_path(&self, script: &str) -> String {
        let parts: Vec<String> = script.split('/').map(harmless_path_part).collect();
        let script = parts.join("/");
        if self.is_root() {
            return script + ".sql";
        }

        let package = harmless_path_part(&self.name.replace('/', "_"));
        format!("dbt_packages/{package}/{script}.sql")
    }

    fn hooks(&self, phase: Phase, key: &str) -> Vec<Node> {
        let mut nodes = vec![];
        for (number, hook) in self.package.settings.list(key).iter().enumerate() {
            let name = format!("{}-{key}-{number}", self.name);
            let place = self.package.place_of(key).item(number);
            let sql = hook.text("sql").unwrap_or_else(|| hook.to_string());

            nodes.push(Node::new(Declaration {
                fqn: vec![self.name.to_string(), "hooks".into(), name.clone()],
                name,
                package: self.name.clone(),
                resource: Resource::Hook(phase, Template::detached(sql, place.clone())),
                path: PROJECT_FILE.to_owned(),
                script_path: self.script_path(&format!("hooks/{key}-{number}")),
                place,
            }));
        }
        nodes
    }

    /// Layers the node's config. From weakest to strongest that is its package's dbt_project.yml,
    /// what its declaration set, and its YAML entry. Discovery adds the two layers above those.
    fn configure(&self, node: &mut Node) {
        let mut declared = std::mem::take(&mut node.settings);

        let (from_package, written) = trees::config_for(self.own_trees, node);
        node.settings.apply(from_package);
        node.settings.written = written;
        let (from_root, written_by_root) = trees::config_for(self.root_trees, node);
        node.settings.from_root = from_root;
        node.settings.written_by_root = written_by_root;

        if matches!(node.resource, Resource::GenericTest(_)) {
            node.settings.from_test_entry = declared.entries().collect();
        }
        node.settings.written.append(&mut declared.written);
        node.settings.apply(declared.entries());
        node.settings.apply(entry_config(&node.properties));
        if matches!(node.kind(), Kind::Operation | Kind::Group) {
            set_config_aside(node);
        }
    }
}

/// Of what a hook or a group inherits, only a hook's `enabled` has an effect.
/// The rest is kept for `graph` to show.
fn set_config_aside(node: &mut Node) {
    let mut whole = std::mem::take(&mut node.settings);
    let from_root = std::mem::take(&mut whole.from_root);
    whole.apply(from_root);

    if node.kind() == Kind::Operation
        && let Some(enabled) = whole.get("enabled")
    {
        node.settings.apply([("enabled".into(), enabled.clone())]);
    }
    node.provenance.idle_config = whole.entries().collect();
}

/// The config that a node's YAML entry gives it.
pub(super) fn entry_config(entry: &Value) -> Layer {
    let mut layer = entries::config_of(entry);
    layer.extend(entry.dict(versions::VERSION_CONFIG));
    layer
}

/// As in dbt, the config of models also reaches the project's hooks, groups and analyses.
fn configured_as(kind: Kind) -> Kind {
    match kind {
        Kind::Operation | Kind::Group | Kind::Analysis => Kind::Model,
        _ => kind,
    }
}

/// The sections of dbt_project.yml from which this kind of node has its `unrendered_config`. For a
/// function, dbt reads that of models.
pub(super) fn sections_of(kind: Kind) -> impl Iterator<Item = &'static str> {
    let kind = match kind {
        Kind::Function => Kind::Model,
        _ => configured_as(kind),
    };
    let sections = SECTIONS
        .iter()
        .filter(move |(configured, _)| *configured == kind);
    sections.map(|(_, key)| *key)
}

fn harmless_path_part(part: &str) -> String {
    if matches!(part, "" | "." | "..") {
        return "_".to_owned();
    }
    part.replace(|c: char| c.is_control() || c == '\\', "_")
}

/// A name as part of a script's path.
fn file_name(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric() && c != '_' && c != '-', "_")
}

/// The script of a node that shares its file with others: in the file's folder, under its own name.
fn script_beside(file: &File, name: &str) -> String {
    let folder = file.path.rsplit_once('/').map_or("", |(folder, _)| folder);
    format!("{folder}/{}", file_name(name))
}

/// Puts one more level into the node's fqn, just above its name.
fn nest_under(node: &mut Node, level: &str) {
    let name_at = node.fqn.len().saturating_sub(1);
    node.fqn.insert(name_at, level.to_owned());
}
