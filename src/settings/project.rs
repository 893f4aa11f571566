//! The keys of dbt_project.yml, and of its `flags:`.

use super::{List, honoured, no_effect};

/// <https://docs.getdbt.com/reference/dbt_project.yml>
pub const PROJECT: List = List(&[
    honoured(
        "name profile vars flags quoting dispatch require-dbt-version on-run-start on-run-end",
    ),
    honoured(
        "model-paths macro-paths seed-paths snapshot-paths test-paths analysis-paths docs-paths",
    ),
    honoured("source-paths data-paths target-path packages-install-path restrict-access"),
    honoured("models seeds snapshots sources tests data_tests unit_tests exposures"),
    honoured("functions function-paths query-comment"),
    honoured("metrics semantic-models saved-queries"),
    no_effect("version config-version dbt-cloud asset-paths clean-targets log-path"),
    // An analysis builds nothing.
    no_effect("analyses"),
    // dbt sets these itself, whatever the file says.
    no_effect("project-root packages"),
]);

/// <https://docs.getdbt.com/reference/global-configs/about-global-configs>
pub const FLAGS: List = List(&[
    honoured("indirect_selection version_check warn_error warn_error_options"),
    honoured("enable_truthy_nulls_equals_macro skip_nodes_if_on_run_start_fails"),
    honoured("require_ref_searches_node_package_before_root require_resource_names_without_spaces"),
    honoured("require_explicit_package_overrides_for_builtin_materializations"),
    honoured("require_generic_test_arguments_property"),
    no_effect(
        "debug log_format log_format_file log_level log_level_file printer_width use_colors use_colors_file",
    ),
    no_effect(
        "cache_selected_only populate_cache partial_parse static_parser use_experimental_parser",
    ),
    no_effect("send_anonymous_usage_stats write_json"),
    // Whatever runs the scripts decides whether it goes on after a failure.
    no_effect("fail_fast"),
    // These only concern warnings that we do not give.
    no_effect(
        "require_event_names_in_deprecations require_all_warnings_handled_by_warn_error validate_macro_args",
    ),
    no_effect(
        "require_nested_cumulative_type_params require_yaml_configuration_for_mf_time_spines",
    ),
    no_effect("source_freshness_run_project_hooks"),
    // `state:modified` compares compiled SQL, which shows every change of a value.
    no_effect("state_modified_compare_more_unrendered_values state_modified_compare_vars"),
    // Two nodes of one name, and a project's own microbatch macro, are errors either way.
    no_effect(
        "require_unique_project_resource_names require_batched_execution_for_custom_microbatch_strategy",
    ),
]);
