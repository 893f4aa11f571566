//! A node's query by itself, which needs no script around it. The target directory has a file for each.

use rustc_hash::FxHashSet;

use super::body::RenderedBody;
use super::host::NodeHost;
use super::query::Query;
use super::{Body, Branches, Compiler, Finished};
use crate::diagnostic::{Diagnostic, Level, locked};
use crate::ir::spec::Materialization;
use crate::ir::{Assumption, Condition, FIRST_BUILD, LATER_RUN, UserSql, given};
use crate::jinja::Mode;
use crate::live::Effect;
use crate::manifest::{Kind, Node, NodeId};
use crate::sql;

/// An ephemeral model that reads more ephemeral models than this gets no file. Otherwise the files of
/// a chain would grow with the square of its length.
const MOST_CTES: usize = 100;

#[derive(Debug)]
pub struct BareQuery {
    pub id: NodeId,
    /// It is a later run's, and the first build has another or none.
    pub is_incremental: bool,
    /// The statements of its `sql_header`. Only `show` asks for them.
    pub header: Vec<String>,
    /// It has no placeholders.
    pub sql: UserSql,
}

/// Keeps each of the node's queries whose whole text the compile knows.
pub(super) fn keep(host: &NodeHost, rendered: &RenderedBody, finished: &Finished) {
    let is_wanted = host.is_selected() || host.node().kind() == Kind::Analysis;
    if !host.compiler.options.writes_queries || !is_wanted {
        return;
    }

    let mut first = finished
        .inlined
        .as_ref()
        .and_then(|it| of_ephemeral(host, it));
    let mut later = None;
    if let Body::Query(branches) | Body::Snapshot(branches, _) = &rendered.body {
        first = of_run(branches, FIRST_BUILD);
        if branches.len() > 1 && !later_run_lacks_table(host, rendered) {
            later = of_run(branches, LATER_RUN).filter(|it| Some(it) != first.as_ref());
        }
    }

    for (is_incremental, sql) in [(false, first), (true, later)] {
        let Some(sql) = sql.filter(UserSql::is_fixed) else {
            continue;
        };
        let query = BareQuery {
            id: host.id,
            is_incremental,
            header: vec![],
            sql: within_limit(host, sql, None),
        };
        locked(&host.compiler.queries).push(query);
    }
}

/// Whether a later run was rendered with a catalog from before its table existed. A script checks
/// that and refuses, but a file would only be wrong.
fn later_run_lacks_table(host: &NodeHost, rendered: &RenderedBody) -> bool {
    given(&rendered.effects, LATER_RUN).iter().any(|effect| {
        matches!(&effect.item, Effect::Assume(Assumption::Kind(relation, None)) if host.is_own(relation))
    })
}

/// The query of one kind of run, unless the data chooses among several.
pub(super) fn of_run(branches: &Branches, kind: Condition) -> Option<UserSql> {
    match &given(branches, kind)[..] {
        [only] => Some(only.item.sql.clone()),
        _ => None,
    }
}

/// The query under the lower of a test's own `limit` and the one that is asked for.
pub(super) fn within_limit(host: &NodeHost, sql: UserSql, asked: Option<u32>) -> UserSql {
    let own = match &host.node().spec.materialization {
        Materialization::DataTest(test) => test.limit,
        _ => None,
    };
    match own.into_iter().chain(asked).min() {
        Some(rows) => UserSql::new(
            sql::limited(sql.as_str(), rows, host.syntax()),
            host.syntax(),
        ),
        None => sql,
    }
}

/// An ephemeral model's query with those that it reads, if none of them needs a script.
fn of_ephemeral(host: &NodeHost, query: &Query) -> Option<UserSql> {
    let mut seen = FxHashSet::default();
    let mut pending = query.cte_inputs.clone();
    while let Some(id) = pending.pop() {
        if host.compiler.manifest[id].is_ephemeral() && seen.insert(id) {
            pending.extend(&host.compiler.finished(id)?.inlined.as_ref()?.cte_inputs);
        }
        if seen.len() > MOST_CTES {
            return None;
        }
    }
    let whole = host.with_ctes(&query.sql, &query.cte_inputs, Mode::Execute, &mut vec![]);
    whole.ok()
}

/// As under `dbt build`, a broken analysis stops nothing. So this is not even a warning, which
/// `--warn-error` would raise.
pub(super) fn report_analysis(compiler: &Compiler, analysis: &Node, error: &Diagnostic) {
    let message = format!(
        "the analysis `{}` gets no file: {}",
        analysis.name, error.message
    );
    compiler
        .diagnostics
        .push(Diagnostic::new(Level::Info, message));
}
