//! Compiling a generic test: calling its macro with the relation under test.

use std::sync::Arc;

use super::Body;
use super::body::RenderedBody;
use super::host::NodeHost;
use super::query::{Author, Query};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::jinja::{Map, Mode, Value};
use crate::manifest::{GenericTest, Node, NodeId, Subject};
use crate::sql::scan;

pub(super) fn render(host: &Arc<NodeHost>, test: &GenericTest) -> Result<RenderedBody> {
    let explored = host.explore_query(|mode| host.as_query(|| query(host, test, mode)))?;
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

    let author = if !test_macro.is_built_in() {
        Author::User
    } else if has_only_right_names(host, test) {
        Author::Delsert
    } else {
        Author::DelsertWithUsersNames
    };
    let locate = |span| place_of(sql.get(span).unwrap_or_default(), test, &node.place);
    host.checked(&sql, author, &locate)
}

/// Where the YAML has a word of the test's SQL, or else the test's name.
fn place_of(word: &str, test: &GenericTest, place: &Location) -> Location {
    let word = word.trim_matches(['"', '`']);
    let has_word = |value: &Value| !word.is_empty() && value.to_string().contains(word);
    if test.argument("column_name").is_some_and(has_word)
        && let Some(column) = place.entry_under("columns")
    {
        return column.find(word);
    }
    if test.arguments.values().any(has_word) {
        return place.find(word);
    }
    place.find(&test.test)
}

/// Whether one of our own tests needs no parsing, as nearly all do: its arguments are plain names
/// of columns, or nothing is known of what it reads.
fn has_only_right_names(host: &NodeHost, test: &GenericTest) -> bool {
    let node = host.node();
    let manifest = &host.compiler.manifest;
    let Ok(subject) = manifest.resolve(&test.subject, &node.package) else {
        return true;
    };
    // `relationships` has a second parent, unless it points at its own model.
    let other = node.parents.iter().copied().find(|&id| id != subject);

    let is_right = |id: NodeId, argument: &str| {
        let Some(name) = test.argument(argument) else {
            return true;
        };
        let columns = host.inferred_columns(id);
        let Some(columns) = columns.or_else(|| host.listed_columns(manifest[id].read_relation()))
        else {
            return true;
        };
        let syntax = host.syntax();
        let tokens = name.as_str().and_then(|name| scan::scan(name, syntax).ok());
        let Some([token]) = tokens.as_deref() else {
            return false;
        };
        let name = token.name(syntax);
        !is_filtered(node) && name.is_some_and(|name| columns.find(&name, syntax).is_some())
    };
    is_right(subject, "column_name") && is_right(other.unwrap_or(subject), "field")
}

fn is_filtered(node: &Node) -> bool {
    node.spec.data_test().is_some_and(|test| test.is_filtered)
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
    if is_filtered(node) {
        return true;
    }

    let library = &host.compiler.manifest.engine.globals().library;
    ["get_where_subquery", "ref", "source"]
        .iter()
        .any(|name| library.replacement(&node.package, name).is_some())
}
