//! Which stored tables a change reaches.

use serde_json::Value;

use crate::workspace::Workspace;

const SALES: &str = "{{ config(materialized='incremental', unique_key='id', on_schema_change='append_new_columns') }}
select id, gross, day from {{ ref('staged') }}
{% if is_incremental() %} where day > (select max(day) from {{ this }}) - 1 {% endif %}";

const KEYED: &str = "{{ config(materialized='incremental', unique_key='id') }}";
const STAGED: &str = "models/staged.sql";
const NONE: [&str; 0] = [];

/// A project with its snapshots taken.
fn reviewed(more: &[(&str, &str)]) -> Workspace {
    let notes = format!("{KEYED} select id, note from {{{{ ref('staged') }}}}");
    let mut files = vec![
        ("seeds/raw.csv", "id,net,note,day\n1,100,a,2024-01-01\n"),
        (
            "macros/gross.sql",
            "{% macro gross() %}net * 1.0{% endmacro %}",
        ),
        (
            STAGED,
            "select id, {{ gross() }} as gross, note, day from {{ ref('raw') }}",
        ),
        ("models/sales.sql", SALES),
        ("models/notes.sql", &notes),
    ];
    files.extend(more);
    let project = Workspace::new(&files);
    project.delsert("snapshot").succeeds();
    project
}

fn report(project: &Workspace, flags: &str) -> Value {
    let command = format!("diff --format json --fail-on never {flags}");
    serde_json::from_str(&project.delsert(&command).succeeds()).unwrap()
}

/// The nodes that have a hazard, each with its message.
fn having(hazard: &str, report: &Value) -> Vec<(String, String)> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut found = vec![];
    for node in report["nodes"].as_array().unwrap() {
        let hazards = node["hazards"].as_array().unwrap().iter();
        for it in hazards.filter(|it| it["name"] == hazard) {
            found.push((text(&node["name"]), text(&it["message"])));
        }
    }
    found.sort();
    found
}

fn names_having(hazard: &str, project: &Workspace) -> Vec<String> {
    let found = having(hazard, &report(project, ""));
    found.into_iter().map(|(name, _)| name).collect()
}

fn stale(project: &Workspace) -> Vec<String> {
    names_having("history-not-recomputed", project)
}

#[track_caller]
fn assert_says(project: &Workspace, hazard: &str, node: &str, words: &str) {
    let found = having(hazard, &report(project, ""));
    let says = |(name, message): &(String, String)| name == node && message.contains(words);
    assert!(
        found.iter().any(says),
        "no {words:?} for {node} in {found:?}"
    );
}

fn change_gross(project: &Workspace) {
    project.replace("macros/gross.sql", "1.0", "1.2");
}

#[test]
fn an_edit_reaches_just_the_tables_that_store_it() {
    let cases: [(&str, &str, &str, &[&str]); 8] = [
        ("macros/gross.sql", "1.0", "1.2", &["sales"]),
        (
            STAGED,
            "('raw') }}",
            "('raw') }} where net > 0",
            &["notes", "sales"],
        ),
        (STAGED, "note,", "note, 1 as unread,", &[]),
        ("seeds/raw.csv", ",a,", ",b,", &["notes"]),
        (
            "seeds/raw.csv",
            "01\n",
            "01\n2,1,c,2024-01-02\n",
            &["notes", "sales"],
        ),
        ("models/sales.sql", "- 1", "- 7", &[]),
        ("models/sales.sql", "- 1", "", &["sales"]),
        ("models/sales.sql", "gross,", "gross, note,", &["sales"]),
    ];
    for (path, from, to, expected) in cases {
        let project = reviewed(&[]);
        project.replace(path, from, to);
        assert_eq!(stale(&project), expected, "{path}: {to}");
    }
}

#[test]
fn an_unchanged_table_below_another_is_reported_with_its_path() {
    let totals = format!("{KEYED} select id, gross + 1 as total from {{{{ ref('sales') }}}}");
    let project = reviewed(&[("models/totals.sql", &totals)]);
    change_gross(&project);

    let path = "staged.gross -> sales.gross -> totals.total";
    assert_says(&project, "history-not-recomputed", "totals", path);
    let counts = &report(&project, "")["counts"];
    assert_eq!(
        [&counts["changed"], &counts["unchanged"], &counts["hazards"]],
        [3, 2, 2]
    );
}

#[test]
fn a_change_outside_the_selection_is_seen() {
    let project = reviewed(&[]);
    change_gross(&project);

    let stale_in = |flags| having("history-not-recomputed", &report(&project, flags)).len();
    assert_eq!(stale_in("-s sales"), 1);
    assert_eq!(stale_in("-s notes"), 0);
}

#[test]
fn a_wider_batch_is_stored_twice_where_there_is_no_key() {
    let log = SALES.replace("unique_key='id', ", "");
    let project = reviewed(&[("models/log.sql", &log)]);
    project.replace("models/log.sql", "- 1", "- 7");

    assert_says(&project, "history-not-recomputed", "log", "store again");
}

#[test]
fn a_rename_that_is_followed_reaches_nothing() {
    let project = reviewed(&[]);
    project.replace(STAGED, "as gross", "as amount");
    project.replace("models/sales.sql", "id, gross", "id, amount as gross");
    assert_eq!(report(&project, "")["counts"]["hazards"], 0);

    project.write("models/base.sql", project.read(STAGED));
    project.remove(STAGED);
    project.replace("models/sales.sql", "staged", "base");
    project.replace("models/notes.sql", "staged", "base");
    assert_eq!(stale(&project), NONE);
    assert_eq!(names_having("relation-renamed", &project), ["base"]);
}

#[test]
fn a_snapshot_is_told_whether_it_gets_new_versions() {
    let checking = |column: &str| {
        format!(
            "{{% snapshot by_{column} %}}
            {{{{ config(unique_key='id', strategy='check', check_cols=['{column}']) }}}}
            select * from {{{{ ref('staged') }}}} {{% endsnapshot %}}"
        )
    };
    let project = reviewed(&[
        ("snapshots/a.sql", &checking("gross")),
        ("snapshots/b.sql", &checking("note")),
    ]);
    change_gross(&project);

    assert_says(
        &project,
        "history-not-recomputed",
        "by_gross",
        "a new version of each row",
    );
    assert_says(
        &project,
        "history-not-recomputed",
        "by_note",
        "no new version",
    );
}

#[test]
fn ephemeral_models_windows_and_names_without_ref_are_followed() {
    let batches = "{{ config(materialized='incremental', incremental_strategy='microbatch', unique_key='id',
        event_time='day', batch_size='day', begin='2024-01-01') }} select id, day, twice from {{ ref('inlined') }}";
    let inlined = "{{ config(materialized='ephemeral', event_time='day') }}
        select id, day, gross * 2 as twice, note from {{ ref('staged') }}";
    let direct = format!("{KEYED} select id, gross from {{{{ target.schema }}}}.staged");
    let project = reviewed(&[
        ("models/inlined.sql", inlined),
        ("models/batches.sql", batches),
        ("models/direct.sql", &direct),
    ]);

    project.replace("seeds/raw.csv", ",a,", ",b,");
    assert_eq!(stale(&project), ["notes"]);
    change_gross(&project);
    assert_eq!(stale(&project), ["batches", "direct", "notes", "sales"]);

    project.delsert("snapshot").succeeds();
    project.replace("models/inlined.sql", "* 2", "* 3");
    assert_eq!(stale(&project), ["batches"]);
    project.replace("models/inlined.sql", "as twice", "as thrice");
    assert_says(
        &project,
        "column-removed",
        "batches",
        "ephemeral model inlined",
    );
}

#[test]
fn a_source_with_another_table_reaches_its_readers() {
    let copy = format!("{KEYED} select id from {{{{ source('shop', 'orders') }}}}");
    let sources = "sources: [{name: shop, tables: [{name: orders, identifier: v1}]}]";
    let project = reviewed(&[("models/copy.sql", &copy), ("models/sources.yml", sources)]);
    project.replace("models/sources.yml", "v1", "v2");

    assert_eq!(stale(&project), ["copy"]);
}

#[test]
fn only_a_hook_that_writes_rows_reaches() {
    let fixed = "{{ config(materialized='table', post_hook='analyze {{ this }}') }} select 1 as id";
    let copy = format!("{KEYED} select id from {{{{ ref('fixed') }}}}");
    let project = reviewed(&[("models/fixed.sql", fixed), ("models/copy.sql", &copy)]);

    project.replace("models/fixed.sql", "analyze", "analyze verbose");
    assert_eq!(stale(&project), NONE);
    project.replace("models/fixed.sql", "analyze verbose", "delete from");
    assert_eq!(stale(&project), ["copy"]);
}

#[test]
fn a_query_that_is_not_parsed_is_taken_to_read_everything() {
    let opaque = format!(
        "{KEYED} {{{{ config(meta={{'delsert': {{'check_sql': false}}}}) }}}} select id from {{{{ ref('staged') }}}}"
    );
    let project = reviewed(&[("models/opaque.sql", &opaque)]);
    change_gross(&project);

    assert_says(
        &project,
        "history-not-recomputed",
        "opaque",
        "lineage unknown",
    );
}

#[test]
fn a_lost_column_is_told_from_its_namesakes() {
    let exposures = "exposures: [{name: board, type: dashboard, owner: {name: a}, depends_on: [\"ref('all')\"]}]";
    let project = reviewed(&[
        ("models/all.sql", "select * from {{ ref('staged') }}"),
        (
            "models/loose.sql",
            "select note from {{ ref('all') }}, elsewhere",
        ),
        (
            "models/other.sql",
            "select e.note from {{ ref('staged') }} s, elsewhere e",
        ),
        ("models/exposures.yml", exposures),
    ]);
    project.replace(STAGED, "note, ", "");

    let message = "`note` is still read by loose, notes, and may be used by the exposure board.";
    assert_eq!(
        having("column-removed", &report(&project, "")),
        [("staged".into(), message.into())]
    );
}

#[test]
fn unknown_columns_are_a_hazard_only_if_they_may_differ_and_are_read() {
    let project = reviewed(&[
        ("models/read.sql", "select * from elsewhere"),
        ("models/leaf.sql", "select * from {{ ref('read') }}, beside"),
    ]);
    project.replace("models/read.sql", "elsewhere", "elsewhere where ok");
    project.replace("models/leaf.sql", "beside", "other");
    assert_eq!(names_having("columns-unknown", &project), NONE);

    project.replace("models/read.sql", "elsewhere", "other");
    assert_eq!(names_having("columns-unknown", &project), ["read"]);
}

#[test]
fn a_long_path_is_cut() {
    let project = reviewed(&[]);
    for number in 1..=9 {
        let parent = if number == 1 {
            "staged".into()
        } else {
            format!("m{}", number - 1)
        };
        let sql = format!("{KEYED} select * from {{{{ ref('{parent}') }}}}");
        project.write(&format!("models/m{number}.sql"), sql);
    }
    project.delsert("snapshot").succeeds();
    change_gross(&project);

    let path = "Path: staged.gross -> ... -> m6.gross -> m7.gross -> m8.gross -> m9.gross.";
    assert_says(&project, "history-not-recomputed", "m9", path);
}
