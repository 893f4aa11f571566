//! Collecting the names that an engine will not find, and deciding which of them stop a node.
//!
//! A wrong name does not end a node's render. That way all of a query's are reported, those
//! downstream still get its columns, and every hook is known by the time of the decision.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::alterations::Alterations;
use super::host::NodeHost;
use super::name_messages::softened;
use super::query::Query;
use super::{Compiled, Compiler};
use crate::diagnostic::{Diagnostic, Location, locked};
use crate::ir::{Guarded, UserSql};
use crate::live::{depends_on_data, share_a_kind_of_run};
use crate::manifest::{NodeId, Resource};
use crate::resolve::{NameFault, resolve};
use crate::sql::CheckedQuery;

/// A name that is missing or ambiguous.
#[derive(Debug, Clone)]
pub struct WrongName {
    /// As the engine would store it.
    pub name: String,
    /// An error if the fault is certain, and otherwise a warning.
    pub message: Diagnostic,
}

impl WrongName {
    pub fn softened(mut self, reason: &str) -> Self {
        self.message = softened(self.message, reason);
        self
    }

    /// The warning for a name whose node is shown all the same.
    pub fn in_review(self) -> Diagnostic {
        softened(self.message, "a review shows SQL whether or not it can run")
    }
}

impl NodeHost {
    pub fn report_name(&self, wrong: WrongName) {
        // Under a unit test's mocks the model is rendered once more. Its names are reported already.
        if self.is_selected() && self.mocks.is_none() {
            locked(&self.compiler.wrong_names).push((self.id, wrong));
        }
    }

    /// The wrong names of the ephemeral models and the windows that are put before a query.
    ///
    /// Some engines do not look at a CTE that nothing reads, which only the `whole` query shows.
    pub fn met_in_ctes(&self, mut wrong: Vec<WrongName>, whole: &UserSql) -> Vec<WrongName> {
        if wrong.is_empty() || !self.syntax().scoping.skips_unused_ctes {
            return wrong;
        }
        let query = CheckedQuery::new(whole.as_str(), self.syntax());
        let met = query.map_or(vec![], |query| self.faults_in(&query));
        for unmet in wrong
            .iter_mut()
            .filter(|it| met.iter().all(|met| met.name != it.name))
        {
            *unmet = unmet.clone().softened("the engine may never read that CTE");
        }
        wrong
    }

    /// There are none in a query that does not parse.
    pub fn faults_in(&self, query: &CheckedQuery) -> Vec<NameFault> {
        let Ok(parsed) = query.parse() else {
            return vec![];
        };
        let stored = |name: &[String]| self.stored_named(name);
        let resolved = resolve(&parsed, self.syntax(), &stored);
        resolved.map_or(vec![], |it| it.faults().cloned().collect())
    }

    /// The messages for the faults of a query. `locate` finds a range of its text in the user's file.
    pub fn wrong_names(
        &self,
        faults: &[NameFault],
        sql: &UserSql,
        locate: &dyn Fn(Range<usize>) -> Location,
    ) -> Vec<WrongName> {
        let mut found = vec![];
        for fault in faults {
            let place = || locate(fault.span.clone());
            let Some(mut wrong) = WrongName::in_query(fault, &self.owner_of_query(), place) else {
                continue;
            };
            if sql.has_loose_value() {
                wrong = wrong.softened("a part of the query is only fetched when it runs");
            }
            found.push(wrong);
        }
        found
    }

    /// What a message calls the query. It is the same for all the tests of a model, so that a wrong
    /// column is reported once.
    fn owner_of_query(&self) -> String {
        match &self.node().resource {
            Resource::GenericTest(test) => format!("a test of `{}`", test.subject.name()),
            _ => format!("`{}`", self.node().label()),
        }
    }
}

/// The wrong names of all the branches of a query. One that the data may steer around is a warning.
pub(super) fn of_branches(branches: &[Guarded<&Query>]) -> Vec<WrongName> {
    let mut found = vec![];
    for branch in branches {
        for wrong in &branch.item.wrong_names {
            let avoids_it = |other: &Guarded<&Query>| {
                share_a_kind_of_run(&branch.when, &other.when)
                    && other
                        .item
                        .wrong_names
                        .iter()
                        .all(|it| it.name != wrong.name)
            };
            if !depends_on_data(&branch.when) || !branches.iter().any(avoids_it) {
                found.push(wrong.clone());
                continue;
            }

            // Jinja prints `None` for a value that a query did not find. Nobody has misspelt that.
            if !wrong.name.eq_ignore_ascii_case("none") {
                let reason = "a query's result decides whether a run takes this branch";
                found.push(wrong.clone().softened(reason));
            }
        }
    }
    found
}

/// Reports every wrong name, and takes away the nodes that have an error.
///
/// A review keeps those nodes, since a hazard names a lost column's readers. Their errors are returned instead.
pub(super) fn settle(
    compiler: &Arc<Compiler>,
    by_node: &mut [Option<Box<Compiled>>],
) -> Vec<WrongName> {
    let mut all = mem::take(&mut *locked(&compiler.wrong_names));
    all.sort_by_key(|(id, _)| *id);
    if all.iter().any(|(_, wrong)| wrong.message.is_error()) {
        let alterations = Alterations::of_project(compiler, by_node);
        soften_altered(&mut all, &alterations);
    }

    let (errors, warnings): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|(_, it)| it.message.is_error());
    let mut said = FxHashSet::default();
    let mut held_back = vec![];
    for (id, mut wrong) in errors {
        said.insert(wrong.message.to_string());
        wrong.message = wrong.message.stops(compiler.manifest[id].label());
        if compiler.options.for_review {
            held_back.push(wrong);
        } else {
            by_node[id.0] = None;
            compiler.diagnostics.push(wrong.message);
        }
    }

    // A warning may stay for good, so each name gets one, at its first place in the query.
    for (_, wrong) in warnings {
        if said.insert(wrong.message.to_string()) {
            compiler.diagnostics.push(wrong.message);
        }
    }
    held_back
}

fn soften_altered(all: &mut [(NodeId, WrongName)], alterations: &Alterations) {
    for (id, wrong) in all.iter_mut().filter(|(_, it)| it.message.is_error()) {
        if let Some(reason) = alterations.may_explain(&wrong.name, *id) {
            *wrong = wrong.clone().softened(&reason);
        }
    }
}
