//! Compiling the body of a SQL function, which need not be a query.

use std::mem;
use std::sync::Arc;

use super::Body;
use super::body::RenderedBody;
use super::host::NodeHost;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Feature;
use crate::ir::UserSql;
use crate::jinja::{Mode, Template};
use crate::sql::{self, Fault};

pub(super) fn render(host: &Arc<NodeHost>, template: &Template) -> Result<RenderedBody> {
    let node = host.node();
    node.require(Feature::Functions, host.dialect())?;

    let explored = host.explore(&node.place, Vec::eq, |mode| body(host, template, mode))?;
    Ok(RenderedBody {
        body: Body::Function(explored.results),
        effects: explored.effects,
        columns: None,
    })
}

fn body(host: &Arc<NodeHost>, template: &Template, mode: Mode) -> Result<Vec<UserSql>> {
    let name = &host.node().name;
    let syntax = host.syntax();

    host.state().cte_inputs.clear();
    let render = host.render(mode);
    let text = render.text(template)?;
    let cte_inputs = mem::take(&mut host.state().cte_inputs);
    let invalid = |fault: Fault| {
        let place = host.session.replay(|| render.origin(template, fault.span));
        Diagnostic::error(format!("in `{name}`: {}", fault.message)).at(place)
    };

    let native = host.dialect().with_native_casts(&text).map_err(invalid)?;
    let native = host.session.settled(native);

    let mut statements = vec![];
    for statement in sql::statements(&native, syntax).map_err(invalid)? {
        statements.push(UserSql::new(statement.text.to_owned(), syntax));
    }

    match &statements[..] {
        [] => Err(Diagnostic::error(format!("the function `{name}` is empty"))),
        _ if cte_inputs.is_empty() => Ok(statements),
        [query] => {
            let mut in_ctes = vec![];
            let whole = host.with_ctes(query, &cte_inputs, mode, &mut in_ctes)?;
            for wrong in in_ctes {
                host.report_name(wrong.softened("a function's body may never be run"));
            }
            Ok(vec![whole])
        }
        _ => Err(Diagnostic::error(format!(
            "the function `{name}` reads an ephemeral model, so it must be one query"
        ))),
    }
}
