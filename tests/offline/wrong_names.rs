//! When a name that no table lists is an error, when it is a warning, and when nothing is said.

use crate::workspace::Workspace;

const FARES: &str = "select 1 as id";
const REPORT: &str = "select tip from {{ ref('fares') }}";

/// What the compile makes of `report`, which reads `tip` from `fares`, unless `files` replace them.
fn verdict(files: &[(&str, &str)], flags: &str) -> &'static str {
    let project = Workspace::new(&[("models/fares.sql", FARES), ("models/report.sql", REPORT)]);
    for (path, text) in files {
        project.write(path, text);
    }

    let outcome = project.delsert(format!("compile {flags}").trim());
    match (outcome.status, outcome.stderr.contains("`tip`")) {
        (0, false) => "nothing",
        (0, true) => "warning",
        (1, true) => "error",
        _ => panic!("{}", outcome.stderr),
    }
}

fn with_config(config: &str) -> String {
    format!("{{{{ config({config}) }}}} {FARES}")
}

#[test]
fn the_parents_config_decides() {
    for (config, expected) in [
        ("materialized='table'", "error"),
        ("materialized='ephemeral'", "error"),
        ("materialized='incremental'", "warning"),
        ("materialized='materialized_view'", "warning"),
        ("post_hook='grant select on {{ this }} to x'", "error"),
        (
            "post_hook='alter table {{ this }} add primary key (id)'",
            "error",
        ),
        ("post_hook='alter table {{ this }} add tip int'", "warning"),
        ("post_hook='call widen()'", "warning"),
        ("post_hook='select * from widen()'", "warning"),
        (
            "post_hook=\"insert into log select widen('{{ this }}')\"",
            "warning",
        ),
        (
            "post_hook=\"insert into log values ('{{ this }}')\"",
            "error",
        ),
        ("meta={'delsert': {'check_sql': false}}", "nothing"),
    ] {
        let files = [("models/fares.sql", &*with_config(config))];
        assert_eq!(verdict(&files, ""), expected, "{config}");
        assert_eq!(verdict(&files, "-s report"), expected, "{config}");
    }
}

#[test]
fn another_nodes_statement_counts_only_if_it_can_reach_the_name() {
    for (sql, expected) in [
        (
            with_config("pre_hook='alter table public.fares add tip int'"),
            "warning",
        ),
        (
            with_config("pre_hook='alter table x rename to fares'"),
            "warning",
        ),
        (with_config("pre_hook='call tidy()'"), "error"),
        (
            "{% do run_query('alter table fares add tip int') %} select 1 as n".into(),
            "warning",
        ),
    ] {
        assert_eq!(
            verdict(&[("models/other.sql", &sql)], ""),
            expected,
            "{sql}"
        );
    }
}

#[test]
fn a_project_hook_that_runs_unseen_code_counts_for_every_node() {
    let project = Workspace::new(&[("models/fares.sql", FARES), ("models/report.sql", REPORT)]);
    let settings = project.read("dbt_project.yml");
    project.write(
        "dbt_project.yml",
        settings + "\non-run-start: call widen()\n",
    );

    let outcome = project.delsert("compile -s report");
    assert!(
        outcome.stderr.contains("only a warning"),
        "{}",
        outcome.stderr
    );
    outcome.succeeds();
}

#[test]
fn the_none_of_a_query_without_rows_is_no_wrong_name() {
    let report = "{% set rows = run_query('select n from t').rows if execute else [] %}
        select {{ rows[0][0] if rows | length > 0 else none }} as n from {{ ref('fares') }}";
    let project = Workspace::new(&[("models/fares.sql", FARES), ("models/report.sql", report)]);
    project.delsert("compile --warn-error").succeeds();
}

#[test]
fn a_branch_is_certain_unless_the_data_may_avoid_it() {
    const FETCH: &str =
        "{% set n = run_query('select max(n) as n from t')[0][0] if execute else 0 %}";
    const START: &str =
        "{{ config(materialized='incremental') }} select id from {{ ref('fares') }}";
    for (rest, expected) in [
        (
            "{% if is_incremental() %} where tip > 0 {% endif %}".to_owned(),
            "error",
        ),
        (
            "{% if is_incremental() %} where id > (select max(tip) from {{ this }}) {% endif %}"
                .into(),
            "warning",
        ),
        (
            format!("{FETCH} {{% if n is none %}} where tip > 0 {{% endif %}}"),
            "warning",
        ),
        (
            format!("{FETCH} where tip > 0 {{% if n is none %}} limit 1 {{% endif %}}"),
            "error",
        ),
        (format!("{FETCH} where tip > {{{{ n }}}}"), "warning"),
    ] {
        let report = format!("{START} {rest}");
        assert_eq!(
            verdict(&[("models/report.sql", &report)], ""),
            expected,
            "{rest}"
        );
    }
}

#[test]
fn an_unselected_parents_fault_stops_only_a_script_that_holds_it() {
    let child = ("models/child.sql", "select * from {{ ref('report') }}");
    assert_eq!(verdict(&[child], "-s child"), "nothing");

    let ephemeral = format!("{{{{ config(materialized='ephemeral') }}}} {REPORT}");
    let report = ("models/report.sql", &*ephemeral);
    assert_eq!(verdict(&[report, child], "-s child"), "error");
    assert_eq!(verdict(&[report], ""), "warning");

    let unread = ("models/child.sql", "-- {{ ref('report') }}\nselect 1 as n");
    let on = |dialect| {
        verdict(
            &[report, unread],
            &format!("--dialect {dialect} --schema main"),
        )
    };
    assert_eq!(on("postgres"), "error");
    assert_eq!(on("sqlite"), "warning");
}

#[test]
fn a_key_or_an_event_time_is_as_certain_as_the_columns() {
    let keyed = "{{ config(materialized='incremental', unique_key='tip') }} \
                 select * from {{ ref('fares') }}";
    let report = ("models/report.sql", keyed);
    assert_eq!(verdict(&[report], ""), "error");
    let incremental = with_config("materialized='incremental'");
    assert_eq!(
        verdict(&[report, ("models/fares.sql", &incremental)], ""),
        "warning"
    );

    let batched = "{{ config(materialized='incremental', incremental_strategy='microbatch', \
                   event_time='id', begin='2020-01-01', batch_size='day') }} \
                   select * from {{ ref('fares') }}";
    let dated = with_config("event_time='tip'");
    let files = [("models/report.sql", batched), ("models/fares.sql", &dated)];
    assert_eq!(verdict(&files, ""), "error");
}
