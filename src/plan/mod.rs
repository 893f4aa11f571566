//! From a compiled node to its steps. Order and decisions are made here, once for every engine.

mod contract;
mod extras;
mod history;
mod hooks;
mod incremental;
mod overrides;
mod seed;
mod tests;

use crate::compile::{Body, Compiled};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, standard};
use crate::ir::spec::{Fragment, Materialization, Origin};
use crate::ir::{
    Build, Condition, Content, Definition, Guarded, Load, Plan, Query, RunHook, Step, Unit,
};
use crate::manifest::{Graph, Kind, Manifest, Node, Phase, Resource};
use crate::options::Options;
use crate::sql::edit::KeyPart;
use crate::sql::{Columns, Relation, RelationKind};

/// How many views further downstream than its own children a script names as rebuilt.
const FURTHER_VIEWS: usize = 16;

struct Planner<'a> {
    node: &'a Node,
    compiled: &'a Compiled,
    manifest: &'a Manifest,
    dialect: &'static dyn Dialect,
    options: &'a Options,
    /// With its name as stored.
    relation: Relation,
    steps: Vec<Guarded<Step>>,
}

/// `selected` tells, by node, what the same compile builds.
pub fn plan(
    compiled: &Compiled,
    manifest: &Manifest,
    selected: &[bool],
    options: &Options,
) -> Result<Plan> {
    let (node, dialect) = (&manifest[compiled.id], manifest.dialect);
    overrides::refuse(node, &manifest.engine.globals().library)?;
    node.check_features(dialect)?;
    node.config_faults.check_script()?;

    let planner = Planner {
        node,
        compiled,
        manifest,
        dialect,
        options,
        relation: node.relation.stored(dialect.syntax()),
        steps: vec![],
    };
    let (name, relation) = (node.label(), planner.relation.clone());
    let indexes_of_hooks = planner.indexes_of_hooks();
    let units = planner.units()?;

    let is_view = |node: &Node| node.builds().is_none_or(|kind| kind != RelationKind::Table);
    let mut below = Graph::reach([compiled.id], 1, |id| manifest.graph.children(id));
    let (children, mut at) = (below.len(), 0);
    while at < below.len() {
        let further = manifest.graph.children(below[at]).iter().filter(|&&id| {
            is_view(&manifest[id]) && manifest[id].kind() == Kind::Model
                || manifest[below[at]].is_ephemeral()
        });
        let room = if manifest[below[at]].is_ephemeral() {
            4 * FURTHER_VIEWS
        } else {
            FURTHER_VIEWS
        };
        let new: Vec<_> = further
            .take((children + room).saturating_sub(below.len()))
            .filter(|id| !below.contains(id))
            .collect();
        below.extend(new);
        at += 1;
    }
    let rebuilt = below
        .into_iter()
        .filter(|&id| selected[id.0] && manifest[id].builds().is_some());
    Ok(Plan {
        name,
        summary: summary(node, &relation, &units),
        relation,
        units,
        indexes_of_hooks,
        run_end: manifest.last_hook.map(|_| manifest.profile.schema.clone()),
        run_hook: match node.resource {
            Resource::Hook(Phase::RunStart, _) => Some(RunHook::Start),
            Resource::Hook(..) if manifest.last_hook == Some(compiled.id) => Some(RunHook::Last),
            Resource::Hook(..) => Some(RunHook::End),
            _ => None,
        },
        session: manifest.profile.session.clone(),
        rebuilt_next: rebuilt
            .map(|id| manifest[id].relation.stored(dialect.syntax()))
            .collect(),
    })
}

fn summary(node: &Node, relation: &Relation, units: &[Unit]) -> String {
    let key = |load: &Load| {
        load.key
            .iter()
            .map(KeyPart::as_written)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let loading = |step: &Guarded<Step>| match &step.item {
        _ if node.kind() == Kind::Snapshot => {
            Some("Builds {}, or adds the new versions of its rows.".to_owned())
        }
        Step::Replace(load) => Some(format!(
            "Builds {{}}, or replaces the rows whose key ({}) the batch has.",
            key(load)
        )),
        Step::Merge(load, _) => Some(format!(
            "Builds {{}}, or merges the batch by its key ({}).",
            key(load)
        )),
        Step::Append(_) => Some("Builds {}, or appends the batch.".to_owned()),
        Step::Batches(window, _) => Some(format!("Loads {{}} one {} at a time.", window.period)),
        _ => None,
    };
    let mut steps = units.iter().flat_map(|unit| {
        if let Unit::Atomic { steps, .. } = unit {
            &steps[..]
        } else {
            &[]
        }
    });
    match (steps.find_map(loading), node.builds()) {
        (Some(sentence), _) => sentence.replacen("{}", &relation.to_string(), 1),
        (None, Some(kind)) => format!("Builds the {} {relation}.", kind.name().replace('_', " ")),
        (None, None) => {
            format!(
                "Runs the {} {}.",
                if node.kind() == Kind::Operation {
                    "hook"
                } else {
                    "test"
                },
                node.label()
            )
        }
    }
}

impl Planner<'_> {
    fn push(&mut self, when: &[Condition], step: Step) {
        self.steps.push(Guarded {
            when: when.to_vec(),
            item: step,
        });
    }

    fn check(&mut self, when: &[Condition], query: String) {
        self.push(
            when,
            Step::Check {
                query,
                may_warn: false,
            },
        );
    }

    fn atomic(&mut self, builds: bool) -> Option<Unit> {
        (!self.steps.is_empty()).then(|| Unit::Atomic {
            builds,
            steps: std::mem::take(&mut self.steps),
        })
    }

    fn work_table(&self, purpose: &str) -> Relation {
        self.dialect.work_table(&self.relation, purpose)
    }

    fn lacks(&self, feature: &str) -> Diagnostic {
        self.dialect.lacks(&self.node.label(), feature)
    }

    /// A piece of the user's SQL from the config, fit for this engine.
    fn fragment(&self, fragment: &Fragment) -> Result<String> {
        self.with_native_casts(&fragment.value, fragment.origin)
    }

    fn with_native_casts(&self, sql: &str, origin: Origin) -> Result<String> {
        self.dialect.with_native_casts(sql).map_err(|fault| {
            self.node
                .invalid(origin, format!("cannot be used: {}", fault.message))
        })
    }

    fn units(mut self) -> Result<Vec<Unit>> {
        let compiled = self.compiled;
        let mut units = vec![];
        // A perishable script refuses before even its outer hooks.
        let outer_hooks = compiled.pre_hooks.iter().any(|hook| !hook.in_transaction);
        if compiled.reads_clock && !self.options.clock.pinned {
            self.check(
                &[],
                standard::not_expired(self.dialect, &self.node.label(), self.options.clock.now),
            );
            units.extend(outer_hooks.then(|| self.atomic(false)).flatten());
        }
        units.extend(self.outer_hooks(&compiled.pre_hooks)?);
        if !matches!(compiled.body, Body::UnitTest(_)) {
            self.effects(&compiled.effects)?;
        }
        self.inner_hooks(&compiled.pre_hooks)?;
        match (&compiled.body, &self.node.spec.materialization) {
            (Body::Query(query, _), Materialization::DataTest(test)) => {
                units.extend(self.data_test(test, query)?);
                return Ok(units);
            }
            (Body::Query(query, columns), _) => self.model(query, columns)?,
            (Body::Snapshot(query, columns, expressions), Materialization::Snapshot(snapshot)) => {
                self.history(snapshot, query, columns.as_ref(), expressions)?;
            }
            (Body::Seed(rows, _), _) => self.seed(rows)?,
            (Body::UnitTest(test), _) => self.unit_test(test)?,
            (Body::Nothing | Body::Snapshot(..), _) => {}
        }
        let builds = self.node.builds().is_some();
        if builds {
            self.finish_relation()?;
        }
        let after = self.hooks_after_commit(&compiled.post_hooks)?;
        units.extend(self.atomic(builds));
        units.extend(self.outer_hooks(after)?);
        Ok(units)
    }

    /// Runs the post-hooks, and applies `grants` and `persist_docs`. Whichever comes later has the last word, and as in
    /// dbt that is the config on a table model, and the hooks on everything else.
    fn finish_relation(&mut self) -> Result<()> {
        let compiled = self.compiled;
        let config_is_last = self.node.spec.is_table_model();

        if !self.node.spec.grants.is_empty() {
            self.push(&[], Step::Revoke);
        }
        if !config_is_last {
            self.grants_and_comments()?;
        }
        self.inner_hooks(&compiled.post_hooks)?;
        self.push(&[], Step::CarryOver);
        if config_is_last {
            self.grants_and_comments()?;
        }
        Ok(())
    }

    fn model(&mut self, query: &Query, columns: &[Option<Columns>]) -> Result<()> {
        self.refuse_repeated_columns(columns)?;
        let kind = self.node.builds().unwrap_or(RelationKind::Table);
        if let Some(model) = self.node.spec.incremental() {
            return self.incremental(model, query, columns);
        }
        if self.node.spec.is_protected {
            let message = format!(
                "{} is a table, and `full_refresh: false` forbids replacing it; drop it, or take that config off `{}`",
                self.relation,
                self.node.label()
            );
            self.push(&[], Step::Protect(message));
        }
        self.build_from(&[], kind, query, columns)
    }

    fn refuse_repeated_columns(&self, alternatives: &[Option<Columns>]) -> Result<()> {
        let syntax = self.dialect.syntax();
        for columns in alternatives.iter().flatten() {
            if let Some(twice) = columns.iter().find(|column| {
                columns
                    .find(&column.name, syntax)
                    .is_some_and(|first| !std::ptr::eq(first, *column))
            }) {
                let error = Diagnostic::error(format!(
                    "`{}` selects two columns named `{}`",
                    self.node.label(),
                    twice.name
                ));
                return Err(error
                    .at(self.node.place.find(&twice.name))
                    .help("give one of them an alias"));
            }
        }
        Ok(())
    }

    /// Builds the relation from a query, under its contract if it has one.
    fn build_from(
        &mut self,
        when: &[Condition],
        kind: RelationKind,
        query: &Query,
        columns: &[Option<Columns>],
    ) -> Result<()> {
        let (query, definition) = self.under_contract(when, query, columns)?;
        self.build(
            when,
            kind,
            Content::Query(query),
            definition.filter(|_| kind == RelationKind::Table),
        )
    }

    fn build(
        &mut self,
        when: &[Condition],
        kind: RelationKind,
        content: Content,
        definition: Option<Definition>,
    ) -> Result<()> {
        let facts = self.dialect.facts();
        if let Some(long) = [&self.relation.schema, &self.relation.identifier]
            .into_iter()
            .find(|name| !(facts.name_fits)(name) || name.is_empty() || name.contains('\0'))
        {
            return Err(Diagnostic::error(format!(
                "`{long}` is too long or too odd for a name on {}",
                facts.name
            ))
            .help("set a shorter `alias` or `schema`"));
        }
        let indexes = self.indexes()?;
        let unlogged = self.node.spec.unlogged;
        self.push(
            when,
            Step::Build(Build {
                kind,
                content,
                definition,
                indexes,
                unlogged,
            }),
        );
        Ok(())
    }
}
