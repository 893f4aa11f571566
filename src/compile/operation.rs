//! Calling the macro of `run-operation`. Its script is that of a project hook with no text.

use std::sync::Arc;

use super::host::NodeHost;
use super::{Hook, statements};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::spec::Origin;
use crate::jinja::Value;
use crate::live::Effect;
use crate::manifest::MacroCall;
use crate::sql::{self, Syntax};

const VERBS: &str = "alter analyze call comment copy create delete drop grant insert merge refresh revoke \
                     select truncate update vacuum with";

/// As in dbt, only what the macro runs counts, and not what it renders or returns.
pub(super) fn render(host: &Arc<NodeHost>, call: &MacroCall) -> Result<Hook> {
    let place = &host.node().place;
    let is_same = |_: &Value, _: &Value| true;
    let explored = host.explore(place, is_same, |mode| {
        let arguments = call.arguments.clone();
        host.render(mode)
            .call(&call.called, vec![], arguments, place)
    })?;

    let mut effects = explored.effects.iter();
    let runs_something = effects.any(|it| matches!(it.item, Effect::Run(_)));
    let mut results = explored.results.iter();
    if !runs_something && results.any(|it| looks_like_sql(&it.item, host.syntax())) {
        let message = format!(
            "`{}` gives SQL, but an operation does not run what its macro gives",
            call.called.name
        );
        let warning = Diagnostic::warning(message).help("pass the SQL to `run_query`");
        host.compiler.diagnostics.push(warning.at(place.clone()));
    }

    let actions = statements::actions(explored.effects, host.dialect())
        .map_err(|fault| Diagnostic::error(fault.message))?;
    Ok(Hook {
        actions,
        branches: explored.results.iter().map(|it| it.with(vec![])).collect(),
        in_transaction: false,
        origin: Origin::RUN_HOOK,
    })
}

fn looks_like_sql(result: &Value, syntax: &Syntax) -> bool {
    let text = result.as_str().unwrap_or_default();
    sql::statements(text, syntax)
        .is_ok_and(|found| found.iter().any(|it| it.starts_with_any(VERBS)))
}
