//! The hazards of config, of removed nodes and of tests, and the commands that end a diff.

use serde_json::Value;

use crate::workspace::Workspace;

const SALES: &str = "models/sales.sql";
const TESTS: &str = "models/tests.yml";

fn shop() -> Workspace {
    Workspace::new(&[
        ("models/staged.sql", "select 1 as id, 2 as net, 'a' as state"),
        (
            SALES,
            "{{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
             select id, net::bigint as net, state from {{ ref('staged') }}",
        ),
        ("models/report.sql", "select net from {{ ref('sales') }}"),
        (
            TESTS,
            "models: [{name: sales, columns: [
               {name: id, data_tests: [{unique: {config: {error_if: '>2'}}}, not_null]},
               {name: state, data_tests: [{accepted_values: {arguments: {values: [a, b]}}}]}]}]",
        ),
    ])
}

/// The report on an edit.
fn report(project: &Workspace, flags: &str, edit: impl Fn(&Workspace)) -> Value {
    project.delsert(&format!("snapshot {flags}")).succeeds();
    edit(project);
    let command = format!("diff --format json --fail-on never {flags}");
    serde_json::from_str(&project.delsert(&command).succeeds()).unwrap()
}

/// The messages of the hazards with this name.
fn said(report: &Value, name: &str) -> String {
    let mut messages = String::new();
    for node in report["nodes"].as_array().unwrap() {
        for hazard in node["hazards"].as_array().unwrap() {
            if hazard["name"] == name {
                messages += hazard["message"].as_str().unwrap();
            }
        }
    }
    messages
}

/// Each edit gives the hazard with that phrase, or does not give it if the phrase is empty.
#[track_caller]
fn assert_edits(name: &str, dialect: &str, path: &str, edits: &[(&str, &str, &str)]) {
    for (from, to, phrase) in edits {
        let flags = format!("--dialect {dialect}");
        let report = report(&shop(), &flags, |it| it.replace(path, from, to));
        let said = said(&report, name);
        assert!(
            said.contains(phrase) && said.is_empty() == phrase.is_empty(),
            "{to}: {said}"
        );
    }
}

#[test]
fn data_is_lost_only_where_the_run_goes_through() {
    let edits = [
        (", state from", " from", "drops `state`"),
        ("'incremental'", "'view'", "drops the table"),
        ("'id',", "'id', full_refresh=true,", "every run builds"),
        ("'incremental'", "'table', full_refresh=false", ""),
        ("bigint", "smallint", ""),
    ];
    assert_edits("data-loss", "postgres", SALES, &edits);
    assert_edits(
        "data-loss",
        "sqlite",
        SALES,
        &[(", state from", " from", "")],
    );
}

#[test]
fn what_a_stored_table_gets_depends_on_the_engine() {
    let indexed = "'id', indexes=[{'columns': ['net']}],";
    let edits = [
        ("'id',", indexed, "will not get the index on (net)"),
        ("bigint", "smallint", "`net` stays bigint"),
        ("bigint", "numeric", ""),
    ];
    assert_edits("not-applied", "postgres", SALES, &edits);
    assert_edits("not-applied", "duckdb", SALES, &[("'id',", indexed, "")]);
}

#[test]
fn a_lost_key_and_a_new_grant_are_named() {
    let edits = [
        ("unique_key='id',", "", "appends"),
        ("'id',", "'id', incremental_strategy='append',", "appends"),
        ("'id'", "'state'", ""),
    ];
    assert_edits("key-removed", "postgres", SALES, &edits);

    let edits = [
        (
            "'id',",
            "'id', grants={'select': ['ann']},",
            "select to ann",
        ),
        (
            "'id',",
            "'id', post_hook='grant select on {{ this }} to ann',",
            "GRANT",
        ),
        ("'id',", "'id', access='public',", "now public"),
        ("'id',", "'id', post_hook='analyze {{ this }}',", ""),
    ];
    assert_edits("access-widened", "postgres", SALES, &edits);
}

#[test]
fn a_test_is_weaker_only_if_it_lets_more_pass() {
    let edits = [
        (", not_null", "", "removed"),
        ("error_if: '>2'", "enabled: false", "disabled"),
        ("error_if: '>2'", "severity: warn", "only warns"),
        ("'>2'", "'>9'", "`>9`"),
        ("'>2'", "'>2', where: 'id > 5'", "id > 5"),
        ("[a, b]", "[a, c]", "also accepts 'c'"),
        ("'>2'", "'>1'", ""),
        ("[a, b]", "[a]", ""),
    ];
    assert_edits("test-weakened", "postgres", TESTS, &edits);

    let without_model = report(&shop(), "", |project| {
        for path in [SALES, TESTS, "models/report.sql"] {
            project.remove(path);
        }
    });
    assert_eq!(said(&without_model, "test-weakened"), "");
}

#[test]
fn an_orphan_says_why_it_stays_and_what_it_blocks() {
    let edits = [
        ("select", "{{ config(enabled=false) }} select", "disabled"),
        (
            "select",
            "{{ config(materialized='ephemeral') }} select",
            "now ephemeral",
        ),
    ];
    assert_edits("relation-orphaned", "postgres", "models/report.sql", &edits);

    let blocking = report(&shop(), "", |project| {
        project.remove("models/report.sql");
        project.replace(SALES, "net::bigint as net,", "");
    });
    assert!(said(&blocking, "relation-orphaned").contains("reads `net` from sales, so it blocks"));
    assert!(blocking["by_hand"][0].as_str().unwrap().contains("report"));
}

#[test]
fn a_snapshot_that_becomes_a_table_loses_its_history() {
    let project = shop();
    project.write(
        "snapshots/past.sql",
        "{% snapshot past %}{{ config(unique_key='id', strategy='check', check_cols='all') }}
         select 1 as id {% endsnapshot %}",
    );
    let report = report(&project, "", |project| {
        project.remove("snapshots/past.sql");
        project.write(
            "models/past.sql",
            "{{ config(materialized='table') }} select 1 as id",
        );
    });

    assert!(said(&report, "data-loss").contains("every earlier version"));
    assert_eq!(said(&report, "relation-orphaned"), "");
}

#[test]
fn a_snapshot_keeps_a_column_that_it_no_longer_selects() {
    let project = shop();
    project.write(
        "snapshots/past.sql",
        "{% snapshot past %}{{ config(unique_key='id', strategy='check', check_cols='all') }}
         select 1 as id, 2 as tier {% endsnapshot %}",
    );
    let report = report(&project, "", |it| {
        it.replace("snapshots/past.sql", ", 2 as tier", "");
    });

    assert!(said(&report, "not-applied").contains("keeps `tier`"));
}

#[test]
fn a_changed_key_reaches_the_tables_that_store_its_rows() {
    let project = shop();
    project.write(
        "models/copy.sql",
        "{{ config(materialized='incremental', unique_key='id') }} select id from {{ ref('sales') }}",
    );
    let report = report(&project, "", |it| {
        it.replace(SALES, "key='id'", "key='state'");
    });

    assert!(said(&report, "history-not-recomputed").contains("rows of copy"));
}

#[test]
fn the_commands_refresh_only_what_needs_it() {
    let double = |project: &Workspace| project.replace(SALES, "net::bigint", "net::bigint * 2");
    assert_eq!(
        report(&shop(), "--schema 'a b'", double)["commands"][0],
        "delsert compile --stdout --schema 'a b' --full-refresh -s sales+ | psql -X"
    );

    let project = shop();
    project.write(
        "models/ids.sql",
        "{{ config(materialized='incremental') }} select id from {{ ref('sales') }}",
    );
    let command = report(&project, "", double)["commands"][0].to_string();
    assert!(command.contains("-s sales report |"), "{command}");

    let project = shop();
    project.replace(SALES, "'id',", "'id', full_refresh=false,");
    let protected = report(&project, "", double);
    assert!(protected["by_hand"][0].as_str().unwrap().contains("sales"));
    assert!(!protected["commands"].to_string().contains("--full-refresh"));
}

#[test]
fn a_command_selects_no_namesake() {
    let model = "{{ config(materialized='incremental') }} select 1 as id";
    for (name, other) in [
        ("days", "days/other"),
        ("a b", "a_b"),
        ("a,b+", "a"),
        ("a*", "ab"),
    ] {
        let path = format!("models/{name}.sql");
        let project = Workspace::new(&[(&path, model), (&format!("models/{other}.sql"), model)]);
        let report = report(&project, "", |it| it.replace(&path, "1", "2"));

        let command = report["commands"][0].as_str().unwrap();
        let (_, selection) = command
            .strip_suffix(" | psql -X")
            .unwrap()
            .split_once(" -s ")
            .unwrap();
        let listed = project
            .delsert(&format!("ls --format name -s {selection}"))
            .succeeds();
        assert_eq!(listed.trim(), name);
    }
}

fn with(files: &[(&str, &str)]) -> Workspace {
    let project = shop();
    for (path, text) in files {
        project.write(path, text);
    }
    project
}

#[test]
fn a_file_that_is_renamed_and_changed_keeps_its_table() {
    let project = shop();
    let report = report(&project, "", |project| {
        for path in [SALES, TESTS, "models/report.sql"] {
            project.remove(path);
        }
        project.write(
            "models/revenue.sql",
            "{{ config(materialized='incremental') }} select id, net * 2 as gross from {{ ref('staged') }}",
        );
    });
    assert!(said(&report, "relation-renamed").contains("may be sales"));

    let script = project.delsert("migrate --allow-drops").succeeds();
    assert!(
        script.contains("may hold the history of revenue"),
        "{script}"
    );
    assert!(!script.contains("Drop public.sales"), "{script}");
}

#[test]
fn an_orphan_that_a_query_names_is_not_dropped() {
    let in_block =
        "{{ config(post_hook='do $$ begin delete from public.frozen; end $$') }} select 1 as n";
    for (reader, stays) in [
        ("select n from public.frozen", true),
        (
            "select n from (select 1 as a from other where true) as it, frozen",
            true,
        ),
        ("select n from (frozen join other on true)", true),
        (in_block, true),
        ("select a, frozen from other order by a, frozen", false),
    ] {
        let project = with(&[
            ("models/frozen.sql", "select 1 as n"),
            ("models/reader.sql", reader),
        ]);
        report(&project, "", |it| it.remove("models/frozen.sql"));
        let script = project.delsert("migrate --allow-drops").succeeds();
        assert_eq!(
            script.contains("since reader still names it"),
            stays,
            "{reader}: {script}"
        );
    }
}

#[test]
fn a_relation_that_holds_something_else_is_named() {
    let project = with(&[(
        "models/raw.yml",
        "sources: [{name: raw, schema: public, tables: [{name: events}]}]",
    )]);
    let over_source = report(&project, "", |it| {
        it.write("models/events.sql", "select 1 as id");
    });
    assert!(said(&over_source, "data-loss").contains("the source raw.events"));

    let project = with(&[(
        "models/older.sql",
        "{{ config(materialized='table') }} select 1 as n",
    )]);
    let over_orphan = report(&project, "", |project| {
        project.remove("models/older.sql");
        project.replace(SALES, "'id',", "'id', alias='older',");
    });
    assert!(said(&over_orphan, "relation-renamed").contains("holds the rows of older"));

    for report in [over_source, over_orphan] {
        assert_eq!(report["commands"].to_string(), "[]");
        assert!(report["by_hand"].to_string().contains("Run nothing yet"));
    }
}

#[test]
fn a_grant_in_a_project_hook_is_new_only_once() {
    let known = "'grant select on sales to ann'";
    let cases = [
        ("grant select on sales to bob", true),
        (
            "alter default privileges grant select on tables to bob",
            true,
        ),
        ("do $$ begin grant select on sales to bob; end $$", true),
        ("analyze", false),
    ];
    for (hook, widens) in cases {
        let project = with(&[(
            "dbt_project.yml",
            &format!("name: shop\non-run-end: [{known}]"),
        )]);
        let report = report(&project, "", |it| {
            it.replace("dbt_project.yml", known, &format!("'{hook}', {known}"));
        });
        assert_eq!(
            said(&report, "access-widened").matches("GRANT").count(),
            usize::from(widens),
            "{hook}"
        );
    }
}

#[test]
fn a_materialized_view_may_refuse_other_indexes() {
    for (policy, phrase) in [("continue", "as it is"), ("fail", "fails"), ("apply", "")] {
        let config =
            format!("materialized='materialized_view', on_configuration_change='{policy}'");
        let project = with(&[(
            "models/cached.sql",
            &format!("{{{{ config({config}) }}}} select 1 as n"),
        )]);
        let report = report(&project, "", |it| {
            it.replace(
                "models/cached.sql",
                "config(",
                "config(indexes=[{'columns': ['n']}], ",
            );
        });

        let said = said(&report, "not-applied");
        assert!(
            said.contains(phrase) && said.is_empty() == phrase.is_empty(),
            "{said}"
        );
        assert_eq!(
            report["commands"].to_string().contains("--full-refresh"),
            !phrase.is_empty()
        );
    }
}

#[test]
fn a_snapshot_keeps_the_ends_and_dates_of_its_versions() {
    let path = "snapshots/history.sql";
    let text = "{% snapshot history %}{{ config(unique_key='id', strategy='timestamp', updated_at='made') }}
        select 1 as id, now() as made, now() as seen {% endsnapshot %}";
    for (config, phrase) in [
        ("'seen'", "another clock"),
        ("'made', dbt_valid_to_current='now()'", "end in NULL"),
    ] {
        let report = report(&with(&[(path, text)]), "", |it| {
            it.replace(path, "'made'", config);
        });
        assert!(
            said(&report, "history-not-recomputed").contains(phrase),
            "{config}"
        );
    }
}

#[test]
fn a_generic_test_is_followed_through_its_arguments_and_a_rename() {
    let project = with(&[(
        "macros/at_most.sql",
        "{% test at_most(model, column_name, n) %} select * from {{ model }} where {{ column_name }} > {{ n }} {% endtest %}",
    )]);
    project.replace(TESTS, "not_null", "{at_most: {arguments: {n: 5}}}");
    let loosened = report(&project, "", |it| it.replace(TESTS, "n: 5", "n: 500"));
    assert!(said(&loosened, "test-weakened").contains("arguments changed"));

    let renamed = report(&project, "", |project| {
        project.write("models/revenue.sql", project.read(SALES));
        project.remove(SALES);
        project.replace("models/report.sql", "sales", "revenue");
        project.replace(TESTS, "sales", "revenue");
        project.replace(TESTS, "{unique: {config: {error_if: '>2'}}}, ", "");
    });
    assert_eq!(
        said(&renamed, "test-weakened"),
        "It is removed, so no run checks this any more."
    );
}

#[test]
fn a_new_predicate_hides_stored_rows_from_the_key() {
    let edits = [(
        "'id',",
        "'id', incremental_predicates=['net > 1'],",
        "where `net > 1`",
    )];
    assert_edits("key-changed", "postgres", SALES, &edits);
}

#[test]
fn a_type_that_is_ignored_has_one_hazard() {
    let project = shop();
    project.replace(SALES, "sync_all_columns", "ignore");
    let report = report(&project, "", |it| it.replace(SALES, "bigint", "numeric"));

    assert!(said(&report, "needs-full-refresh").contains("old type of `net`"));
    assert_eq!(said(&report, "not-applied"), "");
}

#[test]
fn a_snapshot_that_checks_fewer_columns_loses_their_changes() {
    let path = "snapshots/history.sql";
    for (was, now, expected) in [
        ("['a', 'b']", "['a']", "It no longer checks `b`,"),
        ("'all'", "['a']", "It no longer checks `b`,"),
        ("'all'", "['b', 'a']", ""),
        ("['a']", "['a', 'b']", ""),
    ] {
        let text = format!(
            "{{% snapshot history %}}{{{{ config(unique_key='id', strategy='check', check_cols={was}) }}}}
             select 1 as id, 2 as a, 3 as b {{% endsnapshot %}}"
        );
        let report = report(&with(&[(path, &text)]), "", |it| it.replace(path, was, now));
        let said = said(&report, "data-loss");
        assert!(
            said.starts_with(expected) && said.is_empty() == expected.is_empty(),
            "{now}: {said}"
        );
    }
}
