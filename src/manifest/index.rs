//! Finding a node by its name, or by the relation that it builds.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Kind, Manifest, Node, NodeId, Subject};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::{Profile, Project};
use crate::sql::{Relation, Syntax};

/// Disabled nodes are listed too, so that a message can say that they are.
type ByName = FxHashMap<String, Vec<NodeId>>;

#[derive(Debug)]
pub(super) struct Index {
    /// The name of the root project.
    root: String,
    /// A package's own nodes come before the root project's.
    prefers_own_package: bool,
    syntax: &'static Syntax,
    /// Models, seeds and snapshots, which `ref` names.
    referable: ByName,
    /// By [`Node::label`].
    sources: ByName,
    functions: ByName,
    /// The nodes that build a relation with this [`Relation::key`], one for each database.
    builders: FxHashMap<(String, String), Vec<NodeId>>,
}

/// Two nodes that cannot both exist.
struct Clash {
    earlier: NodeId,
    message: String,
}

impl Clash {
    /// Gives both nodes the error.
    fn report(self, nodes: &mut [Node], later: NodeId) {
        let error = Diagnostic::error(self.message)
            .at(nodes[later.0].place.clone())
            .note(
                "the other is here",
                Some(nodes[self.earlier.0].place.clone()),
            );
        nodes[later.0].errors.push(error.clone());
        nodes[self.earlier.0].errors.push(error);
    }
}

impl Index {
    /// Two nodes with one name, or with one relation, each get an error.
    pub fn new(nodes: &mut [Node], project: &Project) -> Self {
        let mut index = Self {
            root: project.root().name.clone(),
            prefers_own_package: project.flags.ref_prefers_own_package,
            syntax: project.profile.dialect.syntax(),
            referable: ByName::default(),
            sources: ByName::default(),
            functions: ByName::default(),
            builders: FxHashMap::default(),
        };

        for id in (0..nodes.len()).map(NodeId) {
            let same_name = index.add_name(nodes, id);
            let same_relation = index.add_relation(nodes, id);
            if let Some(clash) = same_name.or(same_relation) {
                clash.report(nodes, id);
            }
        }
        index
    }

    /// A test must not store its failures in the relation of another test, or of a model.
    /// `store_failures` is the run's flag.
    pub fn refuse_shared_failures(&self, nodes: &mut [Node], store_failures: bool) {
        let mut tests = FxHashMap::default();
        for id in (0..nodes.len()).map(NodeId) {
            let test = &nodes[id.0];
            let stores = test.kind() == Kind::Test && test.spec.writes(store_failures);
            if !stores || !test.enabled || !test.errors.is_empty() {
                continue;
            }

            let key = (
                test.relation.database.clone(),
                test.relation.key(self.syntax),
            );
            let first_test = *tests.entry(key).or_insert(id);
            let earlier = self.builder(nodes, &test.relation).unwrap_or(first_test);
            if earlier != id {
                let message = format!(
                    "`{}` would store its failures in {}, which `{}` writes too; give it a `name` or an `alias`",
                    test.label(),
                    test.relation,
                    nodes[earlier.0].label()
                );
                Clash { earlier, message }.report(nodes, id);
            }
        }
    }

    fn add_name(&mut self, nodes: &[Node], id: NodeId) -> Option<Clash> {
        let node = &nodes[id.0];
        let namesakes = match node.kind() {
            Kind::Model | Kind::Seed | Kind::Snapshot => self.referable.entry(node.name.clone()),
            Kind::Source => self.sources.entry(node.label()),
            Kind::Function => self.functions.entry(node.name.clone()),
            _ => return None,
        };
        let namesakes = namesakes.or_default();

        let twin = namesakes.iter().copied().find(|other| {
            let other = &nodes[other.0];
            node.enabled
                && other.enabled
                && other.package == node.package
                && other.version == node.version
        });
        namesakes.push(id);

        Some(Clash {
            earlier: twin?,
            message: format!("two nodes are named `{}`", node.label()),
        })
    }

    fn add_relation(&mut self, nodes: &[Node], id: NodeId) -> Option<Clash> {
        let node = &nodes[id.0];
        // The relation of a node with an error may be a made-up one.
        if !node.enabled || node.builds().is_none() || !node.errors.is_empty() {
            return None;
        }

        let builders = self
            .builders
            .entry(node.relation.key(self.syntax))
            .or_default();
        let in_same_database =
            |other: &&NodeId| nodes[other.0].relation.database == node.relation.database;
        let Some(&earlier) = builders.iter().find(in_same_database) else {
            builders.push(id);
            return None;
        };

        let message = format!(
            "`{}` and `{}` both build {}",
            nodes[earlier.0].label(),
            node.label(),
            node.relation
        );
        Some(Clash { earlier, message })
    }

    /// The [`nearest`] of the candidates. The root project is preferred to the package `from`, unless
    /// a flag swaps the two.
    pub fn nearest<'a, T>(
        &self,
        candidates: impl Iterator<Item = (&'a str, T)>,
        asked: Option<&str>,
        from: &str,
    ) -> Option<T> {
        let preferred = if self.prefers_own_package {
            [from, &self.root]
        } else {
            [&self.root, from]
        };
        nearest(candidates, asked, preferred)
    }

    /// The node that a `ref` or a `source` in the package `from` names: an enabled one if there is
    /// one, or else a disabled one.
    pub fn find(&self, nodes: &[Node], subject: &Subject, from: &str) -> Option<NodeId> {
        let (namesakes, package, version) = match subject {
            Subject::Ref(call) => (
                self.referable.get(&call.name)?,
                call.package.as_deref(),
                call.version.as_deref(),
            ),
            Subject::Source(source, table) => {
                (self.sources.get(&format!("{source}.{table}"))?, None, None)
            }
            Subject::Function(call) => (
                self.functions.get(&call.name)?,
                call.package.as_deref(),
                None,
            ),
        };

        let nearest_of = |enabled: bool| {
            let candidates = namesakes
                .iter()
                .filter(|id| nodes[id.0].enabled == enabled && has_version(&nodes[id.0], version))
                .map(|&id| (&*nodes[id.0].package, id));
            self.nearest(candidates, package, from)
        };
        nearest_of(true).or_else(|| nearest_of(false))
    }

    /// The model, seed or snapshot whose relation this is.
    pub fn builder(&self, nodes: &[Node], relation: &Relation) -> Option<NodeId> {
        let asked_in = &relation.database;
        let is_in_that_database = |id: &NodeId| {
            let built_in = &nodes[id.0].relation.database;
            built_in.is_empty() || asked_in.is_empty() || built_in.eq_ignore_ascii_case(asked_in)
        };

        let builders = self.builders.get(&relation.key(self.syntax))?;
        builders.iter().copied().find(is_in_that_database)
    }

    /// The error for a subject that [`Index::find`] did not find.
    pub fn missing(&self, subject: &Subject) -> Diagnostic {
        let name = subject.name();
        if let Subject::Ref(call) = subject
            && self.referable.contains_key(&name)
        {
            let package = call.package.as_deref().unwrap_or(&self.root);
            return Diagnostic::error(match &call.version {
                Some(version) => format!("the model `{name}` has no version {version}"),
                None => format!("the package `{package}` has no model `{name}`"),
            });
        }
        Diagnostic::error(format!("there is no {} named `{name}`", subject.noun()))
    }

    /// As [`Index::missing`], with the nearest name. Finding that reads every name.
    pub fn missing_with_suggestion(&self, subject: &Subject) -> Diagnostic {
        let error = self.missing(subject);
        let name = subject.name();
        let known = match subject {
            Subject::Ref(_) => &self.referable,
            Subject::Source(..) => &self.sources,
            Subject::Function(_) => &self.functions,
        };

        if known.contains_key(&name) {
            return error;
        }
        error.suggest(&name, known.keys())
    }
}

/// Two external models must not write one file, since both views would show the rows of the later.
pub(super) fn refuse_shared_files(nodes: &mut [Node], profile: &Profile) {
    let mut writers = FxHashMap::default();
    for id in (0..nodes.len()).map(NodeId) {
        let node = &nodes[id.0];
        let Some(path) = replaced_file(node, profile) else {
            continue;
        };

        let earlier = *writers.entry(Path::new(".").join(&path)).or_insert(id);
        if earlier != id {
            let message = format!(
                "`{}` and `{}` both write {}; give each a `location` of its own",
                nodes[earlier.0].label(),
                node.label(),
                path.display()
            );
            Clash { earlier, message }.report(nodes, id);
        }
    }
}

/// The file that the node replaces, if that is known before its templates are rendered.
pub(super) fn replaced_file(node: &Node, profile: &Profile) -> Option<PathBuf> {
    let file = node.spec.external()?;
    // With these, each model can add files of its own to one folder.
    let may_share = ["append", "overwrite_or_ignore"]
        .iter()
        .any(|name| file.option(name).is_some());
    if may_share || !node.enabled || !node.errors.is_empty() {
        return None;
    }

    let root = profile.external_root.as_deref().unwrap_or(".");
    let location = match file.location.as_str() {
        "" => file.default_location(root, &node.relation.identifier),
        given => given.to_owned(),
    };
    (!location.contains('{')).then(|| location.into())
}

/// Of candidates that each have a package, the one in the package that was `asked` for.
///
/// If none was, that of the `first` package is taken, then that of the `second`, then any.
pub(super) fn nearest<'a, T>(
    candidates: impl Iterator<Item = (&'a str, T)>,
    asked: Option<&str>,
    [first, second]: [&str; 2],
) -> Option<T> {
    let (_, nearest) = candidates
        .filter(|(package, _)| asked.is_none_or(|asked| asked == *package))
        .min_by_key(|(package, _)| (*package != first, *package != second))?;
    Some(nearest)
}

/// The error for a subject that names a disabled node.
pub(super) fn disabled(subject: &Subject) -> Diagnostic {
    let message = format!("the {} `{}` is disabled", subject.noun(), subject.name());
    Diagnostic::error(message)
}

/// A `ref` without a version names the latest.
fn has_version(node: &Node, asked: Option<&str>) -> bool {
    match (&node.version, asked) {
        (Some(own), Some(asked)) => own.number.to_string() == asked,
        (Some(own), None) => own.is_latest,
        (None, asked) => asked.is_none(),
    }
}

impl Manifest {
    /// The enabled node that a `ref` or a `source` in the package `from` names.
    pub fn resolve(&self, subject: &Subject, from: &str) -> Result<NodeId> {
        match self.index.find(&self.nodes, subject, from) {
            Some(id) if self[id].enabled => Ok(id),
            Some(_) => Err(disabled(subject)),
            None => Err(self.index.missing_with_suggestion(subject)),
        }
    }

    /// The model, seed or snapshot whose relation this is.
    pub fn builder(&self, relation: &Relation) -> Option<NodeId> {
        let deferred = self.deferred_to(relation);
        deferred.or_else(|| self.index.builder(&self.nodes, relation))
    }
}
