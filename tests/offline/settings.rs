//! Variables, overrides and config that change rows are used, or refused by name.

use crate::workspace::{Outcome, Workspace};

const PROFILE: &str = "
shop:
  target: dev
  outputs:
    dev: {type: postgres, dbname: db, schema: in_dev}
    prod: {type: postgres, dbname: db, schema: in_prod}
";
const LEDGER: &str = "{{ config(materialized='incremental', unique_key='id') }}
select id from inbox {% if is_incremental() %} where only_new {% endif %}";
const MICROBATCH: &str =
    "{{ config(materialized='incremental', incremental_strategy='microbatch', unique_key='id',
    event_time='at', begin='2024-01-01', batch_size='day') }}";
const EVENTS: &str = "{{ config(event_time='at') }} select 1 as id, now() as at";

fn with_variables(variables: &[(&str, &str)], flags: &str) -> Outcome {
    let mut project = Workspace::new(&[("profiles.yml", PROFILE), ("models/ledger.sql", LEDGER)]);
    for &(name, value) in variables {
        project.env.push((name.into(), value.into()));
    }
    project.delsert(&format!("compile --stdout {flags}"))
}

fn compile(files: &[(&str, &str)], flags: &str) -> Outcome {
    let project = Workspace::new(files);
    project.write("profiles.yml", PROFILE);
    project.delsert(&format!("compile --stdout {flags}"))
}

#[test]
fn the_engine_name_of_a_variable_wins_unless_it_is_empty() {
    for (preferred, plain, flags, schema) in [
        ("prod", "dev", "", "in_prod"),
        ("", "prod", "", "in_prod"),
        ("", "", "", "in_dev"),
        ("prod", "prod", "--target dev", "in_dev"),
    ] {
        let variables = [("DBT_ENGINE_TARGET", preferred), ("DBT_TARGET", plain)];
        let stream = with_variables(&variables, flags).succeeds();
        assert!(stream.contains(schema), "{preferred:?} {plain:?} {flags}");
    }
}

#[test]
fn a_switch_is_true_or_false_or_an_error() {
    for (value, keeps_rows) in [
        ("Yes", false),
        (" FALSE ", true),
        ("off", true),
        (" ", true),
    ] {
        let variables = [
            ("DBT_ENGINE_FULL_REFRESH", value),
            ("DBT_FULL_REFRESH", "1"),
        ];
        let stream = with_variables(&variables, "").succeeds();
        assert_eq!(stream.contains("only_new"), keeps_rows, "{value:?}");
    }

    with_variables(&[("DBT_FULL_REFRESH", "never")], "").fails_with(&["DBT_FULL_REFRESH", "never"]);
}

#[test]
fn a_variable_may_hold_several_resource_types() {
    let stream = with_variables(&[("DBT_ENGINE_RESOURCE_TYPES", "seed  model")], "").succeeds();
    assert!(stream.contains("only_new"));
}

#[test]
fn dbts_variables_for_inputs_are_followed() {
    for name in ["DBT_ENGINE_DEFER", "DBT_DEFER_TO_STATE"] {
        with_variables(&[(name, "true")], "").fails_with(&["--state"]);
        with_variables(&[(name, "true")], "--no-defer").succeeds();
        with_variables(&[(name, "false")], "").succeeds();
    }

    with_variables(&[("DBT_SAMPLE", "3 weeks")], "").fails_with(&["--sample", "3 weeks"]);
    with_variables(&[("DBT_STATE", "old")], "-s state:modified").fails_with(&["DBT_STATE"]);

    let harmless = [
        ("DBT_STATE", "old"),
        ("DBT_EMPTY", "1"),
        ("DBT_ENGINE_EMPTY", "0"),
    ];
    with_variables(&harmless, "").succeeds();
}

/// Compiles `model` in a project whose own `should_full_refresh` has this body.
fn with_guard(body: &str, model: &str, flags: &str) -> Outcome {
    let guard = format!("{{% macro should_full_refresh() %}}{body}{{% endmacro %}}");
    compile(
        &[
            ("macros/guard.sql", &guard),
            ("models/ledger.sql", model),
            ("models/events.sql", EVENTS),
        ],
        flags,
    )
}

#[test]
fn the_projects_guard_decides_on_a_refresh() {
    for (answer, flags, keeps_rows) in [
        ("flags.FULL_REFRESH and var('really', false)", "-f", true),
        (
            "flags.FULL_REFRESH and var('really', false)",
            "-f --vars 'really: true'",
            false,
        ),
        (
            "dbt.should_full_refresh() and target.name != 'prod'",
            "-f -t prod",
            true,
        ),
        (
            "execute and this.name == 'ledger' \
             and model.config.unique_key == config.get('unique_key')",
            "",
            false,
        ),
        (
            "'ledger' in invocation_args_dict.select",
            "-s ledger",
            false,
        ),
        ("'ledger' in invocation_args_dict.select", "", true),
        ("run_started_at.day == 1", "--clock 2024-03-01", false),
        ("run_started_at.day == 1", "--clock 2024-03-02", true),
    ] {
        let stream = with_guard(&format!("{{{{ return({answer}) }}}}"), LEDGER, flags).succeeds();
        assert_eq!(stream.contains("only_new"), keeps_rows, "{answer} {flags}");
    }
}

#[test]
fn a_guard_that_cannot_be_followed_stops_the_model() {
    for answer in [
        "run_query('select 1')",
        "load_relation(this) is none",
        "graph.nodes | length > 1",
        "this.name in selected_resources",
    ] {
        with_guard(&format!("{{{{ return({answer}) }}}}"), LEDGER, "")
            .fails_with(&["should_full_refresh"]);
    }

    let raises = "{{ exceptions.raise_compiler_error('not here') }}";
    with_guard(raises, LEDGER, "-f").fails_with(&["not here"]);

    let batches = format!("{MICROBATCH} select * from {{{{ ref('events') }}}}");
    with_guard("{{ return(false) }}", &batches, "").succeeds();
    with_guard("{{ return(false) }}", &batches, "-f").fails_with(&["should_full_refresh"]);
}

/// Compiles a model with this config, in a project that overrides one of dbt's macros.
fn with_override(name: &str, config: &str) -> Outcome {
    let own = format!("{{% macro {name}() %}}{{% endmacro %}}");
    let model = format!("{{{{ config({config}) }}}} select 1 as id");
    compile(&[("macros/own.sql", &own), ("models/a.sql", &model)], "")
}

fn incremental(strategy: &str) -> String {
    format!("materialized='incremental', incremental_strategy='{strategy}'")
}

#[test]
fn an_override_stops_the_nodes_that_it_can_change() {
    for (name, config) in [
        ("get_columns_in_relation", "materialized='incremental'"),
        ("default__get_merge_sql", &incremental("MERGE")),
        ("get_incremental_Merge_sql", &incremental("Merge")),
        ("get_incremental_mine_sql", &incremental("mine")),
        ("get_insert_into_sql", "materialized='incremental'"),
        ("should_revoke", "grants={'select': ['a']}"),
        ("apply_grants", "materialized='table'"),
    ] {
        with_override(name, config).fails_with(&[name]);
    }
}

#[test]
fn an_override_spares_the_other_nodes() {
    let opted_out = "materialized='table', meta={'delsert': {'ignore_overrides': true}}";
    for (name, config) in [
        ("postgres__get_columns_in_relation", "materialized='table'"),
        ("default__get_merge_sql", &incremental("append")),
        ("get_incremental_default_sql", &incremental("append")),
        ("should_revoke", "grants={}"),
        ("snowflake__create_table_as", "materialized='table'"),
        ("postgres__make_temp_relation", "materialized='incremental'"),
        ("create_table_as", opted_out),
    ] {
        let outcome = with_override(name, config);
        assert!(!outcome.stderr.contains(name), "{}", outcome.stderr);
        outcome.succeeds();
    }
}

#[test]
fn a_packages_override_counts_for_its_own_models() {
    let files = [
        ("packages.yml", "packages: [{local: kit}]"),
        ("kit/dbt_project.yml", "name: kit"),
        (
            "kit/macros/own.sql",
            "{% macro create_view_as() %}{% endmacro %}",
        ),
        ("kit/models/theirs.sql", "select 1 as id"),
        ("models/ours.sql", "select 1 as id"),
    ];
    compile(&files, "-s ours").succeeds();
    compile(&files, "-s theirs").fails_with(&["create_view_as"]);
}

#[test]
fn letter_case_of_a_choice_changes_no_script() {
    let stream = |strategy: &str, columns: &str| {
        let batches =
            MICROBATCH.replace("microbatch", strategy) + "select * from {{ ref('events') }}";
        let history = format!(
            "{{% snapshot history %}}
            {{{{ config(strategy='check', unique_key='id', check_cols='{columns}') }}}}
            select 1 as id, 2 as n {{% endsnapshot %}}"
        );
        compile(
            &[
                ("models/events.sql", EVENTS),
                ("models/a.sql", &batches),
                ("snapshots/h.sql", &history),
            ],
            "",
        )
    };
    assert_eq!(
        stream("MicroBatch", "ALL").succeeds(),
        stream("microbatch", "all").succeeds()
    );
}

#[test]
fn an_ephemeral_model_stays_a_cte() {
    let rates = "{{ config(materialized='ephemeral') }} select 1 as id";
    for change in [
        ".include(database=false, schema=false)",
        ".quote(identifier=true).render()",
        ".incorporate(type='table')",
        ".replace_path(database=none)",
        ".identifier",
    ] {
        let reader = format!("select id as seen from {{{{ ref('rates'){change} }}}}");
        let files = [("models/rates.sql", rates), ("models/a.sql", &reader)];
        let stream = compile(&files, "").succeeds();
        assert!(stream.contains("seen from __dbt__cte__rates"), "{change}");
    }
}

#[test]
fn an_input_keeps_its_window_until_it_is_rendered() {
    let reading = |change: &str| {
        let reader =
            format!("{MICROBATCH} select id as seen, * from {{{{ ref('events'){change} }}}}");
        compile(
            &[("models/events.sql", EVENTS), ("models/a.sql", &reader)],
            "",
        )
    };
    let from_window = "seen, * from __dbt__window__events";

    for change in [
        ".include(database=false)",
        ".quote(schema=false)",
        ".incorporate(path={'schema': 'in_dev'})",
    ] {
        assert!(reading(change).succeeds().contains(from_window), "{change}");
    }

    assert!(!reading(".render()").succeeds().contains(from_window));
    reading(".replace_path(schema='other')").fails_with(&["window"]);
}

#[test]
fn config_that_we_lack_is_refused_where_dbt_would_use_it() {
    let table = "{{ config(materialized='table', table_properties={'a': 'b'}) }} select 1 as id";
    compile(&[("models/a.sql", table)], "--dialect duckdb").fails_with(&["table_properties"]);
    compile(&[("models/a.sql", table)], "").succeeds();

    for source in [
        "sources: [{name: s, meta: {plugin: excel}, tables: [{name: t}]}]",
        "sources: [{name: s, tables: [{name: t, config: {plugin: excel}}]}]",
    ] {
        let files = [
            ("models/s.yml", source),
            ("models/a.sql", "select * from {{ source('s', 't') }}"),
            ("models/b.sql", "select 1 as id"),
        ];
        compile(&files, "--dialect duckdb").fails_with(&["plugin"]);
        compile(&files, "--dialect duckdb -s b").succeeds();
    }
}

#[test]
fn one_adapters_config_is_passed_over_by_the_others() {
    let merge =
        "{{ config(materialized='incremental', incremental_strategy='merge', unique_key='id',
        merge_update_condition='id > 7', properties={'format': \"'ORC'\"}) }} select 1 as id";
    for dialect in ["postgres", "duckdb", "trino"] {
        let stream =
            compile(&[("models/a.sql", merge)], &format!("--dialect {dialect}")).succeeds();
        assert_eq!(stream.contains("id > 7"), dialect == "duckdb");
        assert_eq!(stream.contains("'ORC'"), dialect == "trino");
    }
}

#[test]
fn an_extension_is_installed_unless_it_is_built_in() {
    let profile = "shop: {target: dev, outputs: {dev: {type: duckdb,
        extensions: [json, httpfs, {name: h3, repo: community}]}}}";
    let files = [
        ("dbt_project.yml", "{name: shop, profile: shop}"),
        ("profiles.yml", profile),
        ("models/a.sql", "select 1 as id"),
    ];
    let stream = Workspace::new(&files)
        .delsert("compile --stdout")
        .succeeds();
    let expected = "load 'json';\ninstall 'httpfs';\nload 'httpfs';\ninstall 'h3' from community;\nload 'h3';\n";
    assert!(stream.contains(expected), "{stream}");
    assert!(!stream.contains("install 'json'"));
}

#[test]
fn a_hook_may_name_its_own_model_but_the_query_may_not() {
    let hooked =
        "{{ config(post_hook=\"analyze {{ ref('orders') }}\") }} -- all orders\nselect 1 as id";
    compile(&[("models/orders.sql", hooked)], "").succeeds();

    let reads_itself = "select * from {{ ref(this.name) }}";
    compile(&[("models/orders.sql", reads_itself)], "").fails_with(&["cycle"]);
}

#[test]
fn a_template_sees_a_variable_under_its_engine_name() {
    let model = "select '{{ env_var('DBT_PROFILE') }}' as seen";
    let mut project = Workspace::new(&[("models/m.sql", model)]);
    project.env = vec![("DBT_ENGINE_PROFILE".into(), "preferred".into())];

    let stream = project.delsert("compile --stdout").succeeds();
    assert!(stream.contains("'preferred' as seen"));
}

#[test]
fn a_blank_ephemeral_model_is_treated_like_any_blank_model() {
    let project = Workspace::new(&[
        (
            "dbt_project.yml",
            "name: shop\nmodels: {+materialized: ephemeral}",
        ),
        ("models/empty.sql", ""),
        ("models/noted.sql", "-- to do"),
    ]);
    let stderr = project.delsert("compile").stderr;
    assert_eq!(stderr.matches("warning:").count(), 1, "{stderr}");
    assert!(stderr.contains("`noted` has only comments"), "{stderr}");
}
