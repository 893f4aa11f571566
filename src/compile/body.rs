//! Rendering the body of each kind of node, and finding the columns that it builds.

use std::sync::Arc;

use super::host::NodeHost;
use super::wrong_names::{self, WrongName};
use super::{Body, Finished, doubt, function, generic_test, seed, snapshot, unit_test};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Guarded;
use crate::jinja::Template;
use crate::live::Effect;
use crate::manifest::{Graph, Node, NodeId, Resource};
use crate::sql::{Column, Columns, RelationKind};

pub(super) struct RenderedBody {
    pub body: Body,
    /// What rendering it left for the script to do first.
    pub effects: Vec<Guarded<Effect>>,
    /// The columns of the node's relation, if they are known.
    pub columns: Option<Columns>,
}

impl RenderedBody {
    pub const NOTHING: Self = Self {
        body: Body::Nothing,
        effects: vec![],
        columns: None,
    };
}

pub(super) fn render(host: &Arc<NodeHost>, finished: &mut Finished) -> Result<RenderedBody> {
    let node = host.node();
    node.config_faults.check_query()?;

    let is_inlined = node.is_ephemeral() && host.compiler.shown(host.id).is_none();
    match &node.resource {
        Resource::Model(template) if is_inlined => ephemeral(host, template, finished),
        _ if node.is_blank => Ok(RenderedBody::NOTHING),
        Resource::Model(template)
        | Resource::SingularTest(template)
        | Resource::Analysis(template) => query(host, template),
        Resource::GenericTest(test) => generic_test::render(host, test),
        Resource::Snapshot(template) => snapshot::render(host, template),
        Resource::UnitTest(_) => unit_test::render(host),
        Resource::Seed(path) => seed::read(host, path),
        Resource::Source(_)
        | Resource::Hook(..)
        | Resource::Operation(_)
        | Resource::Exposure(_)
        | Resource::SemanticModel(_)
        | Resource::Metric
        | Resource::SavedQuery
        | Resource::Group => Ok(RenderedBody::NOTHING),
        Resource::Function(template) => function::render(host, template),
        Resource::ForeignFunction(language) => Err(not_sql(node, &format!("{language} function"))),
        Resource::PythonModel => Err(not_sql(node, "Python model")),
    }
}

fn not_sql(node: &Node, what: &str) -> Diagnostic {
    let message = format!("`{}` is a {what}, and delsert writes only SQL", node.name);
    Diagnostic::error(message).help(node.how_to_exclude())
}

fn ephemeral(
    host: &Arc<NodeHost>,
    template: &Template,
    finished: &mut Finished,
) -> Result<RenderedBody> {
    let place = &host.node().place;
    let explored = host
        .session
        .explore(place, |mode| host.query_of(template, mode));
    host.print_messages();
    let explored = explored?;
    host.trace_effects(&explored.effects);

    let queries: Vec<_> = explored
        .results
        .iter()
        .map(|it| it.with(&it.item))
        .collect();
    host.state().doubt = doubt::of_branches(host.node(), &queries);
    report_unread(host, wrong_names::of_branches(&queries));

    let Some(first) = explored.results.into_iter().next() else {
        return Ok(RenderedBody::NOTHING);
    };
    let query = first.item;
    let columns = query.columns.clone();

    // Its readers can share the SQL only if it asks nothing of their scripts.
    if explored.effects.is_empty() && !host.reads_clock() && query.sql.is_fixed() {
        finished.inlined = Some(Box::new(query));
    }
    Ok(RenderedBody {
        columns,
        ..RenderedBody::NOTHING
    })
}

/// Reports an ephemeral model's wrong names, unless a selected node reads it and will report them.
fn report_unread(host: &NodeHost, wrong_names: Vec<WrongName>) {
    if wrong_names.is_empty() {
        return;
    }
    let compiler = &host.compiler;
    let manifest = &compiler.manifest;
    let through_ephemeral = |id: NodeId| {
        if manifest[id].is_ephemeral() {
            manifest.graph.children(id)
        } else {
            &[]
        }
    };
    let mut readers = Graph::reach([host.id], usize::MAX, through_ephemeral);
    readers.retain(|&id| manifest[id].has_script());

    for wrong in wrong_names {
        if readers.is_empty() {
            host.report_name(wrong.softened("nothing reads this ephemeral model"));
        } else if !readers.iter().any(|id| compiler.selected[id.0]) {
            host.report_name(wrong);
        }
    }
}

fn query(host: &Arc<NodeHost>, template: &Template) -> Result<RenderedBody> {
    // Only a microbatch's query reads windows of its inputs. Its hooks read them whole.
    host.state().windowed = host.node().spec.is_microbatch();
    let explored = host.explore_template(template)?;
    host.state().windowed = false;

    host.check_config_names(&explored.results);

    let declared = contract_columns(host);
    if declared.is_some() {
        host.state().doubt = None;
    }
    let first_build = explored.results.first();
    let columns = declared.or_else(|| first_build?.item.columns.clone());
    Ok(RenderedBody {
        body: Body::Query(explored.results),
        effects: explored.effects,
        columns,
    })
}

/// An enforced contract fixes a table's columns, their order and their types.
fn contract_columns(host: &NodeHost) -> Option<Columns> {
    let spec = &host.node().spec;
    let contract = spec.contract.as_ref()?;
    if spec.builds() == Some(RelationKind::View) {
        return None;
    }

    let columns = contract.columns.iter().map(|column| Column {
        name: column.name.as_str().into(),
        data_type: match column.data_type.as_str() {
            "" => None,
            declared => host.syntax().typing.listed(declared),
        },
    });
    Some(columns.collect())
}
