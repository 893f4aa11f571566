//! A project's own versions of the macros inside dbt's materializations. Our scripts have no place for them.

use crate::diagnostic::{Diagnostic, Result};
use crate::jinja::Library;
use crate::manifest::{Kind, Materialization, Node, config};

const ANY_RELATION: &str = "create_schema drop_relation rename_relation run_hooks";
const TABLES: &str = "create_table_as get_create_table_as_sql";
const VIEWS: &str = "create_view_as get_create_view_as_sql";
const INCREMENTAL: &str = "get_incremental_default_sql incremental_validate_on_schema_change process_schema_changes \
                           alter_relation_add_remove_columns alter_column_type check_for_schema_changes sync_column_schemas";
const SNAPSHOTS: &str = "snapshot_merge_sql snapshot_staging_table build_snapshot_table build_snapshot_staging_table \
                         snapshot_timestamp_strategy snapshot_check_strategy post_snapshot";
const SEEDS: &str = "create_csv_table reset_csv_table load_csv_rows";
/// Those that matter only with a config key.
const BY_CONFIG: [(&str, &str); 4] = [
    ("grants", "apply_grants get_grant_sql get_revoke_sql"),
    ("persist_docs", "persist_docs alter_relation_comment alter_column_comment"),
    ("indexes", "create_indexes get_create_index_sql"),
    ("contract", "get_table_columns_and_constraints get_assert_columns_equivalent"),
];

/// Fails if dbt would build this node with one of the project's macros.
pub(super) fn refuse(node: &Node, library: &Library) -> Result<()> {
    let strategy = match node.settings.text("incremental_strategy").as_deref() {
        Some("merge") => "get_merge_sql get_incremental_merge_sql get_merge_update_columns",
        Some("microbatch") => "get_merge_sql get_incremental_microbatch_sql",
        Some("append") => "get_incremental_append_sql get_insert_into_sql",
        _ => "get_delete_insert_merge_sql get_incremental_delete_insert_sql",
    };
    let (own, groups): (&str, &[&str]) = match (node.kind(), node.materialization) {
        (Kind::Test, _) => ("materialization_test", &["get_test_sql"]),
        (Kind::Seed, _) => ("materialization_seed", &[ANY_RELATION, SEEDS]),
        (Kind::Snapshot, _) => ("materialization_snapshot", &[ANY_RELATION, TABLES, SNAPSHOTS]),
        (_, Materialization::View) => ("materialization_view", &[ANY_RELATION, VIEWS]),
        (_, Materialization::Table) => ("materialization_table", &[ANY_RELATION, TABLES]),
        (_, Materialization::Incremental) => {
            ("materialization_incremental", &[ANY_RELATION, TABLES, INCREMENTAL, strategy])
        }
        (_, Materialization::MaterializedView) => {
            ("materialization_materialized_view", &[ANY_RELATION, "get_create_materialized_view_as_sql"])
        }
        _ => return Ok(()),
    };
    let configured = BY_CONFIG.iter().filter(|(key, _)| node.settings.get(key).is_some()).map(|(_, names)| names);
    let mut names = groups.iter().chain(configured).flat_map(|names| names.split_whitespace()).chain([own]);
    match names.find_map(|name| library.replacement(library.root(), name)) {
        Some(found) if config::flag(node, "ignore_overrides")? != Some(true) => {
            let error = Diagnostic::error(format!(
                "dbt builds this kind of node with the project's `{}`, which delsert's scripts cannot use",
                found.name
            ));
            Err(error.at(found.template.place()).help("to build with delsert's own steps, set `+meta: {delsert: {ignore_overrides: true}}` in dbt_project.yml"))
        }
        _ => Ok(()),
    }
}
