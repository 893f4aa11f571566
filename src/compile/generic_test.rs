//! Compiling a generic test: calling its macro with the relation under test.

use std::sync::Arc;

use super::Body;
use super::body::RenderedBody;
use super::host::NodeHost;
use super::query::{Author, Query};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::spec::Materialization;
use crate::jinja::{Map, Mode, Value};
use crate::manifest::{GenericTest, Subject};

pub(super) fn render(host: &Arc<NodeHost>, test: &GenericTest) -> Result<RenderedBody> {
    let explored = host.explore_query(|mode| query(host, test, mode))?;
    Ok(RenderedBody {
        body: Body::Query(explored.results),
        effects: explored.effects,
        columns: None,
    })
}

fn query(host: &Arc<NodeHost>, test: &GenericTest, mode: Mode) -> Result<Query> {
    let node = host.node();
    let render = host.render(mode);
    host.state().cte_inputs.clear();

    let model = model_argument(host, &test.subject, mode)?;
    let test_macro = test.called(&host.compiler.manifest.engine.globals().library, node)?;
    let others = test.rendered_arguments(&render, &node.place)?;
    let arguments: Map = [("model".into(), model)]
        .into_iter()
        .chain(others)
        .collect();
    let sql = render
        .call(test_macro, vec![], arguments, &node.place)?
        .to_string();

    let author = if test_macro.is_built_in() {
        Author::Delsert
    } else {
        Author::User
    };
    host.checked(&sql, author, &|_| node.place.find(&test.test))
}

/// What the test's macro gets as `model`: the relation, or a subquery if the test has a `where`.
fn model_argument(host: &Arc<NodeHost>, subject: &Subject, mode: Mode) -> Result<Value> {
    // A project may have thousands of tests, and most of them need no Jinja for this.
    if !needs_macros(host) {
        let relation = host.relation_of(subject);
        return relation.map_err(|error| Diagnostic::error(error.to_string()));
    }

    let render = host.render(mode);
    let place = &host.node().place;
    match subject {
        Subject::Source(source, table) => render
            .given("a", source.into())
            .given("b", table.into())
            .evaluate("get_where_subquery(source(a, b))", place),
        Subject::Ref(call) | Subject::Function(call) => {
            let expression = match call.version {
                Some(_) => "get_where_subquery(ref(a, version=b))",
                None => "get_where_subquery(ref(a))",
            };
            render
                .given("a", call.name.as_str().into())
                .given("b", call.version.clone().into())
                .evaluate(expression, place)
        }
    }
}

/// Whether the test has a filter, or the project overrides a macro that names the relation.
fn needs_macros(host: &NodeHost) -> bool {
    let node = host.node();
    if matches!(&node.spec.materialization, Materialization::DataTest(test) if test.is_filtered) {
        return true;
    }

    let library = &host.compiler.manifest.engine.globals().library;
    ["get_where_subquery", "ref", "source"]
        .iter()
        .any(|name| library.replacement(&node.package, name).is_some())
}
