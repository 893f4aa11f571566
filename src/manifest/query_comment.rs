//! The root project's `query-comment`.
//! <https://docs.getdbt.com/reference/project-configs/query-comment>

use minijinja::value::ValueKind;

use crate::diagnostic::{Diagnostic, Result};
use crate::jinja::{Fields, Template};
use crate::project::Package;

const KEY: &str = "query-comment";

/// What a mapping with no `comment` asks for: the fields that dbt sends by default.
const DEFAULT: &str = "{% set origin = {'node_id': node.unique_id} if node else {'connection_name': connection_name} %}\
    {{ tojson(dict(app='dbt', dbt_version=dbt_version, profile_name=target.profile_name, target_name=target.name, \
    **origin)) }}";

#[derive(Debug)]
pub struct CommentSetting {
    pub template: Template,
    pub append: bool,
}

/// `job-label` is left unread: only BigQuery has labels.
pub(super) fn of_project(root: &Package) -> Result<Option<CommentSetting>> {
    let Some(setting) = root.settings.field(KEY) else {
        return Ok(None);
    };
    let place = root.place_of(KEY);
    let invalid = |message: &str| Err(Diagnostic::error(message).at(place.clone()));

    let comment = match setting.kind() {
        ValueKind::String => setting.clone(),
        ValueKind::Map => setting.field("comment").unwrap_or_else(|| DEFAULT.into()),
        _ => return invalid("`query-comment` takes a text, a mapping or null"),
    };
    let Some(source) = comment.as_str() else {
        return invalid("the `comment` of `query-comment` takes a text");
    };
    let append = match setting.field("append") {
        None => false,
        Some(given) if given.kind() == ValueKind::Bool => given.is_true(),
        Some(_) => return invalid("the `append` of `query-comment` takes `true` or `false`"),
    };

    Ok(Some(CommentSetting {
        template: Template::detached(source, place),
        append,
    }))
}
