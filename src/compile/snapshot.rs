//! Compiling a snapshot: its query, and the expressions that date and identify its versions.

use std::sync::Arc;

use super::Body;
use super::body::RenderedBody;
use super::host::NodeHost;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Placeholders;
use crate::ir::spec::{Snapshot, SnapshotStrategy};
use crate::ir::{SnapshotExpressions, UserSql};
use crate::jinja::{Mode, Template};
use crate::sql::{Column, Columns, folded};

/// The room for a version's id, which has its column's name on the same line.
const WIDEST_ID: usize = 90;

pub(super) fn render(host: &Arc<NodeHost>, template: &Template) -> Result<RenderedBody> {
    let Some(snapshot) = host.node().spec.snapshot() else {
        return Ok(RenderedBody::NOTHING);
    };
    let explored = host.explore_template(template)?;
    host.check_config_names(&explored.results);

    let first_build = explored.results.first();
    let selected = first_build.and_then(|branch| branch.item.columns.as_ref());
    // Where no script can list the columns to compare, the compile has to.
    let lists_columns = host.dialect().facts().placeholders != Placeholders::Nowhere;
    if selected.is_none() && snapshot.strategy == SnapshotStrategy::CheckAll && !lists_columns {
        host.session.lack_answer();
    }

    let columns = selected.map(|selected| with_added_columns(selected, snapshot));
    Ok(RenderedBody {
        body: Body::Snapshot(explored.results, expressions(host, snapshot)?),
        effects: explored.effects,
        columns,
    })
}

fn with_added_columns(selected: &Columns, snapshot: &Snapshot) -> Columns {
    let added = snapshot
        .added_columns
        .all()
        .map(|name| Column::new(name, None));
    selected.iter().cloned().chain(added).collect()
}

/// They come from macros, which a project may override.
fn expressions(host: &Arc<NodeHost>, snapshot: &Snapshot) -> Result<SnapshotExpressions> {
    let dialect = host.dialect();
    let time = host
        .render(Mode::Execute)
        .evaluate("snapshot_get_time()", &host.node().place)?;
    let now = native(host, &time.to_string())?;
    let updated_at = match &snapshot.updated_at {
        Some(sql) => native(host, &sql.value)?,
        None => now.clone(),
    };

    let mut version: Vec<_> = snapshot
        .key
        .iter()
        .map(|part| dialect.key_part(part))
        .collect();
    version.push(updated_at.clone());
    let deletion = vec![dialect.column(&snapshot.added_columns.id), now.clone()];

    Ok(SnapshotExpressions {
        version_id: hash(host, version)?,
        deletion_id: hash(host, deletion)?,
        now: UserSql::new(now, host.syntax()),
        updated_at: UserSql::new(updated_at, host.syntax()),
    })
}

fn hash(host: &Arc<NodeHost>, parts: Vec<String>) -> Result<UserSql> {
    let render = host.render(Mode::Execute).given("parts", parts.into());
    let hash = render.evaluate("snapshot_hash_arguments(parts)", &host.node().place)?;
    let hash = folded(&native(host, &hash.to_string())?, host.syntax(), WIDEST_ID);
    Ok(UserSql::new(hash, host.syntax()))
}

/// An expression with its casts in the engine's own form.
fn native(host: &NodeHost, sql: &str) -> Result<String> {
    let native = host.dialect().with_native_casts(sql.trim());
    native.map_err(|fault| Diagnostic::error(fault.message))
}
