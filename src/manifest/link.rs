//! Resolving each `ref` and `source` to its node, and the faults that only the whole project shows.

use rustc_hash::FxHashMap;

use super::discover::Reference;
use super::{Graph, Kind, Manifest, Node, NodeId, Resource, Subject};
use crate::diagnostic::{Diagnostic, Diagnostics, Location, Result};
use crate::sql::{Relation, Syntax};

#[derive(Debug)]
pub(super) struct Index {
    root: String,
    /// Models, seeds and snapshots by name; sources by [`Node::label`]. Disabled ones too.
    by_name: [FxHashMap<String, Vec<NodeId>>; 2],
    /// The node that builds each relation.
    builders: FxHashMap<(String, String), NodeId>,
}

impl Index {
    pub fn new(nodes: &mut [Node], syntax: &Syntax, root: &str) -> Self {
        let mut index = Self {
            root: root.into(),
            by_name: Default::default(),
            builders: FxHashMap::default(),
        };
        for at in 0..nodes.len() {
            let node = &nodes[at];
            let namesakes = match node.kind() {
                Kind::Model | Kind::Seed | Kind::Snapshot => {
                    index.by_name[0].entry(node.name.clone()).or_default()
                }
                Kind::Source => index.by_name[1].entry(node.label()).or_default(),
                _ => continue,
            };
            let is_twin = |other: &&NodeId| {
                nodes[other.0].enabled
                    && nodes[other.0].package == node.package
                    && nodes[other.0].version == node.version
            };
            let mut clash = namesakes
                .iter()
                .find(is_twin)
                .map(|&other| (other, format!("two nodes are named `{}`", node.label())));
            namesakes.push(NodeId(at));
            if node.enabled && node.builds().is_some() && node.errors.is_empty() {
                let first = *index
                    .builders
                    .entry(node.relation.key(syntax))
                    .or_insert(NodeId(at));
                let same =
                    first.0 != at && nodes[first.0].relation.database == node.relation.database;
                clash = clash.or(same.then(|| {
                    (
                        first,
                        format!(
                            "`{}` and `{}` both build {}",
                            nodes[first.0].label(),
                            node.label(),
                            node.relation
                        ),
                    )
                }));
            }
            if let Some((other, message)) = clash.filter(|_| node.enabled) {
                let error = Diagnostic::error(message)
                    .at(node.place.clone())
                    .note("the other is here", Some(nodes[other.0].place.clone()));
                [at, other.0]
                    .into_iter()
                    .for_each(|at| nodes[at].errors.push(error.clone()));
            }
        }
        index
    }

    /// The candidate in the package asked for; else the root project's, the asker's own, or any.
    pub fn nearest<'a, T>(
        &self,
        candidates: impl Iterator<Item = (&'a str, T)>,
        asked: Option<&str>,
        from: &str,
    ) -> Option<T> {
        let distance = |package: &str| {
            if package == self.root {
                0
            } else {
                1 + u8::from(package != from)
            }
        };
        candidates
            .filter(|(package, _)| asked.is_none_or(|asked| asked == *package))
            .min_by_key(|(package, _)| distance(package))
            .map(|(_, found)| found)
    }

    /// An enabled node if there is one, else a disabled one.
    fn find(&self, nodes: &[Node], subject: &Subject, from: &str) -> Option<NodeId> {
        let (namesakes, package, version) = match subject {
            Subject::Ref(call) => (
                self.by_name[0].get(&call.name)?,
                call.package.as_deref(),
                call.version.as_ref(),
            ),
            Subject::Source(source, table) => (
                self.by_name[1].get(&format!("{source}.{table}"))?,
                None,
                None,
            ),
        };
        let has_version = |id: &&NodeId| match (&nodes[id.0].version, version) {
            (own, Some(asked)) => own
                .as_ref()
                .is_some_and(|(number, _)| number.to_string() == *asked),
            (own, None) => own.as_ref().is_none_or(|(_, latest)| *latest),
        };
        [true, false].into_iter().find_map(|enabled| {
            let candidates = namesakes
                .iter()
                .filter(has_version)
                .filter(|id| nodes[id.0].enabled == enabled);
            self.nearest(
                candidates.map(|&id| (&*nodes[id.0].package, id)),
                package,
                from,
            )
        })
    }

    fn unresolved(&self, subject: &Subject, disabled: bool, suggests: bool) -> Diagnostic {
        let (kind, name, known) = match subject {
            Subject::Ref(call) => ("model", call.name.clone(), &self.by_name[0]),
            Subject::Source(source, table) => {
                ("source", format!("{source}.{table}"), &self.by_name[1])
            }
        };
        match subject {
            _ if disabled => Diagnostic::error(format!("the {kind} `{name}` is disabled")),
            Subject::Ref(call) if known.contains_key(&name) => match (&call.version, &call.package)
            {
                (Some(version), _) => {
                    Diagnostic::error(format!("the model `{name}` has no version {version}"))
                }
                (None, package) => Diagnostic::error(format!(
                    "the package `{}` has no model `{name}`",
                    package.as_deref().unwrap_or(&self.root)
                )),
            },
            _ => Diagnostic::error(format!("there is no {kind} named `{name}`"))
                .suggest(&name, known.keys().filter(|_| suggests)),
        }
    }
}

impl Manifest {
    pub fn resolve(&self, subject: &Subject, from: &str) -> Result<NodeId> {
        match self.index.find(&self.nodes, subject, from) {
            Some(id) if self[id].enabled => Ok(id),
            found => Err(self.index.unresolved(subject, found.is_some(), true)),
        }
    }

    /// The model, seed or snapshot whose relation this is.
    pub fn builder(&self, relation: &Relation) -> Option<NodeId> {
        let id = *self
            .index
            .builders
            .get(&relation.key(self.dialect.syntax()))?;
        same_database(&self[id].relation, relation).then_some(id)
    }
}

fn same_database(a: &Relation, b: &Relation) -> bool {
    a.database.is_empty() || b.database.is_empty() || a.database.eq_ignore_ascii_case(&b.database)
}

/// Where a node names a subject.
fn mention(node: &Node, name: &str) -> Location {
    let quoted = ['\'', '"'].map(|quote| format!("{quote}{name}{quote}"));
    let mut found = quoted.iter().map(|quoted| node.place.find(quoted));
    found
        .find(|found| found.span != node.place.span)
        .unwrap_or_else(|| node.place.find(name))
}

pub(super) fn link(
    nodes: &mut [Node],
    wishes: &mut [Vec<Reference>],
    index: &Index,
    syntax: &Syntax,
    diagnostics: &Diagnostics,
) -> (Graph, Vec<OwnInput>) {
    // Each suggestion reads every name, so a project with a folder missing gets only the first few.
    let mut suggestions = 50usize;
    for (at, subjects) in wishes.iter().enumerate() {
        for Reference { subject, in_query } in subjects
            .iter()
            .filter(|_| nodes[at].enabled)
            .collect::<Vec<_>>()
        {
            let found = index.find(nodes, subject, &nodes[at].package);
            if let Some(parent) = found.filter(|parent| nodes[parent.0].enabled) {
                if *in_query || parent.0 != at {
                    nodes[at].parents.push(parent);
                }
                continue;
            }
            suggestions = suggestions.saturating_sub(usize::from(found.is_none()));
            let (Subject::Ref(crate::jinja::RefCall { name, .. }) | Subject::Source(_, name)) =
                subject;
            let node = &mut nodes[at];
            let error = index
                .unresolved(subject, found.is_some(), suggestions > 0)
                .at(mention(node, name));
            match node.kind() {
                // As in dbt, a test goes with what it tests.
                Kind::Test | Kind::UnitTest | Kind::Exposure => {
                    node.enabled = false;
                    diagnostics.extend(found.is_none().then(|| {
                        error
                            .with_level(crate::diagnostic::Level::Warning)
                            .note(format!("so `{}` is left out", node.name), None)
                    }));
                }
                _ => node.errors.push(error),
            }
        }
        let (node, mut seen) = (&mut nodes[at], rustc_hash::FxHashSet::default());
        node.parents
            .retain(|parent| node.enabled && seen.insert(*parent));
    }
    let mut graph = Graph::new(nodes);
    let mut own_inputs = vec![];
    for at in 0..nodes.len() {
        let (Resource::Source(_), true) = (&nodes[at].resource, nodes[at].enabled) else {
            continue;
        };
        let builder = index
            .builders
            .get(&nodes[at].relation.key(syntax))
            .filter(|builder| same_database(&nodes[builder.0].relation, &nodes[at].relation));
        let Some(&builder) = builder else { continue };
        if !graph.is_ancestor(NodeId(at), builder) {
            graph.add_order(builder, NodeId(at));
            continue;
        }
        own_inputs.push(OwnInput {
            source: NodeId(at),
            builder,
        });
    }
    for cycle in graph.sort() {
        let path: Vec<String> = cycle
            .iter()
            .chain(cycle.first())
            .map(|id| nodes[id.0].label())
            .collect();
        let place = mention(&nodes[cycle[0].0], &nodes[cycle[1 % cycle.len()].0].name);
        let error = Diagnostic::error(format!(
            "these nodes refer to each other in a cycle: {}",
            path.join(" -> ")
        ))
        .at(place);
        let error = if cycle.len() == 1 {
            error.help("a model reads its own table as `{{ this }}`")
        } else {
            error
        };
        cycle
            .iter()
            .for_each(|id| nodes[id.0].errors.push(error.clone()));
    }
    (graph, own_inputs)
}

/// A source that is the relation of a node which reads it.
pub(super) struct OwnInput {
    source: NodeId,
    builder: NodeId,
}

impl OwnInput {
    /// Only a node that keeps its rows may do that.
    pub fn check(&self, nodes: &mut [Node]) {
        let source = &nodes[self.source.0];
        let model = &nodes[self.builder.0];
        if model.spec.keeps_rows() {
            return;
        }

        let error = Diagnostic::error(format!(
            "`{}` would replace {}, which it reads as the source `{}`",
            model.label(),
            model.relation,
            source.label()
        ));
        let error = error
            .at(model.place.clone())
            .note("the source is declared here", Some(source.place.clone()));
        nodes[self.builder.0]
            .errors
            .push(error.help("give the model another alias or schema"));
    }
}
