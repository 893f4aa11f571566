//! The config that dbt Core reads, of every kind of node.

use super::Scope::Materialized;
use super::{List, honoured, no_effect, refused};

/// <https://docs.getdbt.com/reference/configs-and-properties>
pub const CONFIG: List = List(&[
    honoured(
        "enabled tags meta access group database schema alias quoting materialized full_refresh",
    ),
    honoured(
        "pre_hook post_hook pre-hook post-hook sql_header grants persist_docs contract indexes",
    ),
    // Incremental models
    honoured("incremental_strategy unique_key on_schema_change incremental_predicates predicates"),
    honoured("merge_update_columns merge_exclude_columns event_time begin batch_size lookback"),
    // Materialized views
    honoured("on_configuration_change"),
    // Functions
    honoured("type volatility"),
    // Seeds
    honoured("column_types delimiter quote_columns"),
    // Snapshots
    honoured(
        "strategy updated_at check_cols target_database target_schema hard_deletes invalidate_hard_deletes",
    ),
    honoured("dbt_valid_to_current snapshot_meta_column_names"),
    // Sources
    honoured("freshness loaded_at_field loaded_at_query"),
    // Data tests
    honoured("severity where limit fail_calc warn_if error_if store_failures store_failures_as"),
    no_effect("docs static_analysis concurrent_batches"),
    // For the semantic layer
    no_effect("cache export_as"),
    // dbt sets these itself, from a unit test's `expect`.
    no_effect("expected_rows expected_sql"),
    // For Python models and functions, which are refused as a whole
    no_effect("packages entry_point runtime_version"),
    refused(
        "snapshot_table_column_names",
        "rename a snapshot's columns without `snapshot_meta_column_names`",
    )
    .on(Materialized("snapshot")),
]);
