//! Which data tests run inside the transaction of the node that they test.

use super::{Kind, Manifest, Node, NodeId};
use crate::ir::spec::Materialization;
use crate::options::Options;

impl Manifest {
    /// The node that does not commit unless this test passes.
    pub fn gated_by(&self, test: NodeId, options: &Options) -> Option<NodeId> {
        let node = &self[test];
        let Materialization::DataTest(spec) = &node.spec.materialization else {
            return None;
        };
        let can_fail = spec.error_if.is_some() || self.flags.fails_warning_tests(options);
        if !node.has_script() || !can_fail {
            return None;
        }

        let inputs = node.parents.iter().copied();
        let built_last = inputs
            .filter(|&id| self[id].kind() != Kind::Source)
            .max_by_key(|&id| self.graph.depth(id))?;
        let model = &self[built_last];

        let is_asked = node.spec.tests_before_commit;
        let is_asked = is_asked.unwrap_or(model.tests_before_commit(options));
        let is_own = is_asked && model.builds().is_some() && self.can_run_in(node, built_last);
        is_own.then_some(built_last)
    }

    /// Whether all else that the test reads is there by the time that the model is built.
    fn can_run_in(&self, test: &Node, model: NodeId) -> bool {
        let parents = |id: NodeId| &self[id].parents[..];
        let is_there = |&input: &NodeId| {
            input == model
                || self[input].kind() == Kind::Source
                || self.graph.leads_up_to(input, model, parents)
        };
        test.parents.iter().all(is_there)
    }
}

impl Node {
    /// Whether its config, or else the flag, asks that its own tests run before it commits.
    pub fn tests_before_commit(&self, options: &Options) -> bool {
        self.spec
            .tests_before_commit
            .unwrap_or(options.test_before_commit)
    }
}
