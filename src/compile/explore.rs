//! Rendering every branch of a template, and leaving out those that no script could tell apart or follow.

use std::mem;

use super::host::NodeHost;
use crate::diagnostic::{Location, Result};
use crate::ir::{Assumption, Guarded, LATER_RUN};
use crate::jinja::Mode;
use crate::live::{Effect, Explored};
use crate::sql::is_volatile;

impl NodeHost {
    /// Renders each branch of a template. If all have the same result, they become one.
    pub fn explore<T>(
        &self,
        place: &Location,
        is_same: impl Fn(&T, &T) -> bool,
        mut render: impl FnMut(Mode) -> Result<T>,
    ) -> Result<Explored<T>> {
        let relation = &self.node().relation;
        loop {
            if let Some(explored) = self.explore_once(place, &is_same, &mut render)? {
                return Ok(explored);
            }

            self.compiler.want(relation);
            if !self.is_listed_elsewhere(relation) {
                return Err(self.unknown_existence(relation));
            }
            // Nothing is guessed after this, so the next turn is the last.
            self.state().assumes_first_build = true;
        }
    }

    /// `None` if the result depends on whether the node's relation exists, which the script cannot tell.
    fn explore_once<T>(
        &self,
        place: &Location,
        is_same: impl Fn(&T, &T) -> bool,
        render: impl FnMut(Mode) -> Result<T>,
    ) -> Result<Option<Explored<T>>> {
        let explored = self.explore_possible(place, render);
        self.print_messages();
        let mut explored = explored?;

        // A review is of what a script does, and not of what it says.
        if self.compiler.options.for_review {
            explored.effects.retain(|effect| !effect.item.is_line());
        }
        if self.is_staged() {
            // The probe has only just run, and a volatile query would never give the same answer again.
            explored
                .effects
                .retain(|it| !self.rechecks_volatile_query(&it.item));
            explored
                .effects
                .retain(|it| !self.races_with_another_node(&it.item));
        }
        if let [first, others @ ..] = &mut explored.results[..]
            && others.iter().all(|other| is_same(&other.item, &first.item))
        {
            first.when.clear();
            explored.results.truncate(1);
        }

        let guessed_existence = mem::take(&mut self.state().guessed_existence);
        let has_guarded_effects = explored
            .effects
            .iter()
            .any(|effect| !effect.when.is_empty() && !effect.item.is_line());
        if guessed_existence && (explored.results.len() > 1 || has_guarded_effects) {
            return Ok(None);
        }
        if guessed_existence {
            self.leave_out_guessed_lines(&mut explored.effects);
        }
        Ok(Some(explored))
    }

    fn rechecks_volatile_query(&self, effect: &Effect) -> bool {
        matches!(effect, Effect::Assume(Assumption::Answer(query, ..))
            if is_volatile(&query.sql, self.syntax()))
    }

    /// Whether it takes a relation to be absent that this run builds, in no set order with this node.
    /// That may happen between the probe and the script. As in dbt, either answer is right.
    fn races_with_another_node(&self, effect: &Effect) -> bool {
        let Effect::Assume(Assumption::Kind(relation, None)) = effect else {
            return false;
        };
        let builder = self.compiler.manifest.builder(relation);
        builder.is_some_and(|id| id != self.id && self.compiler.selected[id.0])
            && self.upstream_builder(relation).is_none()
    }

    /// Renders the branches that the run can take. A later run's branch may need an answer about a table
    /// that does not exist yet. Then only the first build's are rendered, and the script refuses a later run.
    fn explore_possible<T>(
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

        // The messages so far belong to the render that failed, which is now given up.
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
