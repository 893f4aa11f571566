//! Making a node for each thing that the project's files declare. No model is rendered yet.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::properties::{self, Entry};
use super::{ConfigFaults, Kind, Node, Phase, Resource, Settings, settings, test_nodes};
use crate::diagnostic::{Diagnostic, Diagnostics, Location, Result};
use crate::ir::spec::Spec;
use crate::jinja::{Engine, Fields, Mode, NoProject, RefCall, Render, Template, Value, blocks};
use crate::project::{File, Package, Project, RENDERED_LATE, Role};
use crate::sql::{Quoting, Relation, Syntax};

/// The sections of dbt_project.yml that hold config.
const SECTIONS: [(Kind, &str); 8] = [
    (Kind::Model, "models"),
    (Kind::Seed, "seeds"),
    (Kind::Snapshot, "snapshots"),
    (Kind::Source, "sources"),
    (Kind::Test, "tests"),
    (Kind::Test, "data_tests"),
    (Kind::UnitTest, "unit_tests"),
    (Kind::Exposure, "exposures"),
];

type Trees = Vec<(Kind, Value, Location)>;

pub(super) struct Declarer<'a> {
    project: &'a Project,
    package: &'a Package,
    name: Arc<str>,
    pub render: Render,
    pub syntax: &'static Syntax,
    own_trees: Trees,
    /// The root project's trees, for a node of another package.
    root_trees: Trees,
    pub diagnostics: &'a Diagnostics,
}

pub(super) fn all(
    project: &Project,
    engine: &Engine,
    diagnostics: &Diagnostics,
) -> Result<Vec<Node>> {
    let render = |package: &Package| engine.with(Arc::new(NoProject), &package.name, Mode::Setting);
    let trees = |package: &Package| {
        let tree = |(kind, key): (Kind, &str)| {
            let rendered = package.setting(key, &render(package)).transpose()?;
            Some(rendered.map(|tree| (kind, tree, package.project_file.start().find(key))))
        };
        SECTIONS
            .into_iter()
            .filter_map(tree)
            .collect::<Result<Trees>>()
    };
    let (root_trees, mut nodes) = (trees(project.root())?, vec![]);
    // Packages come first, as their hooks do in dbt.
    for (at, package) in project
        .packages
        .iter()
        .enumerate()
        .skip(1)
        .chain([(0, project.root())])
    {
        let (own_trees, root_trees) = if at == 0 {
            (root_trees.clone(), vec![])
        } else {
            (trees(package)?, root_trees.clone())
        };
        let (name, syntax) = (
            package.name.as_str().into(),
            project.profile.dialect.syntax(),
        );
        nodes.extend(
            Declarer {
                project,
                package,
                name,
                render: render(package),
                syntax,
                own_trees,
                root_trees,
                diagnostics,
            }
            .package(),
        );
    }
    Ok(nodes)
}

impl<'a> Declarer<'a> {
    fn section(&self, package: &'a Package, key: &str) -> Vec<Entry<'a>> {
        let files = package
            .files
            .par_iter()
            .filter(|file| file.role == Role::Properties);
        files
            .flat_map_iter(|file| {
                properties::entries(
                    &file.yaml,
                    key,
                    &file.source.start(),
                    file,
                    self.diagnostics,
                )
            })
            .collect()
    }

    fn package(&self) -> Vec<Node> {
        let mut nodes: Vec<Node> = self
            .package
            .files
            .par_iter()
            .flat_map_iter(|file| self.of_file(file))
            .collect();
        let mut described = self.describe(&mut nodes);
        for source in self
            .section(self.package, "sources")
            .iter()
            .filter(|source| source.value.field("overrides").is_none())
        {
            for (node, entry) in self.source(source) {
                described.push((nodes.len(), entry.file));
                nodes.push(node);
            }
        }
        let tests: Vec<Node> = described
            .par_iter()
            .flat_map_iter(|(at, file)| test_nodes::of(self, &nodes[*at], file))
            .collect();
        nodes.extend(test_nodes::with_distinct_paths(tests));
        let mut versions = FxHashMap::<String, Vec<String>>::default();
        for (node, (number, _)) in nodes
            .iter()
            .filter_map(|node| Some((node, node.version.as_ref()?)))
        {
            versions
                .entry(node.name.clone())
                .or_default()
                .push(number.to_string());
        }
        nodes.extend(
            self.section(self.package, "unit_tests")
                .iter()
                .flat_map(|entry| self.unit_tests(entry, &versions)),
        );
        nodes.extend(
            self.section(self.package, "exposures")
                .iter()
                .map(|entry| self.exposure(entry)),
        );
        nodes.extend(self.hooks());
        nodes.par_iter_mut().for_each(|node| self.configure(node));
        nodes
    }

    /// A node with no config yet. `script` is its script's path in its package, without the extension.
    pub fn node(
        &self,
        name: &str,
        resource: Resource,
        file: &File,
        place: Location,
        script: &str,
    ) -> Node {
        let fqn = [&*self.name]
            .into_iter()
            .chain(file.folders())
            .chain([name])
            .map(String::from)
            .collect();
        self.bare_node(name, resource, fqn, &file.path, place, script)
    }

    fn bare_node(
        &self,
        name: &str,
        resource: Resource,
        fqn: Vec<String>,
        path: &str,
        place: Location,
        script: &str,
    ) -> Node {
        // A script stays inside the target directory, wherever its file is.
        let part = |part: &str| {
            if matches!(part, "" | "." | "..") {
                "_".to_owned()
            } else {
                part.replace(|c: char| c.is_control() || c == '\\', "_")
            }
        };
        let script = script.split('/').map(part).collect::<Vec<_>>().join("/");
        let is_root = self.package.name == self.project.root().name;
        Node {
            name: name.to_owned(),
            package: self.name.clone(),
            resource,
            fqn,
            path: path.to_owned(),
            script_path: if is_root {
                script + ".sql"
            } else {
                format!(
                    "dbt_packages/{}/{script}.sql",
                    part(&self.name.replace('/', "_"))
                )
            },
            place,
            properties: Value::UNDEFINED,
            properties_place: None,
            settings: Settings::default(),
            version: None,
            enabled: true,
            spec: Spec::default(),
            config_faults: ConfigFaults::default(),
            relation: Relation::default(),
            parents: vec![],
            reads_clock: false,
            errors: vec![],
        }
    }

    fn of_file(&self, file: &File) -> Vec<Node> {
        let script = file
            .path
            .rsplit_once('.')
            .map_or(file.path.as_str(), |(stem, _)| stem);
        let resource = match file.role {
            Role::Model => Resource::Model(Template::of_file(&file.source)),
            Role::PythonModel => Resource::PythonModel,
            Role::Seed => Resource::Seed(file.on_disk.clone()),
            Role::Test => Resource::SingularTest(Template::of_file(&file.source)),
            Role::Snapshots => {
                let found = self
                    .diagnostics
                    .keep(blocks::find(&file.source))
                    .unwrap_or_default();
                let snapshot = |block: &blocks::Block| {
                    let (body, place) = (
                        Template::of_range(&file.source, block.body.clone()),
                        file.source.at(block.whole.start..block.body.start),
                    );
                    let mut node = self.node(
                        block.name,
                        Resource::Snapshot(body),
                        file,
                        place,
                        &beside(file, block.name),
                    );
                    node.fqn.insert(node.fqn.len() - 1, file.stem().to_owned());
                    node
                };
                return found
                    .iter()
                    .filter(|block| block.keyword == "snapshot")
                    .map(snapshot)
                    .collect();
            }
            _ => return vec![],
        };
        vec![self.node(file.stem(), resource, file, file.source.start(), script)]
    }

    /// Gives each node its YAML entry. Returns those that may have tests, each with the entry's file.
    fn describe(&self, nodes: &mut Vec<Node>) -> Vec<(usize, &'a File)> {
        let mut by_name: FxHashMap<(&str, String), usize> = nodes
            .iter()
            .enumerate()
            .map(|(at, node)| ((node.kind().name(), node.name.clone()), at))
            .collect();
        let mut described = vec![];
        for (kind, key) in [
            (Kind::Model, "models"),
            (Kind::Seed, "seeds"),
            (Kind::Snapshot, "snapshots"),
            (Kind::Test, "data_tests"),
        ] {
            for entry in self.section(self.package, key) {
                if let Some(relation) = entry
                    .value
                    .text("relation")
                    .filter(|_| kind == Kind::Snapshot)
                {
                    let query = Template::detached(
                        format!("select * from {{{{ {relation} }}}}"),
                        entry.place.find("relation"),
                    );
                    by_name.insert((kind.name(), entry.name.clone()), nodes.len());
                    nodes.push(self.node(
                        &entry.name,
                        Resource::Snapshot(query),
                        entry.file,
                        entry.place.clone(),
                        &beside(entry.file, &entry.name),
                    ));
                }
                for (names, value, version) in versions(&entry) {
                    // dbt lets `models:` describe a seed or a snapshot too.
                    let kinds = [kind, Kind::Seed, Kind::Snapshot];
                    let Some(&at) = names.iter().find_map(|name| {
                        kinds
                            .iter()
                            .find_map(|kind| by_name.get(&(kind.name(), name.clone())))
                    }) else {
                        let unmatched = Diagnostic::warning(format!(
                            "there is no {} named `{}` for this entry to describe",
                            kind.name(),
                            names[0]
                        ));
                        self.diagnostics.push(unmatched.at(entry.place.clone()));
                        continue;
                    };
                    let node = &mut nodes[at];
                    if let Some(earlier) = node.properties_place.replace(entry.place.clone()) {
                        let error =
                            Diagnostic::error(format!("`{}` is described twice", entry.name))
                                .at(entry.place.clone());
                        node.errors
                            .push(error.note("first described here", Some(earlier)));
                        continue;
                    }
                    node.properties = self.rendered(&value, &entry.place, &mut node.errors);
                    if let Some((number, _)) = &version {
                        node.fqn.pop();
                        node.fqn.extend([entry.name.clone(), format!("v{number}")]);
                        (node.name, node.version) = (entry.name.clone(), version);
                    }
                    described.push((at, entry.file));
                }
            }
        }
        described
    }

    fn rendered(&self, value: &Value, place: &Location, errors: &mut Vec<Diagnostic>) -> Value {
        self.render
            .settings(value, place, RENDERED_LATE)
            .unwrap_or_else(|error| {
                errors.push(error);
                value.clone()
            })
    }

    fn source(&self, source: &Entry<'a>) -> Vec<(Node, Entry<'a>)> {
        let mut shared_errors = vec![];
        let is_override = |other: &&Entry| {
            other.name == source.name
                && other.value.text("overrides").as_deref() == Some(&self.name)
        };
        let overriding = if self.package.name == self.project.root().name {
            vec![]
        } else {
            self.section(self.project.root(), "sources")
        };
        let overriding = overriding
            .iter()
            .find(is_override)
            .map(|other| other.value.clone())
            .unwrap_or_default();
        let changed = |base: &Value, changes: &Value| {
            let entries = base.entries().into_iter().chain(changes.entries());
            Value::from_object(
                entries
                    .filter(|(key, _)| key.as_str() != Some("tables"))
                    .collect::<crate::jinja::Map>(),
            )
        };
        let shared = self.rendered(
            &changed(&source.value, &overriding),
            &source.place,
            &mut shared_errors,
        );
        let source_name = shared.text("name").unwrap_or_default();
        let table = |entry: Entry<'a>| {
            let mut errors = shared_errors.clone();
            let changes = overriding
                .list("tables")
                .into_iter()
                .find(|table| table.text("name").as_ref() == Some(&entry.name));
            let own = self.rendered(
                &changes.map_or(entry.value.clone(), |changes| {
                    changed(&entry.value, &changes)
                }),
                &entry.place,
                &mut errors,
            );
            let name = own.text("name").unwrap_or_default();
            let mut node = self.node(
                &name,
                Resource::Source(source_name.clone()),
                entry.file,
                entry.place.clone(),
                "",
            );
            node.fqn.insert(node.fqn.len() - 1, source_name.clone());
            node.relation = Relation {
                database: shared
                    .text("database")
                    .unwrap_or_else(|| self.project.profile.database.clone()),
                schema: shared.text("schema").unwrap_or_else(|| source_name.clone()),
                identifier: own.text("identifier").unwrap_or(name),
                quoting: [&shared, &own]
                    .into_iter()
                    .fold(Quoting::default(), |base, level| {
                        super::quoting(base, &level.field("quoting").unwrap_or_default())
                    }),
            };
            node.settings.apply(properties::config_of(&shared));
            (node.properties, node.properties_place, node.errors) =
                (own, Some(entry.place.clone()), errors);
            (node, entry)
        };
        properties::entries(
            &source.value,
            "tables",
            &source.place,
            source.file,
            self.diagnostics,
        )
        .into_iter()
        .map(table)
        .collect()
    }

    /// One for each version of the model that the entry does not leave out.
    fn unit_tests(&self, entry: &Entry, versions: &FxHashMap<String, Vec<String>>) -> Vec<Node> {
        let Some(all) = versions.get(&entry.value.text("model").unwrap_or_default()) else {
            return vec![self.unit_test(entry, None)];
        };
        let rules = entry.value.field("versions").unwrap_or_default();
        let (included, excluded) = (rules.texts("include"), rules.texts("exclude"));
        let chosen = if included.is_empty() { all } else { &included };
        chosen
            .iter()
            .filter(|number| !excluded.contains(number))
            .map(|number| self.unit_test(entry, Some(number.clone())))
            .collect()
    }

    fn unit_test(&self, entry: &Entry, version: Option<String>) -> Node {
        let name = version.iter().fold(entry.name.clone(), |name, number| {
            format!("{name}_v{number}")
        });
        let model = RefCall {
            package: None,
            name: entry.value.text("model").unwrap_or_default(),
            version,
        };
        let script = format!(
            "{}/{}.{}",
            entry.file.path,
            file_name(&model.name),
            file_name(&name)
        );
        let mut node = self.node(
            &name,
            Resource::UnitTest(model.clone()),
            entry.file,
            entry.place.clone(),
            &script,
        );
        node.fqn.insert(node.fqn.len() - 1, model.name);
        node.properties = self.rendered(&entry.value, &entry.place, &mut node.errors);
        node
    }

    fn exposure(&self, entry: &Entry) -> Node {
        let calls = entry
            .value
            .texts("depends_on")
            .into_iter()
            .filter(|call| !call.contains("metric("))
            .map(|call| format!("{{{{ {call} }}}}"));
        let mut node = self.node(
            &entry.name,
            Resource::Exposure(Template::detached(
                calls.collect::<String>(),
                entry.place.clone(),
            )),
            entry.file,
            entry.place.clone(),
            "",
        );
        node.settings.apply(properties::config_of(&entry.value));
        node
    }

    fn hooks(&self) -> impl Iterator<Item = Node> {
        [
            (Phase::RunStart, "on-run-start"),
            (Phase::RunEnd, "on-run-end"),
        ]
        .into_iter()
        .flat_map(move |(phase, key)| {
            self.package
                .settings
                .list(key)
                .into_iter()
                .enumerate()
                .map(move |(at, hook)| {
                    let (name, place) = (
                        format!("{}-{key}-{at}", self.name),
                        self.package.project_file.start().find(key),
                    );
                    let template = Template::detached(
                        hook.text("sql").unwrap_or_else(|| hook.to_string()),
                        place.clone(),
                    );
                    let fqn = vec![self.name.to_string(), "hooks".into(), name.clone()];
                    self.bare_node(
                        &name,
                        Resource::Hook(phase, template),
                        fqn,
                        crate::project::PROJECT_FILE,
                        place,
                        &format!("hooks/{key}-{at}"),
                    )
                })
        })
    }

    /// Puts the project's config under the node's own, and the YAML entry's over it.
    fn configure(&self, node: &mut Node) {
        let own = std::mem::take(&mut node.settings);
        for (trees, outranks) in [(&self.own_trees, false), (&self.root_trees, true)] {
            for (_, tree, place) in trees
                .iter()
                .filter(|(kind, ..)| *kind == node.kind())
                .collect::<Vec<_>>()
            {
                let layer = settings::from_tree(tree, &node.fqn);
                node.settings
                    .project_files
                    .extend((!layer.is_empty()).then(|| place.clone()));
                if outranks {
                    node.settings.overrides.extend(layer)
                } else {
                    node.settings.apply(layer)
                }
            }
        }
        node.settings.apply(
            own.entries()
                .chain(properties::config_of(&node.properties))
                .chain(node.properties.dict("version_config")),
        );
    }
}

/// The script of a node that shares its file with others.
fn beside(file: &File, name: &str) -> String {
    format!(
        "{}/{}",
        file.path.rsplit_once('/').map_or("", |(folder, _)| folder),
        file_name(name)
    )
}

pub(super) fn file_name(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric() && c != '_' && c != '-', "_")
}

/// For each version of an entry: the names that its file may have, its own entry, and its version.
type Version = (Vec<String>, Value, Option<(Value, bool)>);

fn versions(entry: &Entry) -> Vec<Version> {
    let listed: Vec<(Value, Value)> = entry
        .value
        .list("versions")
        .into_iter()
        .filter_map(|version| Some((version.field("v")?, version)))
        .collect();
    let rank = |number: &Value| {
        number
            .to_string()
            .parse::<f64>()
            .map_or(number.clone(), Value::from)
    };
    let Some(highest) = listed
        .iter()
        .map(|(number, _)| number)
        .max_by_key(|number| rank(number))
    else {
        return vec![(vec![entry.name.clone()], entry.value.clone(), None)];
    };
    let latest = entry
        .value
        .text("latest_version")
        .unwrap_or_else(|| highest.to_string());
    let version = |(number, version): &(Value, Value)| {
        let is_latest = number.to_string() == latest;
        let names = [version
            .text("defined_in")
            .unwrap_or_else(|| format!("{}_v{number}", entry.name))]
        .into_iter()
        .chain(is_latest.then(|| entry.name.clone()));
        (
            names.collect(),
            properties::of_version(&entry.value, version),
            Some((number.clone(), is_latest)),
        )
    };
    listed.iter().map(version).collect()
}
