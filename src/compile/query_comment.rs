//! Rendering the project's `query-comment` for one node.
//!
//! It changes no row, so a comment that cannot be rendered is a warning and stops no compile.

use std::sync::Arc;

use minijinja::value::Object;

use super::Compiler;
use crate::diagnostic::{Diagnostic, Level};
use crate::ir::QueryComment;
use crate::jinja::{Host, Mode, Value, none};
use crate::manifest::{Kind, NodeId};

/// A comment is fixed text. So for each of these values it has only the name, in angle brackets.
const KNOWN_TO_THE_RUN: [&str; 2] = ["invocation_id", "run_started_at"];

/// Answers no `ref` and runs no query, as in dbt.
struct CommentHost;

impl Host for CommentHost {
    fn value(&self, name: &str) -> Option<Value> {
        let is_unknown = KNOWN_TO_THE_RUN.contains(&name);
        is_unknown.then(|| placeholder(name).into())
    }
}

fn placeholder(name: &str) -> String {
    format!("<{name}>")
}

/// `node`, in which a member that the node lacks is an empty text.
#[derive(Debug)]
struct LenientNode(Value);

impl Object for LenientNode {
    fn is_true(self: &Arc<Self>) -> bool {
        true
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match self.0.get_item(key) {
            Ok(member) if member.is_undefined() => Some("".into()),
            Ok(member) => Some(member),
            Err(error) => Some(error.into()),
        }
    }
}

pub(super) fn render(compiler: &Compiler, id: NodeId) -> Option<QueryComment> {
    let manifest = &compiler.manifest;
    let setting = manifest.query_comment.as_ref()?;
    let place = setting.template.place();

    // dbt runs the project's hooks on a connection that belongs to no node.
    let mut node = none();
    let mut connection = "master".to_owned();
    if manifest[id].kind() != Kind::Operation {
        node = Value::from_object(LenientNode(manifest.node_value(id)));
        connection = manifest[id].unique_id();
    }

    let engine = &manifest.engine;
    let root = engine.globals().library.root();
    let rendered = engine
        .with(Arc::new(CommentHost), root, Mode::Execute)
        .given("node", node)
        .given("connection_name", connection.into())
        .text(&setting.template);

    let text = match rendered {
        Ok(text) => text,
        Err(error) => {
            let outcome = "so `query-comment` is left out. It knows no `invocation_id`, `run_started_at` or clock";
            let warning = error.with_level(Level::Warning).note(outcome, None);
            compiler.diagnostics.push(warning.at(place));
            return None;
        }
    };

    for name in KNOWN_TO_THE_RUN {
        let placeholder = placeholder(name);
        if text.contains(&placeholder) {
            let message = format!(
                "only the run knows `{name}`, so `query-comment` has `{placeholder}` in its place"
            );
            compiler
                .diagnostics
                .push(Diagnostic::warning(message).at(place.clone()));
        }
    }
    QueryComment::new(&text, setting.append)
}
