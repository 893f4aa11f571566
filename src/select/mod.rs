//! Which nodes a run takes, and in what order.
//!
//! <https://docs.getdbt.com/reference/node-selection/syntax>

mod evaluate;
mod grammar;
mod guards;
mod methods;
mod named;
mod order;
mod pattern;
#[cfg(test)]
mod same_as_dbt;
mod shown;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use grammar::Selector;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, listed};
use crate::manifest::{Kind, Manifest, NodeId, Resource};
use crate::options::Criteria;
use evaluate::Evaluator;

type Set = BTreeSet<NodeId>;

/// The kinds of node that can be selected. A project's hooks come with any run.
const RESOURCE_TYPES: [&str; 11] = [
    "model",
    "seed",
    "snapshot",
    "test",
    "unit_test",
    "function",
    "source",
    "exposure",
    "semantic_model",
    "metric",
    "saved_query",
];

#[derive(Debug)]
pub struct Selection {
    /// In the order to run them, project hooks included.
    pub nodes: Vec<NodeId>,
    /// Those of `nodes` that have a script, in the same order, and the barriers between them.
    pub steps: Vec<Step>,
    /// What the user asked for, if the selection came from the user.
    request: Option<Request>,
}

/// A node's script, or a barrier.
///
/// A barrier does nothing. It stands where many steps wait for the same many others, and spares
/// each of them the list. No hook waits for one.
#[derive(Debug)]
pub struct Step {
    /// `None` for a barrier.
    pub node: Option<NodeId>,
    /// The positions of the steps that must succeed first.
    pub waits_for: Vec<usize>,
}

#[derive(Debug)]
struct Request {
    selector: Selector,
    resource_types: Vec<&'static str>,
    analyses: Vec<NodeId>,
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
        let selector = Selector::of(criteria, manifest.selectors.as_ref(), diagnostics)?;
        if criteria.selector.is_some()
            && !(criteria.select.is_empty() && criteria.exclude.is_empty())
        {
            let warning = Diagnostic::warning(
                "as in dbt, --select and --exclude have no effect beside --selector",
            );
            diagnostics
                .push(warning.help("add them to the selector's definition in selectors.yml"));
        }
        let evaluator = Evaluator {
            manifest,
            state,
            indirect: criteria
                .indirect
                .unwrap_or(manifest.flags.indirect_selection),
            is_named: false,
            diagnostics,
        };
        let mut chosen = Vec::from_iter(evaluator.select(&selector)?);

        let mut analyses = chosen.clone();
        let takes_any_type = criteria.resource_types.is_empty();
        analyses.retain(|&id| takes_any_type && manifest[id].kind() == Kind::Analysis);

        let resource_types = resource_types(criteria)?;
        chosen.retain(|&id| resource_types.contains(&manifest[id].kind().name()));

        let mut selection = order::ordered(manifest, &chosen);
        selection.request = Some(Request {
            selector,
            resource_types,
            analyses,
        });
        Ok(selection)
    }

    /// The nodes that pass a test.
    pub fn of(manifest: &Manifest, test: impl Fn(NodeId) -> bool) -> Self {
        let chosen: Vec<NodeId> = selectable(manifest).filter(|&id| test(id)).collect();
        order::ordered(manifest, &chosen)
    }

    /// Takes these nodes too.
    pub fn add(&mut self, manifest: &Manifest, more: &[NodeId]) {
        let mut chosen = [&self.nodes, more].concat();
        chosen.retain(|&id| manifest[id].kind() != Kind::Operation);
        chosen.sort_unstable();

        *self = Self {
            request: self.request.take(),
            ..order::ordered(manifest, &chosen)
        };
    }

    /// The call of `run-operation`. As in dbt, no hook comes with it.
    pub fn of_operation(manifest: &Manifest) -> Self {
        let is_call = |id: &NodeId| matches!(manifest[*id].resource, Resource::Operation(_));
        Self::unordered(manifest, manifest.ids().filter(is_call).collect())
    }

    /// None of these nodes waits for another.
    fn unordered(manifest: &Manifest, nodes: Vec<NodeId>) -> Self {
        let with_script = nodes.iter().filter(|&&id| manifest[id].has_script());
        let step = |&id| Step {
            node: Some(id),
            waits_for: vec![],
        };
        Self {
            steps: with_script.map(step).collect(),
            nodes,
            request: None,
        }
    }

    /// Whether it would have taken a node that is gone, going by its id and its script's path.
    pub fn covers_removed(&self, unique_id: &str, script_path: &str) -> bool {
        let Some(request) = &self.request else {
            return false;
        };
        let kind = unique_id.split('.').next().unwrap_or_default();
        let is_wanted = kind == Kind::Operation.name() || request.resource_types.contains(&kind);
        is_wanted && methods::matches_removed(&request.selector, script_path)
    }

    /// Whether `--exclude` may have been meant for a removed node that [`Self::covers_removed`].
    pub fn may_exclude_removed(&self, unique_id: &str, script_path: &str) -> bool {
        let request = self.request.as_ref();
        request.is_some_and(|it| methods::may_exclude_removed(&it.selector, unique_id, script_path))
    }

    /// The analyses that the selector matches. They are not among the nodes, since no run has them.
    pub fn analyses(&self) -> &[NodeId] {
        self.request.as_ref().map_or(&[], |it| &it.analyses)
    }

    /// For each node of the manifest, whether it is selected.
    pub fn by_node(&self, manifest: &Manifest) -> Vec<bool> {
        membership(manifest, &self.nodes)
    }

    /// Whether the user asked for the whole project.
    pub fn is_everything(&self) -> bool {
        self.request.as_ref().is_some_and(|request| {
            matches!(request.selector, Selector::Everything)
                && request.resource_types.len() == RESOURCE_TYPES.len()
        })
    }
}

fn selectable(manifest: &Manifest) -> impl Iterator<Item = NodeId> {
    matchable(manifest).filter(|&id| manifest[id].kind() != Kind::Analysis)
}

/// An analysis is in no run, but a term may name one to reach its ancestors.
fn matchable(manifest: &Manifest) -> impl Iterator<Item = NodeId> {
    manifest.ids().filter(|&id| {
        manifest[id].enabled && !matches!(manifest[id].kind(), Kind::Operation | Kind::Group)
    })
}

/// For each node of the manifest, whether it is among `ids`.
fn membership(manifest: &Manifest, ids: &[NodeId]) -> Vec<bool> {
    let mut is_member = vec![false; manifest.nodes.len()];
    for id in ids {
        is_member[id.0] = true;
    }
    is_member
}

/// The types that `--resource-type` and `--exclude-resource-type` leave.
fn resource_types(criteria: &Criteria) -> Result<Vec<&'static str>> {
    let wanted = named_types(&criteria.resource_types)?;
    let unwanted = named_types(&criteria.excluded_resource_types)?;

    let mut types = RESOURCE_TYPES.to_vec();
    types.retain(|name| (wanted.is_empty() || wanted.contains(name)) && !unwanted.contains(name));
    Ok(types)
}

fn named_types(arguments: &[String]) -> Result<Vec<&str>> {
    let mut types = vec![];
    for name in arguments.iter().flat_map(|text| text.split_whitespace()) {
        if matches!(name, "all" | "default") {
            types.extend(RESOURCE_TYPES);
        } else if RESOURCE_TYPES.contains(&name) {
            types.push(name);
        } else {
            let error = Diagnostic::fatal(format!("`{name}` is not a resource type"));
            return Err(error.help(format!("the types are {}", listed(RESOURCE_TYPES))));
        }
    }
    Ok(types)
}
