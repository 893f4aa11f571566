//! Which nodes a run takes, and in what order.

mod grammar;
mod methods;
mod order;

use std::collections::BTreeSet;

pub use grammar::Selector;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, listed};
use crate::manifest::{Graph, Kind, Manifest, NodeId};
use crate::options::{Criteria, Indirect};
use grammar::Term;

type Set = BTreeSet<NodeId>;

const RESOURCE_TYPES: [&str; 7] = [
    "model",
    "seed",
    "snapshot",
    "test",
    "unit_test",
    "source",
    "exposure",
];

#[derive(Debug)]
pub struct Selection {
    /// In the order to run them, project hooks included.
    pub nodes: Vec<NodeId>,
    /// For each of `nodes`, the positions of the scripts that must succeed first.
    pub waits_for: Vec<Vec<usize>>,
    /// What the selection covers of the nodes that no longer exist.
    selector: Option<Selector>,
    resource_types: Vec<&'static str>,
}

/// What `state:` selects: the nodes whose SQL differs from the baseline's.
#[derive(Debug, Default)]
pub struct State {
    pub new: Set,
    pub modified: Set,
}

impl Selection {
    pub fn new(
        manifest: &Manifest,
        criteria: &Criteria,
        state: Option<&State>,
        diagnostics: &Diagnostics,
    ) -> Result<Self> {
        let selector = Selector::of(criteria, manifest.selectors.as_ref())?;
        let chosen = Evaluator {
            manifest,
            state,
            indirect: criteria.indirect,
            diagnostics,
        }
        .evaluate(&selector)?
        .direct;
        let (wanted, unwanted) = (
            resource_types(&criteria.resource_types)?,
            resource_types(&criteria.excluded_resource_types)?,
        );
        let resource_types: Vec<_> = RESOURCE_TYPES
            .into_iter()
            .filter(|name| (wanted.is_empty() || wanted.contains(name)) && !unwanted.contains(name))
            .collect();
        let typed: Vec<NodeId> = chosen
            .into_iter()
            .filter(|id| resource_types.contains(&manifest[*id].kind().name()))
            .collect();
        Ok(Self {
            selector: Some(selector),
            resource_types,
            ..order::ordered(manifest, &typed)
        })
    }

    /// The nodes that pass a test.
    pub fn of(manifest: &Manifest, test: impl Fn(NodeId) -> bool) -> Self {
        order::ordered(
            manifest,
            &selectable(manifest)
                .filter(|&id| test(id))
                .collect::<Vec<_>>(),
        )
    }

    /// Whether it would have taken a node that is gone, going by its unique id and its script's path.
    pub fn covers_removed(&self, unique_id: &str, script_path: &str) -> bool {
        let typed = unique_id.starts_with("operation.")
            || self
                .resource_types
                .iter()
                .any(|name| unique_id.split('.').next() == Some(name));
        typed
            && self
                .selector
                .as_ref()
                .is_some_and(|selector| methods::matches_removed(selector, script_path))
    }

    /// For each node of the manifest, whether it is selected.
    pub fn by_node(&self, manifest: &Manifest) -> Vec<bool> {
        let mut selected = vec![false; manifest.nodes.len()];
        self.nodes.iter().for_each(|id| selected[id.0] = true);
        selected
    }

    pub fn is_everything(&self) -> bool {
        matches!(self.selector, Some(Selector::Everything))
            && self.resource_types.len() == RESOURCE_TYPES.len()
    }
}

fn selectable(manifest: &Manifest) -> impl Iterator<Item = NodeId> {
    manifest
        .ids()
        .filter(|&id| manifest[id].enabled && manifest[id].kind() != Kind::Operation)
}

fn resource_types(given: &[String]) -> Result<Vec<&'static str>> {
    let types = |name: &str| match RESOURCE_TYPES.iter().position(|known| *known == name) {
        Some(at) => Ok(&RESOURCE_TYPES[at..=at]),
        None if matches!(name, "all" | "default") => Ok(&RESOURCE_TYPES[..]),
        None => Err(
            Diagnostic::fatal(format!("`{name}` is not a resource type"))
                .help(format!("the types are {}", listed(RESOURCE_TYPES))),
        ),
    };
    Ok(given
        .iter()
        .flat_map(|text| text.split_whitespace())
        .map(types)
        .collect::<Result<Vec<_>>>()?
        .concat())
}

#[derive(Default)]
struct Chosen {
    direct: Set,
    /// Tests that join once their other parents are chosen too.
    waiting: Set,
}

struct Evaluator<'a> {
    manifest: &'a Manifest,
    state: Option<&'a State>,
    indirect: Indirect,
    diagnostics: &'a Diagnostics,
}

impl Evaluator<'_> {
    fn evaluate(&self, selector: &Selector) -> Result<Chosen> {
        let combined = |parts: &[Selector], combine: fn(&Set, &Set) -> Set| {
            let parts = parts
                .iter()
                .map(|part| self.evaluate(part))
                .collect::<Result<Vec<_>>>()?;
            let both = |a: Chosen, b: Chosen| Chosen {
                waiting: combine(&(&a.waiting | &a.direct), &(&b.waiting | &b.direct)),
                direct: combine(&a.direct, &b.direct),
            };
            Ok(self.with_ready_tests(
                parts.into_iter().reduce(both).unwrap_or_default(),
                self.indirect,
            ))
        };
        match selector {
            Selector::Everything => Ok(Chosen {
                direct: selectable(self.manifest).collect(),
                waiting: Set::new(),
            }),
            Selector::Term(term) => self.term(term),
            Selector::Union(parts) => combined(parts, |a, b| a | b),
            Selector::Intersection(parts) => combined(parts, |a, b| a & b),
            Selector::Without(kept, excluded) => {
                // An excluded node takes all of its tests with it.
                let (kept, excluded) = (
                    self.evaluate(kept)?,
                    Evaluator {
                        indirect: Indirect::Eager,
                        ..*self
                    }
                    .evaluate(excluded)?
                    .direct,
                );
                Ok(Chosen {
                    direct: &kept.direct - &excluded,
                    waiting: &kept.waiting - &excluded,
                })
            }
        }
    }

    fn term(&self, term: &Term) -> Result<Chosen> {
        let (manifest, graph) = (self.manifest, &self.manifest.graph);
        let matches = methods::matcher(term, manifest, self.state)?;
        let mut direct: Set = selectable(manifest).filter(|&id| matches(id)).collect();
        if direct.is_empty() && term.method != "state" {
            let warning = Diagnostic::warning(format!("`{}` selects nothing", term.written));
            self.diagnostics.push(
                warning.suggest(
                    &term.value,
                    selectable(manifest)
                        .filter(|_| term.method == "fqn")
                        .map(|id| &manifest[id].name),
                ),
            );
        }
        let below = Graph::reach(
            direct.clone(),
            if term.children_with_parents {
                usize::MAX
            } else {
                term.children
            },
            |id| graph.children(id),
        );
        let from = direct
            .iter()
            .chain(below.iter().filter(|_| term.children_with_parents))
            .copied()
            .collect::<Vec<_>>();
        let above = Graph::reach(
            from,
            if term.children_with_parents {
                usize::MAX
            } else {
                term.parents
            },
            |id| &manifest[id].parents,
        );
        direct.extend(
            below
                .into_iter()
                .chain(above)
                .filter(|&id| manifest[id].kind() != Kind::Operation),
        );

        let indirect = term.indirect.unwrap_or(self.indirect);
        let tests = direct
            .iter()
            .flat_map(|&id| graph.children(id))
            .copied()
            .filter(|&id| manifest[id].kind().is_test() && indirect != Indirect::Empty);
        let waiting: Set = tests.collect();
        Ok(self.with_ready_tests(
            Chosen {
                direct: if indirect == Indirect::Eager {
                    &direct | &waiting
                } else {
                    direct
                },
                waiting,
            },
            indirect,
        ))
    }

    fn with_ready_tests(&self, mut chosen: Chosen, indirect: Indirect) -> Chosen {
        let parents = |id: NodeId| &self.manifest[id].parents[..];
        let built: Set = match indirect {
            Indirect::Eager | Indirect::Empty => return chosen,
            Indirect::Cautious => chosen.direct.clone(),
            Indirect::Buildable => Graph::reach(chosen.direct.clone(), usize::MAX, parents)
                .into_iter()
                .chain(chosen.direct.clone())
                .collect(),
        };
        let available = |id: &NodeId| {
            built.contains(id)
                || indirect == Indirect::Buildable && self.manifest[*id].kind() == Kind::Source
        };
        chosen.direct.extend(chosen.waiting.iter().filter(|&&test| {
            self.manifest[test].kind().is_test() && parents(test).iter().all(available)
        }));
        chosen
    }
}
