//! A project's own versions of the macros inside dbt's materializations. Our scripts have no place for them.
//!
//! Listed here are those that can change rows, access or which relation is written. Those that only name a work
//! table, size a batch, check a config or describe the database stop nothing. `should_full_refresh`, `is_incremental`,
//! `snapshot_get_time`, `snapshot_hash_arguments` and `get_where_subquery` are not listed because we use them.

use crate::diagnostic::Result;
use crate::jinja::{Library, Value};
use crate::manifest::{Kind, Materialization, Node, config};

const ANY_RELATION: &str = "statement create_schema run_hooks apply_grants rename_relation \
    drop_relation drop_relation_if_exists get_drop_sql";
const TABLES: &str = "create_table_as get_create_table_as_sql drop_table";
const VIEWS: &str = "create_view_as get_create_view_as_sql drop_view";
const MATERIALIZED_VIEWS: &str = "get_create_materialized_view_as_sql refresh_materialized_view \
    get_alter_materialized_view_as_sql get_replace_materialized_view_sql drop_materialized_view get_create_sql \
    get_replace_sql materialized_view_get_build_sql materialized_view_execute_build_sql materialized_view_setup \
    materialized_view_teardown";
const SEEDS: &str = "create_csv_table reset_csv_table load_csv_rows get_csv_sql truncate_relation \
    get_seed_column_quoted_csv get_binding_char seed_column_type";
const TESTS: &str = "get_test_sql should_store_failures";

/// They tell whether there are rows to keep, and in which columns.
const STORED_ROWS: &str = "list_relations_without_caching get_columns_in_relation sql_convert_columns_in_relation \
    alter_column_type";
const INCREMENTAL: &str = "load_cached_relation get_quoted_csv incremental_validate_on_schema_change \
    process_schema_changes";
const SCHEMA_CHANGES: &str = "check_for_schema_changes sync_column_schemas alter_relation_add_remove_columns \
    diff_columns diff_column_data_types";
const APPEND: &str = "get_incremental_append_sql get_insert_into_sql";
const DELETE_INSERT: &str = "get_incremental_delete_insert_sql get_delete_insert_merge_sql";
const MERGE: &str = "get_incremental_merge_sql get_merge_sql get_merge_update_columns get_merge_unique_key_match \
    merge_clause_defaults merge_join_clause normalize_incremental_predicates equals";

const SNAPSHOTS: &str = "get_or_create_relation strategy_dispatch build_snapshot_table build_snapshot_staging_table \
    snapshot_staging_table snapshot_merge_sql create_columns post_snapshot get_snapshot_table_column_names \
    get_dbt_valid_to_current unique_key_fields unique_key_join_on unique_key_is_null unique_key_is_not_null equals";
const CHECK_STRATEGY: &str =
    "snapshot_check_all_get_existing_columns get_columns_in_query get_true_sql";

const CONTRACTS: &str = "get_table_columns_and_constraints table_columns_and_constraints get_select_subquery \
    get_column_names get_assert_columns_equivalent assert_columns_equivalent";

/// Those that matter only with a config key.
const BY_CONFIG: [(&str, &str); 6] = [
    (
        "grants",
        "get_grant_sql get_revoke_sql should_revoke copy_grants get_show_grant_sql get_dcl_statement_list \
         call_dcl_statements",
    ),
    (
        "persist_docs",
        "persist_docs alter_relation_comment alter_column_comment",
    ),
    ("indexes", "create_indexes get_create_index_sql"),
    ("limit", "get_limit_subquery_sql"),
    (
        "store_failures",
        "get_create_sql create_table_as get_create_table_as_sql",
    ),
    ("store_failures_as", "get_create_sql"),
];

/// Fails if dbt would build this node with one of the project's macros.
pub(super) fn refuse(node: &Node, library: &Library) -> Result<()> {
    let Some((materialization, mut groups)) = macros_of(node) else {
        return Ok(());
    };

    // A materialization is not dispatched: only the root project can replace one of dbt's.
    if let Some(own) = library.implementation(
        library.root(),
        &format!("materialization_{materialization}"),
    ) {
        config::refuse_override(node, own)?;
    }

    for (key, names) in BY_CONFIG {
        if node.settings.get(key).is_some_and(Value::is_true) {
            groups.push(names);
        }
    }
    if config::has_contract(node) {
        groups.push(CONTRACTS);
    }
    let strategy = strategy_macro(node);
    let names = groups
        .iter()
        .flat_map(|names| names.split_whitespace())
        .chain(strategy.as_deref());

    for name in names {
        if let Some(own) = library.replacement(&node.package, name) {
            config::refuse_override(node, own)?;
        }
    }
    Ok(())
}

/// The name of the node's materialization, and the macros that it reaches.
fn macros_of(node: &Node) -> Option<(&'static str, Vec<&'static str>)> {
    Some(match (node.kind(), node.materialization) {
        (Kind::Test, _) => ("test", vec![TESTS]),
        (Kind::Seed, _) => ("seed", vec![ANY_RELATION, SEEDS]),
        (Kind::Snapshot, _) => ("snapshot", of_snapshot(node)),
        (_, Materialization::View) => ("view", vec![ANY_RELATION, VIEWS]),
        (_, Materialization::Table) => ("table", vec![ANY_RELATION, TABLES]),
        (_, Materialization::Incremental) => ("incremental", of_incremental(node)),
        (_, Materialization::MaterializedView) => {
            ("materialized_view", vec![ANY_RELATION, MATERIALIZED_VIEWS])
        }
        _ => return None,
    })
}

fn of_snapshot(node: &Node) -> Vec<&'static str> {
    let mut groups = vec![ANY_RELATION, TABLES, STORED_ROWS, SNAPSHOTS];
    if node.settings.text("strategy").as_deref() == Some("check") {
        groups.push(CHECK_STRATEGY);
    }
    groups
}

fn of_incremental(node: &Node) -> Vec<&'static str> {
    let mut groups = vec![ANY_RELATION, TABLES, STORED_ROWS, INCREMENTAL];
    if node
        .settings
        .text("on_schema_change")
        .is_some_and(|policy| policy != "ignore")
    {
        groups.push(SCHEMA_CHANGES);
    }

    match node.settings.text("incremental_strategy").as_deref() {
        Some("append") => groups.push(APPEND),
        Some("delete+insert") => groups.push(DELETE_INSERT),
        Some("merge" | "microbatch") => groups.push(MERGE),
        // Without a key, some adapters append by default, and others delete nothing and insert.
        None | Some("default") if node.settings.get("unique_key").is_none() => {
            groups.extend([APPEND, DELETE_INSERT])
        }
        None | Some("default") => groups.push(DELETE_INSERT),
        Some(_) => {}
    }
    groups
}

/// dbt finds a strategy by its name, so a project may add one as well as replace one.
fn strategy_macro(node: &Node) -> Option<String> {
    if node.kind() == Kind::Snapshot {
        return Some(format!(
            "snapshot_{}_strategy",
            node.settings.text("strategy")?
        ));
    }
    if node.materialization != Materialization::Incremental {
        return None;
    }

    let strategy = node
        .settings
        .text("incremental_strategy")
        .unwrap_or("default".into());
    Some(format!(
        "get_incremental_{}_sql",
        strategy.replace('+', "_")
    ))
}
