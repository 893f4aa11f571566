//! The schemas that have to exist before a script's own steps make them.

use indexmap::IndexMap;

use super::Planner;
use crate::ir::Step;
use crate::manifest::{Kind, Phase};

impl Planner<'_> {
    /// `selected` tells, by node, what the same compile builds.
    pub(super) fn make_schemas(&mut self, selected: &[bool]) {
        if !self.dialect.facts().creates_schemas {
            return;
        }

        if self.node.kind() == Kind::Function {
            self.steps.push(Step::MakeSchema(self.relation.clone()));
        }
        // A snapshot of a script must be the same whatever else is selected.
        if self.opens_run(selected) && !self.options.for_review {
            self.schemas_of_run(selected);
            self.end_unit();
        }
    }

    /// Whether the node is the first of the run's `on-run-start` hooks.
    fn opens_run(&self, selected: &[bool]) -> bool {
        if !self.node.is_hook(Phase::RunStart) {
            return false;
        }
        let is_run_hook = |at: usize| {
            let node = &self.manifest.nodes[at];
            selected[at] && node.enabled && node.is_hook(Phase::RunStart)
        };
        !(0..self.compiled.id.0).rev().any(is_run_hook)
    }

    /// As in dbt, they exist before `on-run-start`. Those of another database are left to their
    /// models, since a hook may be what attaches it.
    fn schemas_of_run(&mut self, selected: &[bool]) {
        let mut by_schema = IndexMap::new();
        for id in self.manifest.ids().filter(|id| selected[id.0]) {
            let node = &self.manifest[id];
            if node.spec.writes(self.options.store_failures)
                && node.relation.database == self.manifest.profile.database
            {
                let relation = node.relation.stored(self.dialect.syntax());
                by_schema.entry(relation.schema.clone()).or_insert(relation);
            }
        }

        for relation in by_schema.into_values() {
            self.steps.push(Step::MakeSchema(relation));
        }
    }
}
