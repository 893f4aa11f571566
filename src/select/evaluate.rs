//! From a selector to its nodes: graph operators, set operators, and the tests that come along.

use super::grammar::{Selector, Term};
use super::{Set, State, matchable, methods, selectable};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::manifest::{Graph, Kind, Manifest, NodeId};
use crate::options::Indirect;

#[derive(Clone, Copy)]
pub(super) struct Evaluator<'a> {
    pub manifest: &'a Manifest,
    pub state: Option<&'a State>,
    pub indirect: Indirect,
    /// In selectors.yml, a test joins by one term or not at all.
    pub is_named: bool,
    pub diagnostics: &'a Diagnostics,
}

/// What a part of a selector chooses.
#[derive(Default)]
struct Chosen {
    nodes: Set,
    /// Tests of those nodes. One that reads other nodes too may join once another part of the
    /// selector has chosen those.
    candidates: Set,
}

/// Which sources the buildable mode counts on. dbt has one rule for a term, and one for several.
#[derive(Clone, Copy, PartialEq)]
enum Sources {
    All,
    IfUpstream,
}

impl Chosen {
    fn with_candidates(&self) -> Set {
        &self.nodes | &self.candidates
    }
}

impl Evaluator<'_> {
    pub fn select(&self, selector: &Selector) -> Result<Set> {
        Ok(self.evaluate(selector)?.nodes)
    }

    fn evaluate(&self, selector: &Selector) -> Result<Chosen> {
        match selector {
            Selector::Everything => Ok(Chosen {
                nodes: matchable(self.manifest).collect(),
                candidates: Set::new(),
            }),
            Selector::Term(term) => self.term(term),
            Selector::Named(definition, place) => {
                let of_file = Self {
                    is_named: true,
                    ..*self
                };
                of_file.evaluate(definition).map_err(|error| match place {
                    Some(place) => error.at(place.clone()),
                    None => error,
                })
            }
            Selector::Union(parts) => self.combined(parts, |a, b| a | b),
            Selector::Intersection(parts) => self.combined(parts, |a, b| a & b),
            Selector::Without(kept, excluded) => self.without(kept, excluded),
        }
    }

    fn combined(&self, parts: &[Selector], operator: fn(&Set, &Set) -> Set) -> Result<Chosen> {
        let Some((first, rest)) = parts.split_first() else {
            return Ok(Chosen::default());
        };

        let mut chosen = self.evaluate(first)?;
        for part in rest {
            let next = self.evaluate(part)?;
            chosen = Chosen {
                nodes: operator(&chosen.nodes, &next.nodes),
                candidates: operator(&chosen.with_candidates(), &next.with_candidates()),
            };
        }
        if !self.is_named {
            self.admit_ready_tests(&mut chosen, self.indirect, Sources::IfUpstream);
        }
        Ok(chosen)
    }

    fn without(&self, kept: &Selector, excluded: &Selector) -> Result<Chosen> {
        let kept = self.evaluate(kept)?;
        let excluded = self.evaluate(excluded)?;
        Ok(Chosen {
            nodes: &kept.nodes - &excluded.nodes,
            candidates: &kept.candidates - &excluded.with_candidates(),
        })
    }

    fn term(&self, term: &Term) -> Result<Chosen> {
        let matches = methods::matcher(term, self.manifest, self.state)?;
        let mut nodes: Set = matchable(self.manifest).filter(|&id| matches(id)).collect();
        // It is no mistake if nothing has changed.
        if nodes.is_empty() && term.method != "state" && !self.excludes_hooks(term) {
            self.warn_of_nothing(term);
        }
        nodes.extend(self.relatives(&nodes, term));

        let indirect = term.indirect.unwrap_or(self.indirect);
        let candidates = match indirect {
            Indirect::Empty => Set::new(),
            _ => self.tests_of(&nodes),
        };
        if indirect == Indirect::Eager {
            nodes.extend(&candidates);
        }

        let mut chosen = Chosen { nodes, candidates };
        self.admit_ready_tests(&mut chosen, indirect, Sources::All);
        Ok(chosen)
    }

    /// A package may have nothing but hooks.
    fn excludes_hooks(&self, term: &Term) -> bool {
        let mut hooks = self.manifest.excluded_hooks.iter();
        term.method == "package" && hooks.any(|&id| *self.manifest[id].package == *term.value)
    }

    fn warn_of_nothing(&self, term: &Term) {
        let mut warning = Diagnostic::warning(format!("`{}` selects nothing", term.written));
        if term.method == "fqn" {
            let names = selectable(self.manifest).map(|id| &self.manifest[id].name);
            warning = warning.suggest(&term.value, names);
        }
        // dbt gives no warning for a term of selectors.yml, so the project's `warn_error` must spare it.
        if !self.is_named {
            warning = warning.event("NoNodesForSelectionCriteria");
        }
        self.diagnostics.push(warning);
    }

    /// What the term's `+` or `@` adds to the nodes that it matches.
    fn relatives(&self, matched: &Set, term: &Term) -> Vec<NodeId> {
        let manifest = self.manifest;
        let children = |id| manifest.graph.children(id);
        let parents = |id| self.parents(id);
        let matched = || matched.iter().copied();

        let mut relatives;
        if term.children_with_parents {
            relatives = Graph::reach(matched(), usize::MAX, children);
            let with_descendants = matched().chain(relatives.clone());
            relatives.extend(Graph::reach(with_descendants, usize::MAX, parents));
        } else {
            relatives = Graph::reach(matched(), term.children, children);
            relatives.extend(Graph::reach(matched(), term.parents, parents));
        }

        // A project hook may refer to a model, but is never selected.
        relatives.retain(|&id| manifest[id].kind() != Kind::Operation);
        relatives
    }

    fn parents(&self, id: NodeId) -> &[NodeId] {
        &self.manifest[id].parents
    }

    fn tests_of(&self, nodes: &Set) -> Set {
        let children = nodes
            .iter()
            .flat_map(|&id| self.manifest.graph.children(id));
        children
            .copied()
            .filter(|&id| self.manifest[id].kind().is_test())
            .collect()
    }

    /// In the cautious and the buildable mode, adds each candidate whose inputs are all available.
    fn admit_ready_tests(&self, chosen: &mut Chosen, indirect: Indirect, sources: Sources) {
        if matches!(indirect, Indirect::Eager | Indirect::Empty) {
            return;
        }

        // What a chosen node is built from has to exist.
        let is_buildable = indirect == Indirect::Buildable;
        let mut built = chosen.nodes.clone();
        if is_buildable {
            let nodes = chosen.nodes.iter().copied();
            built.extend(Graph::reach(nodes, usize::MAX, |id| self.parents(id)));
        }
        let has_all_sources = is_buildable && sources == Sources::All;
        let is_available = |id: &NodeId| {
            built.contains(id) || (has_all_sources && self.manifest[*id].kind() == Kind::Source)
        };

        for &id in &chosen.candidates {
            if self.manifest[id].kind().is_test() && self.parents(id).iter().all(is_available) {
                chosen.nodes.insert(id);
            }
        }
    }
}
