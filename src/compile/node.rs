//! Compiling one node: its body, then the rest of its script, or else the report of its failure.

use std::slice;
use std::sync::Arc;

use super::body::{self, RenderedBody};
use super::host::NodeHost;
use super::{
    Body, Compiled, Compiler, Finished, alterations, bare, deferral, doubt, external, hooks,
    messages, probed, query_comment, seed, shown, statements,
};
use crate::diagnostic::{Diagnostic, Level, Result, locked};
use crate::dialect::Placeholders;
use crate::ir::ForeignTable;
use crate::jinja::{Mode, Template};
use crate::live::Session;
use crate::manifest::{Graph, Kind, Node, NodeId, Resource};
use crate::sql::RelationKind;

/// `None` for a node that is not selected, has no script, or fails.
pub(super) fn compile(compiler: &Arc<Compiler>, id: NodeId) -> Option<Compiled> {
    let node = &compiler.manifest[id];
    let is_selected = compiler.selected[id.0];
    let session = new_session(compiler, id);
    shown::prepare(compiler, id, &session);
    let host = NodeHost::new(compiler, id, &session, None);

    let mut finished = Finished::default();
    let result = render(&host, &mut finished);
    if is_selected || node.is_ephemeral() {
        locked(&compiler.wanted).queries.extend(session.probes());
    }

    let is_asking = host.leave_question(result.as_ref().err());

    let outcome = match result {
        Ok(outcome) => outcome,
        Err(error) => {
            report(compiler, id, &error, is_asking);
            // A node that waits for a probe has the version that it will have after it.
            if finished.version == 0 {
                finished.version = probed::version(&host, None);
            }
            finished.error = Some(error.at(node.place.clone()));
            None
        }
    };
    if node.is_deferred() {
        deferral::describe_counterpart(&host, &mut finished);
    }
    if host.is_staged() {
        host.qualify_columns(outcome.as_ref(), is_asking, &mut finished);
    }
    if compiler.options.traces_lineage {
        let trace = host.take_trace(&finished);
        locked(&compiler.traces).insert(id, trace);
    }
    compiler.finished[id.0].get_or_init(|| finished);
    outcome
}

/// Reports why a node has failed, if anybody is to know. `is_asking` says that a probe may mend it.
fn report(compiler: &Compiler, id: NodeId, error: &Diagnostic, is_asking: bool) {
    let node = &compiler.manifest[id];
    if compiler.shown(id).is_some() {
        return report_failure(compiler, node, &shown::with_own_probe(error.clone()));
    }
    if node.kind() == Kind::Analysis {
        return bare::report_analysis(compiler, node, error);
    }
    if !compiler.selected[id.0] || is_asking {
        return;
    }
    if !node.errors.is_empty() || !is_never_run(compiler, id) {
        return report_failure(compiler, node, error);
    }

    // A blank file was reported when it was read.
    if !node.is_blank {
        let outcome = format!("nothing reads `{}`, so it is left out", node.label());
        let warning = error.clone().with_level(Level::Warning);
        let warning = warning.at(node.place.clone()).note(outcome, None);
        compiler.diagnostics.push(warning);
    }
}

fn new_session(compiler: &Compiler, id: NodeId) -> Arc<Session> {
    let node = &compiler.manifest[id];
    let dialect = compiler.manifest.dialect;
    let own = compiler.stage.get().and_then(|it| it.catalog_of(id));
    let catalog = own.unwrap_or(&compiler.catalog).clone();
    let session = Session::new(dialect.syntax(), catalog, compiler.options.clock);
    session.allow_any_columns(dialect.any_columns().is_some());

    // Some engines can put a value into a query that they run, but not into a view's definition.
    let needed = match node.builds() {
        None | Some(RelationKind::Table) => Placeholders::InQueries,
        Some(_) if node.spec.external().is_some() => Placeholders::InQueries,
        Some(_) => Placeholders::Everywhere,
    };
    session.allow_placeholders(dialect.facts().placeholders >= needed);
    session
}

/// Fills `finished` as soon as the body is rendered, so that a broken hook does not hide the node's
/// columns from those downstream.
fn render(host: &Arc<NodeHost>, finished: &mut Finished) -> Result<Option<Compiled>> {
    let node = host.node();
    if let Some(error) = node.errors.first() {
        return Err(error.clone());
    }

    if let Some(show) = host.compiler.shown(host.id) {
        shown::check(node, show)?;
        shown::keep(host, &body::render(host, finished)?, show)?;
        return Ok(None);
    }

    let body = body::render(host, finished)?;
    bare::keep(host, &body, finished);
    host.trace_effects(&body.effects);
    finished.columns = match (&body.body, &body.columns) {
        (Body::Seed(..), Some(declared)) => Some(seed::as_listed(declared, host.syntax())),
        (_, columns) => columns.clone(),
    };
    if let Body::Seed(_, survey) = &body.body {
        finished.survey = Some(survey.clone());
    }
    if let Some(branches) = body.body.branches() {
        finished.sql = branches.first().map(|it| it.item.sql.clone());
    }
    finished.runs = alterations::runs(&body.effects);
    if node.builds().is_some() || node.is_ephemeral() {
        finished.doubt = doubt::of_built(node, host.state().doubt.take());
        finished.version = probed::version(host, body.columns.as_ref());
        probed::apply(host, &body.body, finished);
    }

    if !host.is_selected() || !node.has_script() {
        return Ok(None);
    }
    let mut compiled = complete(host, body)?;
    host.keep_out_of_deferred(&mut compiled)?;
    Ok(Some(compiled))
}

/// Whether it is an ephemeral model that is part of no script.
fn is_never_run(compiler: &Compiler, id: NodeId) -> bool {
    let manifest = &compiler.manifest;
    if !manifest[id].is_ephemeral() {
        return false;
    }
    let readers = Graph::reach([id], usize::MAX, |id| manifest.graph.children(id));
    !readers.iter().any(|&reader| manifest[reader].has_script())
}

fn report_failure(compiler: &Compiler, node: &Node, error: &Diagnostic) {
    let errors = match &node.errors[..] {
        [] => slice::from_ref(error),
        declared => declared,
    };
    for error in errors {
        let mut error = compiler.manifest.stopping(node, error.clone());
        if matches!(node.resource, Resource::Operation(_)) && !locked(&compiler.wanted).is_empty() {
            let note = "to probe for an operation, add `--probe` to this command";
            error = error.note(note, None);
        }
        compiler.diagnostics.push(error);
    }

    // The first look-up that failed hides the others, so the probe is to describe every input.
    for &parent in &node.parents {
        let input = &compiler.manifest[parent];
        if !input.is_ephemeral() {
            compiler.want(input.read_relation());
        }
    }
}

/// Adds all that a script needs besides its body.
fn complete(host: &Arc<NodeHost>, rendered: RenderedBody) -> Result<Compiled> {
    let node = host.node();
    let dialect = host.dialect();
    host.state().own_columns.clone_from(&rendered.columns);
    if let Some(branches) = rendered.body.branches()
        && !node.spec.hooks.is_empty()
    {
        host.state().query = Some(branches.clone());
    }

    // A hook may be any statement, and not only a query.
    let fills_any_statement = dialect.facts().placeholders == Placeholders::Everywhere;
    host.session.allow_placeholders(fills_any_statement);

    let file = external::file_of(host, node)?;
    let mut pre_hooks = hooks::before_build(host)?;
    let mut post_hooks = vec![];
    let mut descriptions = vec![];
    let mut foreign_tables = vec![];
    if node.makes_object() {
        host.state().after_build = true;
        post_hooks = hooks::render_all(host, &node.spec.hooks.post)?;
        descriptions = render_descriptions(host)?;
        foreign_tables = render_foreign_tables(host)?;
    }

    messages::say_in_transaction(&mut pre_hooks);
    messages::say_in_transaction(&mut post_hooks);

    let actions = statements::actions(rendered.effects, dialect)
        .map_err(|fault| Diagnostic::error(fault.message))?;
    Ok(Compiled {
        id: host.id,
        body: rendered.body,
        actions,
        columns: rendered.columns,
        pre_hooks,
        post_hooks,
        reads_clock: host.reads_clock(),
        run_id: host.session.settled_id(),
        descriptions,
        foreign_tables,
        deferred_keys: vec![],
        file,
        query_comment: query_comment::render(&host.compiler, host.id),
        inherited_timeout: None,
    })
}

fn render_descriptions(host: &Arc<NodeHost>) -> Result<Vec<(Option<String>, String)>> {
    let node = host.node();
    let place = node.properties_place.as_ref().unwrap_or(&node.place);
    let mut descriptions = vec![];
    for description in &node.spec.descriptions {
        let template = Template::detached(description.template.as_str(), place.clone());
        let text = host.render(Mode::Setting).text(&template)?;
        descriptions.push((description.column.clone(), text));
    }
    Ok(descriptions)
}

fn render_foreign_tables(host: &Arc<NodeHost>) -> Result<Vec<(String, ForeignTable)>> {
    let node = host.node();
    let Some(contract) = &node.spec.contract else {
        return Ok(vec![]);
    };

    let mut tables = vec![];
    for to in contract.foreign_tables() {
        let template = node.foreign_table_template(to);
        let name = host.render(Mode::Execute).text(&template)?;
        let table = statements::foreign_table(name, host.syntax());
        tables.push((to.to_owned(), table));
    }
    Ok(tables)
}
