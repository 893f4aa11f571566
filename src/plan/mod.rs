//! From a compiled node to its steps. Order and decisions are made here, once for every engine.
//!
//! This module writes no SQL. It asks the dialect only what its engine can do.

mod contract;
mod cut;
mod downstream;
mod dry_run;
mod extras;
mod fragments;
mod function;
mod gate;
mod history;
mod hooks;
mod incremental;
mod model;
mod overrides;
mod schemas;
mod screening;
mod seed;
mod steps;
mod summary;
mod test_notes;
mod testing;

use std::sync::Arc;

use crate::compile::{Body, Branch, Compiled};
use crate::diagnostic::Result;
use crate::dialect::Dialect;
use crate::ir::spec::Materialization;
use crate::ir::{
    Check, Condition, Guarded, Linking, Plan, Query, Report, RunHook, Select, Statement, Step, Unit,
};
use crate::manifest::{Kind, Manifest, Node, NodeId, Phase, Resource};
use crate::options::Options;
use crate::sql::Relation;
pub use gate::{Gate, Gated, Gating, gating};
pub use screening::screened;
use steps::Steps;

struct Planner<'a> {
    node: &'a Node,
    compiled: &'a Compiled,
    manifest: &'a Manifest,
    dialect: &'static dyn Dialect,
    options: &'a Options,
    /// With its name as stored.
    relation: Relation,
    /// The units that are complete.
    units: Vec<Unit>,
    /// The steps of the unit in hand.
    steps: Steps,
    /// The statement whose timeout dbt's session would still have.
    timeout: Option<Statement>,
    /// The tests that its rows have to pass before the commit.
    gate: Option<Gate>,
    left_out: Vec<String>,
}

/// `selected` tells, by node, what the same compile builds.
pub fn plan(
    compiled: &Compiled,
    gate: Option<Gate>,
    manifest: &Manifest,
    selected: &[bool],
    options: &Options,
) -> Result<Plan> {
    let node = &manifest[compiled.id];
    let dialect = manifest.dialect;
    overrides::refuse(node, &manifest.engine.globals().library, &manifest.flags)?;
    node.check_features(dialect)?;
    node.config_faults.check_script()?;

    let mut planner = Planner::new(compiled, manifest, options);
    planner.gate = gate;
    planner.script(selected)?;
    if options.dry_run {
        planner.refuse_lasting_build()?;
        planner.leave_out_bare_units();
    }

    Ok(Plan {
        name: node.label(),
        unique_id: node.unique_id(),
        settled_id: compiled.run_id.clone(),
        report: Report::default(),
        file: Arc::clone(&node.place.file),
        linking: linking(node, manifest, selected, options),
        summary: summary::of(node, &planner.relation, &planner.units),
        relation: planner.relation,
        units: planner.units,
        is_dry_run: options.dry_run,
        left_out: planner.left_out,
        rebuilt_next: downstream::rebuilt_next(compiled.id, manifest, selected),
        is_joined_next: downstream::is_joined_next(compiled.id, manifest, selected),
        indexes_of_hooks: hooks::index_names(&compiled.post_hooks),
        session: manifest.profile.session.clone(),
        run_end: manifest.last_hook.map(|_| manifest.profile.schema.clone()),
        run_hook: run_hook(compiled.id, manifest),
        query_comment: compiled.query_comment.clone(),
    })
}

/// Tests need no runtime, so that a role which may only read can run them. Nor do the project's
/// hooks when they come with nothing but tests.
fn linking(node: &Node, manifest: &Manifest, selected: &[bool], options: &Options) -> Linking {
    let needs_runtime = if node.kind() == Kind::Operation {
        let builds = |id: NodeId| selected[id.0] && manifest[id].makes_object();
        options.for_review || manifest.ids().any(builds)
    } else {
        !node.kind().is_test()
    };

    if needs_runtime {
        manifest.linking.clone()
    } else {
        Linking::Standalone
    }
}

fn run_hook(id: NodeId, manifest: &Manifest) -> Option<RunHook> {
    match manifest[id].resource {
        Resource::Hook(Phase::RunStart, _) => Some(RunHook::Start),
        Resource::Hook(..) if manifest.last_hook == Some(id) => Some(RunHook::Last),
        Resource::Hook(..) => Some(RunHook::End),
        _ => None,
    }
}

/// The user's query, in each of its branches.
fn query_of(branches: &[Guarded<Branch>]) -> Query {
    branches
        .iter()
        .map(|branch| branch.with(Select::User(branch.item.sql.clone())))
        .collect()
}

impl<'a> Planner<'a> {
    fn new(compiled: &'a Compiled, manifest: &'a Manifest, options: &'a Options) -> Self {
        let node = &manifest[compiled.id];
        let dialect = manifest.dialect;
        Self {
            node,
            compiled,
            manifest,
            dialect,
            options,
            relation: node.relation.stored(dialect.syntax()),
            units: vec![],
            steps: Steps::default(),
            timeout: compiled.inherited_timeout.clone(),
            gate: None,
            left_out: vec![],
        }
    }

    /// Plans the whole script, from its first hook to its last.
    fn script(&mut self, selected: &[bool]) -> Result<()> {
        let compiled = self.compiled;
        self.refuse_when_expired();
        self.refuse_losing_rows();
        self.make_schemas(selected);
        self.outer_hooks(&compiled.pre_hooks)?;
        if !matches!(compiled.body, Body::Nothing) {
            self.resume_timeout();
        }

        // A unit test's macros read its given rows, so they have to wait for those.
        if !matches!(compiled.body, Body::UnitTest(_)) {
            self.actions(&compiled.actions)?;
        }
        self.inner_hooks(&compiled.pre_hooks)?;
        self.body()?;

        let builds = self.node.builds().is_some();
        if builds {
            self.finish_relation()?;
            self.pass_gate()?;
        }
        let remaining = self.hooks_after_commit(&compiled.post_hooks)?;
        if builds {
            self.end_building_unit();
        } else {
            self.end_unit();
        }
        self.outer_hooks(remaining)
    }

    fn refuse_when_expired(&mut self) {
        let clock = self.options.clock;
        if self.compiled.reads_clock && !clock.pinned {
            self.check_before_hooks(&[], Check::NotExpired(clock.now));
        }
    }

    /// Adds a check that has to come before even the outer hooks, each of which is a unit of its own.
    fn check_before_hooks(&mut self, when: &[Condition], check: Check) {
        self.steps.push_when(when, Step::Check(check));
        if self.compiled.pre_hooks.iter().any(|it| !it.in_transaction) {
            self.end_unit();
        }
    }

    fn body(&mut self) -> Result<()> {
        match (&self.compiled.body, &self.node.spec.materialization) {
            (Body::Query(branches), Materialization::DataTest(test)) => {
                self.data_test(test, branches)
            }
            (Body::Query(branches), _) => self.model(branches),
            (Body::Snapshot(branches, expressions), Materialization::Snapshot(snapshot)) => {
                self.history(snapshot, branches, expressions)
            }
            (Body::Seed(rows, _), _) => self.seed(rows),
            (Body::UnitTest(test), _) => self.unit_test(test),
            (Body::Function(branches), Materialization::Function(signature)) => {
                self.function(signature, branches)
            }
            (Body::Nothing | Body::Snapshot(..) | Body::Function(_), _) => Ok(()),
        }
    }

    /// Runs the post-hooks, and applies `grants` and `persist_docs`. Whichever comes later has the
    /// last word. As in dbt, that is the config on a table model, and the hooks on everything else.
    fn finish_relation(&mut self) -> Result<()> {
        let config_is_last = self.node.spec.is_table_model();

        if !self.node.spec.grants.is_empty() {
            self.steps.push(Step::Revoke);
        }
        if !config_is_last {
            self.grants_and_comments()?;
        }
        self.inner_hooks(&self.compiled.post_hooks)?;
        self.steps.push(Step::CarryOver);
        if config_is_last {
            self.grants_and_comments()?;
        }
        Ok(())
    }

    /// Makes a unit of the steps so far, if there are any.
    fn end_unit(&mut self) {
        let steps = self.steps.take();
        if !steps.is_empty() {
            self.units.push(Unit::Atomic {
                builds: false,
                steps,
            });
        }
    }

    /// As [`Self::end_unit`], for the steps that build the relation.
    fn end_building_unit(&mut self) {
        let steps = self.steps.take();
        self.units.push(Unit::Atomic {
            builds: true,
            steps,
        });
    }
}
