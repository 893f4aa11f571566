//! The keys that an `on-run-start` hook adds to `graph`. Packages set up their caches in that way,
//! and every later template sees them.

use super::host::NodeHost;
use crate::diagnostic::locked;
use crate::jinja::{Fields, Map, Render, Use, Value, fail};
use crate::manifest::{Node, Phase};

/// Whether the node is compiled before all others, and may add to their `graph`. A hook that names
/// a model has to wait for that model's columns.
pub(super) fn comes_first(node: &Node) -> bool {
    node.is_hook(Phase::RunStart) && node.parents.is_empty()
}

impl NodeHost {
    /// `graph`, with what the hooks before this node have added.
    pub fn graph(&self) -> Value {
        self.wait_if_graph_is_open();
        let extended = locked(&self.compiler.extended_graph).clone();
        extended.unwrap_or_else(|| self.compiler.manifest.graph_value())
    }

    /// Notes what one branch of a hook has added.
    pub fn note_added_to_graph(&self, render: &Render) {
        if !comes_first(self.node()) {
            return;
        }

        let Some(graph) = render.graph() else {
            self.state().added_to_graph.push(None);
            return;
        };

        let sections = self.compiler.manifest.graph_value();
        let mut added = Map::new();
        for (key, value) in graph.entries() {
            if sections.field(&key.to_string()).is_none() {
                // No other script could fill this one's placeholders.
                added.insert(key, self.session.watch(Use::Inspect, &value));
            }
        }
        if !self.session.is_void() {
            self.state().added_to_graph.push(Some(added));
        }
    }

    /// Hands on what the hook has added. A key on which its branches differ is an error to read.
    pub fn extend_graph(&self) {
        let branches = std::mem::take(&mut self.state().added_to_graph);
        if branches.iter().flatten().all(Map::is_empty) {
            return;
        }

        let before: Map = self.graph().entries().into_iter().collect();
        let mut graph = before.clone();
        for (key, value) in branches.iter().flatten().flatten() {
            let mut others = branches
                .iter()
                .map(|it| it.as_ref().unwrap_or(&before).get(key));
            let value = if others.all(|other| other == Some(value)) {
                value.clone()
            } else {
                let why =
                    "depends on a query in an `on-run-start` hook, which only the run can answer";
                fail(format!("`graph.{key}` {why}")).into()
            };
            graph.insert(key.clone(), value);
        }
        *locked(&self.compiler.extended_graph) = Some(Value::from_object(graph));
    }
}
