//! A first build needs no answer that only a later run would use.

use super::host::NodeHost;
use crate::diagnostic::{Location, Result};
use crate::ir::{Guarded, LATER_RUN};
use crate::jinja::Mode;
use crate::live::{Effect, Explored};

impl NodeHost {
    /// Renders each branch of a template. If a later run's lacks an answer and the catalog has no
    /// such table in this target, only a first build's are rendered, and the script refuses any other run.
    pub(super) fn explore_possible<T>(
        &self,
        place: &Location,
        mut render: impl FnMut(Mode) -> Result<T>,
    ) -> Result<Explored<T>> {
        let explored = self.session.explore(place, &mut render);
        if explored.is_ok()
            || !self.session.later_run_lacks_answer()
            || !self.can_refuse_later_run()
        {
            return explored;
        }

        let relation = &self.node().relation;
        self.compiler.want(relation);
        let exists = self.listed(relation).map(|it| it.kind.is_some());
        if self.is_staged() && exists != Some(true) {
            // Some engines' probes stop at a missing table, and a further round can still ask.
            self.session.withdraw_unanswered();
        }
        self.session.ask_only_with(relation);
        if exists != Some(false) {
            return explored;
        }

        // They led up to an error that no longer stops the compile.
        self.session.take_messages();
        self.session.keep_to_first_build(true);
        let explored = self.session.explore(place, render);
        self.session.keep_to_first_build(false);

        let label = self.node().label();
        let message = format!(
            "{label}: compiled for a first build, but {relation} exists; use compile --staged or probe again"
        );
        let refusal = Guarded {
            when: vec![LATER_RUN],
            item: Effect::Fail(message),
        };
        let mut explored = explored?;
        explored.effects.insert(0, refusal);
        Ok(explored)
    }

    /// Whether a refusal at this point of the script leaves the table as it was.
    fn can_refuse_later_run(&self) -> bool {
        let is_undone = !self.state().after_build || self.dialect().facts().has_transactions;
        let has_script = self.compiler.shown(self.id).is_none();
        // The second batch of a first build is a later run already.
        has_script && is_undone && self.may_run_incrementally() && !self.node().spec.is_microbatch()
    }
}
