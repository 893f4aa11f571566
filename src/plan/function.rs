//! SQL functions.

use super::Planner;
use crate::diagnostic::Result;
use crate::ir::spec::Function;
use crate::ir::{FunctionDefinition, Guarded, Step, UserSql};

impl Planner<'_> {
    /// A function replaces no relation, so its script has only this and its hooks.
    pub(super) fn function(
        &mut self,
        signature: &Function,
        branches: &[Guarded<Vec<UserSql>>],
    ) -> Result<()> {
        self.refuse_unfit_name(&self.relation.schema)?;
        self.refuse_unfit_name(&self.relation.identifier)?;

        let description = self.compiled.descriptions.first();
        for branch in branches {
            let definition = FunctionDefinition {
                signature: signature.clone(),
                body: branch.item.clone(),
                description: description.map(|(_, text)| text.clone()),
            };
            self.steps.push_when(&branch.when, Step::Define(definition));
        }
        self.inner_hooks(&self.compiled.post_hooks)
    }
}
