//! Rendering a node's hooks into statements.

use std::sync::Arc;

use super::host::{Branching, NodeHost};
use super::{Compiled, Hook, operation, statements};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::spec::{self, Materialization, Origin, Spec};
use crate::jinja::Template;
use crate::manifest::{Manifest, Phase, Resource, read_hook};
use crate::sql::{self, Fault};

/// The hooks that run before a node's body. A project hook has no body, and is its own pre-hook.
pub(super) fn before_build(host: &Arc<NodeHost>) -> Result<Vec<Hook>> {
    let node = host.node();
    if let Resource::Hook(_, template) = &node.resource {
        let hook = render(host, template, None)?;
        host.extend_graph();
        return Ok(vec![hook]);
    }
    if let Resource::Operation(call) = &node.resource {
        return Ok(vec![operation::render(host, call)?]);
    }

    let mut hooks = vec![];
    if node.makes_object() {
        hooks = render_all(host, &node.spec.hooks.pre)?;
    }
    if runs_header(&node.spec, host.compiler.options.store_failures) {
        hooks.extend(render_all(host, &node.spec.hooks.header)?);
    }
    Ok(hooks)
}

/// dbt runs all the project hooks of one phase in one session, so a timeout holds for those after it.
pub(super) fn pass_on_timeouts(manifest: &Manifest, nodes: &mut [Compiled]) {
    for phase in [Phase::RunStart, Phase::RunEnd] {
        let mut lasting = None;
        for node in nodes.iter_mut().filter(|it| manifest[it.id].is_hook(phase)) {
            node.inherited_timeout.clone_from(&lasting);
            for statement in node.pre_hooks.iter().flat_map(Hook::certain_statements) {
                statement.update_timeout(&mut lasting);
            }
        }
    }
}

/// dbt puts `sql_header` only before the statement that makes a table or a view from a query.
pub(super) fn runs_header(spec: &Spec, store_failures: bool) -> bool {
    match spec.materialization {
        Materialization::Seed(_) | Materialization::MaterializedView => false,
        _ => spec.writes(store_failures),
    }
}

pub(super) fn render_all(host: &Arc<NodeHost>, configured: &[spec::Hook]) -> Result<Vec<Hook>> {
    let mut hooks = vec![];
    for hook in configured {
        hooks.push(render(host, &host.node().hook_template(hook), Some(hook))?);
    }
    Ok(hooks)
}

/// Renders a hook a second time if it turns out to need a branch for each kind of run. See [`Branching`].
fn render(host: &Arc<NodeHost>, template: &Template, config: Option<&spec::Hook>) -> Result<Hook> {
    host.state().branching = Branching::Unasked;
    let rendered = render_once(host, template, config);
    if rendered.is_ok() || host.state().branching != Branching::Withheld {
        return rendered;
    }
    host.state().branching = Branching::Allowed;
    render_once(host, template, config)
}

/// A project hook has no `config`, and runs outside a transaction.
fn render_once(
    host: &Arc<NodeHost>,
    template: &Template,
    config: Option<&spec::Hook>,
) -> Result<Hook> {
    let dialect = host.dialect();
    let origin = config.map_or(Origin::RUN_HOOK, |hook| hook.origin);
    let mut in_transaction = config.is_some_and(|hook| hook.in_transaction);
    let invalid = |fault: Fault| {
        let message = format!("in a hook of `{}`: {}", host.node().label(), fault.message);
        Diagnostic::error(message).at(template.place())
    };

    let is_same = |a: &String, b: &String| a.trim() == b.trim();
    let mut explored = host.explore(&template.place(), is_same, |mode| {
        let render = host.render(mode);
        let mut text = render.text(template)?;
        host.note_added_to_graph(&render);

        // `{{ after_commit(...) }}` inside a hook's text gives a hook in turn.
        let inner = read_hook(&text.as_str().into(), origin);
        if inner.template != text {
            in_transaction = inner.in_transaction;
            let inner_template = Template::detached(inner.template, template.place());
            text = host.render(mode).text(&inner_template)?;
        }

        // It is checked here so that a branch whose SQL is broken fails only the runs that take it.
        sql::statements(&text, dialect.syntax()).map_err(invalid)?;
        let native = dialect.with_native_casts(&text).map_err(invalid)?;
        Ok(host.session.settled(native))
    })?;

    let mut actions = vec![];
    if host.session.reads_results() {
        actions.extend(host.finish_results(&mut explored, &template.place())?);
    }

    let mut branches = vec![];
    for branch in &explored.results {
        let statements = statements::statements(&branch.item, dialect).map_err(invalid)?;
        branches.push(branch.with(statements));
    }
    actions.extend(statements::actions(explored.effects, dialect).map_err(invalid)?);
    Ok(Hook {
        actions,
        branches,
        in_transaction,
        origin,
    })
}
