//! Resolving each `ref` and `source` to its node, and the faults that only the whole graph shows.

use rustc_hash::FxHashSet;

use super::discover::Reference;
use super::index::{self, Index};
use super::{Graph, Kind, Node, NodeId, Subject, semantic};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Location};

/// Each "did you mean" reads every name, so a project with a folder missing gets only so many.
const SUGGESTIONS: usize = 50;

/// Gives each node its parents. `references` has those of each node.
pub(super) fn link(
    nodes: &mut [Node],
    references: &[Vec<Reference>],
    index: &Index,
    diagnostics: &Diagnostics,
) -> (Graph, Vec<OwnInput>) {
    let mut linker = Linker {
        nodes,
        index,
        diagnostics,
        missing: 0,
    };
    for (at, references) in references.iter().enumerate() {
        if linker.nodes[at].enabled {
            linker.find_parents(NodeId(at), references);
        }
    }
    semantic::link(nodes, index, diagnostics);

    let mut graph = Graph::new(nodes.iter().map(|node| node.parents.clone()).collect());
    let own_inputs = order_sources(nodes, index, &mut graph);
    for cycle in graph.sort() {
        report_cycle(nodes, &cycle);
    }
    (graph, own_inputs)
}

struct Linker<'a> {
    nodes: &'a mut [Node],
    index: &'a Index,
    diagnostics: &'a Diagnostics,
    /// How many references have named nothing so far.
    missing: usize,
}

impl Linker<'_> {
    fn find_parents(&mut self, id: NodeId, references: &[Reference]) {
        let mut parents = vec![];
        let mut seen = FxHashSet::default();
        for reference in references {
            let Some(parent) = self.resolve(id, &reference.subject) else {
                continue;
            };
            if parent == id && !reference.in_query {
                continue;
            }
            if seen.insert(parent) {
                parents.push(parent);
            }
        }

        // A reference that failed may have disabled the node.
        let node = &mut self.nodes[id.0];
        if node.enabled {
            node.parents = parents;
        }
    }

    /// The enabled node that `id` refers to. If there is none, `id` fails or is left out.
    fn resolve(&mut self, id: NodeId, subject: &Subject) -> Option<NodeId> {
        let found = self
            .index
            .find(self.nodes, subject, &self.nodes[id.0].package);
        let kind = self.nodes[id.0].kind();
        let goes_with_subject = kind.is_test() || kind.is_definition();
        let error = match found {
            Some(parent) if self.nodes[parent.0].enabled => return Some(parent),
            // As in dbt, a test goes with what it tests, and silently if that is disabled.
            Some(_) if goes_with_subject => {
                self.nodes[id.0].enabled = false;
                return None;
            }
            Some(_) => index::disabled(subject),
            None => self.missing(subject),
        };

        let node = &mut self.nodes[id.0];
        let name = match subject {
            Subject::Ref(call) | Subject::Function(call) => &call.name,
            Subject::Source(_, table) => table,
        };
        let error = error.at(mention(node, name));
        if !goes_with_subject {
            node.errors.push(error);
            return None;
        }

        node.enabled = false;
        let warning = error
            .with_level(Level::Warning)
            .event("NodeNotFoundOrDisabled");
        let outcome = format!("so `{}` is left out", node.name);
        self.diagnostics.push(warning.note(outcome, None));
        None
    }

    fn missing(&mut self, subject: &Subject) -> Diagnostic {
        self.missing += 1;
        if self.missing < SUGGESTIONS {
            self.index.missing_with_suggestion(subject)
        } else {
            self.index.missing(subject)
        }
    }
}

/// Where a node's file names another node: in quotes if it can be found so.
pub(super) fn mention(node: &Node, name: &str) -> Location {
    let quoted = |quote| node.place.next_word(&format!("{quote}{name}{quote}"));
    quoted('\'')
        .or_else(|| quoted('"'))
        .unwrap_or_else(|| node.place.find(name))
}

/// Puts each source whose table the project builds after the node that builds it.
///
/// That cannot be done where the node itself reads the source. Those are returned.
fn order_sources(nodes: &[Node], index: &Index, graph: &mut Graph) -> Vec<OwnInput> {
    let mut own_inputs = vec![];
    for (at, node) in nodes.iter().enumerate() {
        if node.kind() != Kind::Source || !node.enabled {
            continue;
        }
        let Some(builder) = index.builder(nodes, &node.relation) else {
            continue;
        };

        let source = NodeId(at);
        if graph.is_ancestor(source, builder) {
            own_inputs.push(OwnInput { source, builder });
        } else {
            graph.add_order(builder, source);
        }
    }
    own_inputs
}

/// Each node of `cycle` refers to the next, and the last to the first.
fn report_cycle(nodes: &mut [Node], cycle: &[NodeId]) {
    let Some(first) = cycle.first() else {
        return;
    };
    let second = cycle.get(1).unwrap_or(first);

    let round = cycle.iter().chain([first]);
    let labels: Vec<String> = round.map(|id| nodes[id.0].label()).collect();
    let message = format!(
        "these nodes refer to each other in a cycle: {}",
        labels.join(" -> ")
    );
    let mut error = Diagnostic::error(message).at(mention(&nodes[first.0], &nodes[second.0].name));
    if cycle.len() == 1 {
        error = error.help("a model reads its own table as `{{ this }}`");
    }

    for id in cycle {
        nodes[id.0].errors.push(error.clone());
    }
}

/// A source that is the relation of a node which reads it.
pub(super) struct OwnInput {
    source: NodeId,
    builder: NodeId,
}

impl OwnInput {
    /// Only a node that keeps its rows may read them so.
    pub fn check(&self, nodes: &mut [Node]) {
        let source = &nodes[self.source.0];
        let model = &nodes[self.builder.0];
        if model.spec.keeps_rows() {
            return;
        }

        let message = format!(
            "`{}` would replace {}, which it reads as the source `{}`",
            model.label(),
            model.relation,
            source.label()
        );
        let error = Diagnostic::error(message)
            .at(model.place.clone())
            .note("the source is declared here", Some(source.place.clone()))
            .help("give the model another alias or schema");
        nodes[self.builder.0].errors.push(error);
    }
}

#[cfg(test)]
mod tests {
    use crate::manifest::Manifest;

    fn first_error<'a>(manifest: &'a Manifest, label: &str) -> &'a str {
        &manifest.labelled(label).errors[0].message
    }

    #[test]
    fn a_hook_may_name_its_own_model_but_the_query_may_not() {
        let hooked = r#"{{ config(post_hook="analyze {{ ref('a') }}") }} select 1"#;
        let manifest = Manifest::sample(&[
            ("models/a.sql", hooked),
            ("models/b.sql", "select * from {{ ref('b') }}"),
        ]);

        assert!(manifest.labelled("a").errors.is_empty());
        assert!(first_error(&manifest, "b").ends_with("in a cycle: b -> b"));
    }

    #[test]
    fn a_disabled_parent_fails_a_model_and_disables_a_test() {
        let manifest = Manifest::sample(&[
            ("models/off.sql", "{{ config(enabled=false) }} select 1"),
            ("models/reader.sql", "select * from {{ ref('off') }}"),
            ("tests/check.sql", "select * from {{ ref('off') }}"),
        ]);

        assert_eq!(
            first_error(&manifest, "reader"),
            "the model `off` is disabled"
        );
        assert!(!manifest.labelled("check").enabled);
    }

    #[test]
    fn two_models_with_one_relation_both_fail() {
        let manifest = Manifest::sample(&[
            ("models/a.sql", "select 1"),
            ("models/b.sql", "{{ config(alias='a') }} select 1"),
        ]);

        assert!(first_error(&manifest, "a").contains("both build"));
        assert_eq!(first_error(&manifest, "a"), first_error(&manifest, "b"));
    }
}
