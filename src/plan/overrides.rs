//! A project's own versions of the macros inside dbt's materializations. Our scripts have no place
//! for them.
//!
//! Listed here are those that can change rows, access or which relation is written. Those that only
//! name a work table, size a batch, check a config or describe the database stop nothing.
//! `should_full_refresh`, `is_incremental`, `snapshot_get_time`, `snapshot_hash_arguments` and
//! `get_where_subquery` are not listed because we use them.

use crate::diagnostic::Result;
use crate::ir::SchemaChange;
use crate::ir::spec::{
    DataTest, FailureStorage, Incremental, Materialization, Snapshot, SnapshotStrategy, Spec,
    Strategy,
};
use crate::jinja::Library;
use crate::manifest::Node;
use crate::project::Flags;
use crate::sql::RelationKind;

const ANY_RELATION: &str = "statement create_schema run_hooks apply_grants rename_relation \
    drop_relation drop_relation_if_exists get_drop_sql";
const TABLES: &str = "create_table_as get_create_table_as_sql drop_table";
const VIEWS: &str = "create_view_as get_create_view_as_sql drop_view";
const FILES: &str = "external_location render_write_options write_to_file external_read_format \
    external_read_function external_sentinel_filter";
const MATERIALIZED_VIEWS: &str = "get_create_materialized_view_as_sql refresh_materialized_view \
    get_alter_materialized_view_as_sql get_replace_materialized_view_sql drop_materialized_view get_create_sql \
    get_replace_sql materialized_view_get_build_sql materialized_view_execute_build_sql materialized_view_setup \
    materialized_view_teardown";
const SEEDS: &str = "create_csv_table reset_csv_table load_csv_rows get_csv_sql truncate_relation \
    get_seed_column_quoted_csv get_binding_char seed_column_type";
const FUNCTIONS: &str = "scalar_function_sql scalar_function_create_replace_signature_sql scalar_function_body_sql \
    formatted_scalar_function_args_sql scalar_function_volatility_sql function_execute_build_sql";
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

const GRANTS: &str = "get_grant_sql get_revoke_sql should_revoke copy_grants get_show_grant_sql \
    get_dcl_statement_list call_dcl_statements";
const PERSIST_DOCS: &str = "persist_docs alter_relation_comment alter_column_comment";
const INDEXES: &str = "create_indexes get_create_index_sql";

const TEST_LIMIT: &str = "get_limit_subquery_sql";
const STORED_FAILURES: &str = "get_create_sql";
const FAILURES_IN_A_TABLE: &str = "create_table_as get_create_table_as_sql";

/// Fails if dbt would build this node with one of the project's macros.
pub(super) fn refuse(node: &Node, library: &Library, flags: &Flags) -> Result<()> {
    let spec = &node.spec;
    let Some((materialization, mut groups)) = macros_of(spec) else {
        return Ok(());
    };

    // A materialization is not dispatched: only the root project can replace one of dbt's, unless a flag lets packages.
    let name = format!("materialization_{materialization}");
    let mut own = library.implementation(library.root(), &name);
    if flags.packages_override_materializations {
        own = own.or_else(|| library.implementation_in_any_package(&name));
    }
    if let Some(own) = own {
        node.refuse_override(own)?;
    }

    if !spec.grants.is_empty() {
        groups.push(GRANTS);
    }
    if !spec.descriptions.is_empty() {
        groups.push(PERSIST_DOCS);
    }
    if !spec.indexes.is_empty() {
        groups.push(INDEXES);
    }
    if spec.contract.is_some() {
        groups.push(CONTRACTS);
    }
    let strategy = strategy_macro(spec);
    let names = groups
        .iter()
        .flat_map(|names| names.split_whitespace())
        .chain(strategy.as_deref());

    for name in names {
        if let Some(own) = library.replacement(&node.package, name) {
            node.refuse_override(own)?;
        }
    }
    Ok(())
}

/// The name of the node's materialization, and the macros that it reaches.
fn macros_of(spec: &Spec) -> Option<(&'static str, Vec<&'static str>)> {
    Some(match &spec.materialization {
        Materialization::DataTest(test) => ("test", of_test(test)),
        Materialization::Seed(_) => ("seed", vec![ANY_RELATION, SEEDS]),
        Materialization::Snapshot(snapshot) => ("snapshot", of_snapshot(snapshot)),
        Materialization::Function(_) => ("function", vec![FUNCTIONS]),
        Materialization::View => ("view", vec![ANY_RELATION, VIEWS]),
        Materialization::External(_) => ("external", vec![ANY_RELATION, TABLES, FILES]),
        Materialization::Table => ("table", vec![ANY_RELATION, TABLES]),
        Materialization::Incremental(model) => ("incremental", of_incremental(model)),
        Materialization::MaterializedView => {
            ("materialized_view", vec![ANY_RELATION, MATERIALIZED_VIEWS])
        }
        _ => return None,
    })
}

fn of_test(test: &DataTest) -> Vec<&'static str> {
    let mut groups = vec![TESTS];
    if test.limit.is_some() {
        groups.push(TEST_LIMIT);
    }
    match test.storage {
        FailureStorage::In(RelationKind::Table) => {
            groups.extend([STORED_FAILURES, FAILURES_IN_A_TABLE]);
        }
        FailureStorage::In(_) => groups.push(STORED_FAILURES),
        FailureStorage::OnRequest | FailureStorage::Nowhere => {}
    }
    groups
}

fn of_snapshot(snapshot: &Snapshot) -> Vec<&'static str> {
    let mut groups = vec![ANY_RELATION, TABLES, STORED_ROWS, SNAPSHOTS];
    if snapshot.strategy != SnapshotStrategy::Timestamp {
        groups.push(CHECK_STRATEGY);
    }
    groups
}

fn of_incremental(model: &Incremental) -> Vec<&'static str> {
    let mut groups = vec![ANY_RELATION, TABLES, STORED_ROWS, INCREMENTAL];
    if model.on_schema_change != SchemaChange::Ignore {
        groups.push(SCHEMA_CHANGES);
    }

    let is_default = model.strategy_name.as_deref() != Some(model.strategy.name());
    match model.strategy {
        // Without a key, some adapters append by default, and others delete nothing and insert.
        Strategy::Append if is_default => groups.extend([APPEND, DELETE_INSERT]),
        Strategy::Append => groups.push(APPEND),
        Strategy::DeleteInsert => groups.push(DELETE_INSERT),
        Strategy::Merge | Strategy::Microbatch => groups.push(MERGE),
    }
    groups
}

/// dbt finds a strategy by its name, so a project may add one as well as replace one.
fn strategy_macro(spec: &Spec) -> Option<String> {
    if let Some(snapshot) = spec.snapshot() {
        return Some(format!("snapshot_{}_strategy", snapshot.strategy_name));
    }
    let name = spec
        .incremental()?
        .strategy_name
        .as_deref()
        .unwrap_or("default");
    Some(format!("get_incremental_{}_sql", name.replace('+', "_")))
}
