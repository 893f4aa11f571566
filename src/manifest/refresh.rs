//! A project's own `should_full_refresh`, which decides whether stored rows are thrown away.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use jiff::Timestamp;

use super::settings::Settings;
use super::{Kind, Manifest, NodeId, values};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::SchemaChange;
use crate::ir::spec::Materialization;
use crate::jinja::{Host, Macro, Map, Mode, Outcome, Value, fail, python, record};
use crate::options::Options;
use crate::sql::{Column, Relation, RelationKind};

const MACRO: &str = "should_full_refresh";

/// Asks the macro about each incremental model. The model gets the answer, or the error.
pub(super) fn ask_project(manifest: &mut Manifest, options: &Options) {
    let library = manifest.engine.globals().library.clone();
    for id in manifest.ids() {
        let node = &manifest[id];
        // dbt asks about seeds and materialized views too, but their rows are the same whatever
        // the macro says.
        if node.spec.incremental().is_none() || !node.enabled || !node.errors.is_empty() {
            continue;
        }
        let Some(own) = library.of_project(&node.package, MACRO) else {
            continue;
        };

        let host = Arc::new(RefreshHost::new(manifest, id, options));
        let answer = ask(manifest, id, own, host.clone());

        let node = &mut manifest.nodes[id.0];
        node.reads_clock |= host.read_clock.load(Relaxed);
        match answer {
            Ok(is_refreshed) => {
                if let Materialization::Incremental(model) = &mut node.spec.materialization {
                    model.is_refreshed = is_refreshed;
                }
            }
            Err(error) => node.errors.push(error),
        }
    }
}

/// Has no incremental model drop a column. Where rows decide the columns, as in a pivot, one that a
/// part of the rows lacks has not gone.
pub(super) fn keep_columns(manifest: &mut Manifest) {
    for node in &mut manifest.nodes {
        if let Materialization::Incremental(model) = &mut node.spec.materialization
            && model.on_schema_change == SchemaChange::SyncAllColumns
        {
            model.on_schema_change = SchemaChange::AppendNewColumns;
        }
    }
}

/// Whether this run refreshes the model.
fn ask(manifest: &Manifest, id: NodeId, own: &Arc<Macro>, host: Arc<RefreshHost>) -> Result<bool> {
    let node = &manifest[id];
    let is_requested = !node.spec.keeps_rows();

    // dbt does not ask about a microbatch model unless a refresh is requested.
    if node.spec.is_microbatch() && !is_requested {
        return Ok(false);
    }

    let render = manifest.engine.with(host, &node.package, Mode::Execute);
    let is_refreshed = match render.call(own, vec![], Map::new(), &node.place) {
        Ok(answer) => answer.is_true(),
        // Doing without the macro is safe only where that keeps the rows.
        Err(_) if !is_requested && node.spec.ignores_overrides => false,
        Err(error) => {
            let context = format!("the project's `{MACRO}` decides on `{}`", node.label());
            return Err(error.note(context, None));
        }
    };

    if node.spec.is_microbatch() && !is_refreshed {
        let error = Diagnostic::error(format!(
            "the project's `{MACRO}` keeps the rows of `{}`, so dbt would load every batch again over them",
            node.label()
        ));
        let help =
            "to do that, give --event-time-start and --event-time-end instead of a full refresh";
        return Err(error.at(own.template.place()).help(help));
    }
    Ok(is_refreshed)
}

/// What the macro may see. Its answer picks the script's steps, so it cannot ask the database.
struct RefreshHost {
    this: Value,
    model: Value,
    settings: Settings,
    kind: Kind,
    relation: Relation,
    now: Timestamp,
    read_clock: AtomicBool,
}

impl RefreshHost {
    fn new(manifest: &Manifest, id: NodeId, options: &Options) -> Self {
        let node = &manifest[id];
        Self {
            this: values::of_relation(node.relation.clone(), manifest.dialect).into(),
            model: manifest.model_value(id),
            settings: node.settings.clone(),
            kind: node.kind(),
            relation: node.relation.clone(),
            now: options.clock.now,
            read_clock: AtomicBool::new(false),
        }
    }
}

fn too_late(what: &str) -> minijinja::Error {
    fail(format!(
        "`{MACRO}` cannot depend on {what}, because delsert needs its answer before the run"
    ))
}

impl Host for RefreshHost {
    fn value(&self, name: &str) -> Option<Value> {
        // An error as a value fails the template only if the template uses it.
        Some(match name {
            "this" => self.this.clone(),
            "model" => self.model.clone(),
            "schema" => self.relation.schema.as_str().into(),
            "database" => self.relation.database.as_str().into(),
            "run_started_at" => self
                .clock()
                .map_or_else(Value::from, python::datetime::instant),
            "graph" => record(values::SECTIONS_OF_GRAPH.map(|it| (it, too_late("`graph`").into()))),
            "selected_resources" | "invocation_id" => too_late(&format!("`{name}`")).into(),
            _ => return None,
        })
    }

    fn setting(&self, name: &str) -> Option<Value> {
        values::config_member(&self.settings, self.kind, name)
    }

    fn is_incremental(&self) -> Outcome<bool> {
        Err(too_late("`is_incremental()`"))
    }

    fn columns(&self, _: &Relation) -> Outcome<Vec<Column>> {
        Err(too_late("a relation's columns"))
    }

    fn kind_of(&self, _: &Relation) -> Outcome<Option<RelationKind>> {
        Err(too_late("whether a relation exists"))
    }

    fn query(&self, _: &str) -> Outcome {
        Err(too_late("a query"))
    }

    fn clock(&self) -> Outcome<Timestamp> {
        self.read_clock.store(true, Relaxed);
        Ok(self.now)
    }
}
