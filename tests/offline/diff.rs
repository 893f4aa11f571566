//! `snapshot`, `diff` and `state:`.

use std::fs;

use serde_json::Value;

use crate::workspace::{Workspace, files_below, repository, run};

const ORDERS: &str = "{{ config(materialized='incremental', unique_key='id') }}
select
  id,
  {{ euros('cents') }} as amount,
  note
from raw
{% if is_incremental() %}where id > (select max(id) from {{ this }}){% endif %}
";

/// A project with its snapshots taken.
fn reviewed() -> Workspace {
    let project = Workspace::new(&[
        (
            "macros/euros.sql",
            "{% macro euros(column) %}{{ column }} / 100{% endmacro %}",
        ),
        ("models/orders.sql", ORDERS),
        ("models/all_orders.sql", "select * from {{ ref('orders') }}"),
        (
            "models/notes.sql",
            "select note from {{ ref('all_orders') }}",
        ),
        (
            "models/ids.sql",
            "select id, 'x' as note from {{ ref('orders') }}",
        ),
        ("models/copy.sql", "select * from elsewhere"),
    ]);
    project.delsert("snapshot").succeeds();
    project
}

fn json(project: &Workspace, flags: &str) -> Value {
    let command = format!("diff --format json --fail-on never {flags}");
    serde_json::from_str(&project.delsert(&command).succeeds()).unwrap()
}

#[track_caller]
fn assert_holds(report: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(report.contains(phrase), "no {phrase:?} in: {report}");
    }
}

/// Each hazard of an edit, as `node:name`.
fn hazards(path: &str, from: &str, to: &str) -> Vec<String> {
    let project = reviewed();
    project.replace(path, from, to);

    let mut found = vec![];
    for node in json(&project, "")["nodes"].as_array().unwrap() {
        let name = node["name"].as_str().unwrap();
        for hazard in node["hazards"].as_array().unwrap() {
            found.push(format!("{name}:{}", hazard["name"].as_str().unwrap()));
        }
    }

    // Any change fails a plain diff, but only a hazard fails one that asks for hazards.
    assert_eq!(project.delsert("diff").status, 1);
    let status = project.delsert("diff --fail-on hazard").status;
    assert_eq!(status, i32::from(!found.is_empty()));
    found
}

#[test]
fn a_change_of_columns_raises_its_hazard() {
    let orders = "models/orders.sql";
    assert_eq!(
        hazards(orders, "  note\n", "  note, 1 as extra\n"),
        ["orders:needs-full-refresh", "orders:history-not-recomputed"]
    );
    assert_eq!(
        hazards(
            orders,
            "'id') }}\nselect",
            "'id', on_schema_change='append_new_columns') }}\nselect 1 as extra,"
        ),
        ["orders:history-not-recomputed"]
    );
    assert_eq!(
        hazards("models/all_orders.sql", "*", "id"),
        ["all_orders:column-removed"]
    );
}

#[test]
fn a_change_of_config_raises_its_hazard() {
    let orders = "models/orders.sql";
    assert_eq!(
        hazards(orders, "unique_key='id'", "unique_key=['id', 'note']"),
        ["orders:key-changed"]
    );
    assert_eq!(
        hazards(orders, "'incremental'", "'table'"),
        ["orders:data-loss", "orders:materialization-changed"]
    );
    assert_eq!(
        hazards(
            "models/ids.sql",
            "select",
            "{{ config(alias='numbers') }} select"
        ),
        ["ids:relation-renamed"]
    );
}

#[test]
fn a_change_of_sql_raises_its_hazard() {
    assert_eq!(
        hazards("macros/euros.sql", "100", "100.0"),
        ["orders:history-not-recomputed"]
    );
    assert_eq!(
        hazards("models/all_orders.sql", "{{ ref('orders') }}", "elsewhere"),
        ["all_orders:columns-unknown"]
    );
    assert_eq!(
        hazards(
            "models/ids.sql",
            "'x'",
            "'{{ modules.datetime.date.today() }}'"
        ),
        ["ids:compile-clock"]
    );
}

#[test]
fn a_harmless_change_raises_none() {
    assert_eq!(
        hazards("models/orders.sql", "from raw", "-- the feed\nFROM   raw"),
        [""; 0]
    );
    assert_eq!(
        hazards("models/ids.sql", "'x' as note", "'y' as note, 2 as two"),
        [""; 0]
    );
}

#[test]
fn a_removed_column_names_just_those_that_read_it() {
    let project = reviewed();
    project.replace("models/orders.sql", ",\n  note\n", "\n");
    let report = project.delsert("diff").stdout;
    assert_holds(
        &report,
        &[
            "`note` is still read by notes.",
            "columns removed: note",
            "downstream: all_orders, ids, notes",
        ],
    );
}

#[test]
fn an_edit_in_both_branches_shows_once_and_layout_is_called_that() {
    let project = reviewed();
    project.replace("models/orders.sql", "  id,\n", "  id, -- the key\n");
    let report = project.delsert("diff").stdout;
    assert_eq!(report.matches("-- the key").count(), 1, "{report}");
    assert_holds(&report, &["only comments or layout changed"]);
    let summary = "0 added, 1 changed, 0 removed, 4 unchanged; 0 hazards.\n";
    assert!(report.ends_with(summary), "{report}");
}

#[test]
fn a_macro_edit_in_a_thousand_models_fits_two_screens() {
    let project = reviewed();
    for n in 0..1000 {
        let mut model = format!("select id, {{{{ euros('cost_{n}') }}}} as total_{n} from t{n}");
        if n % 3 == 0 {
            model.insert_str(0, "{{ config(materialized='incremental') }}");
        }
        project.write(&format!("models/m{n}.sql"), model);
    }
    project.delsert("snapshot").succeeds();

    let rounded = "round({{ column }} / 100.0, 2) + 0 * {{ column }}";
    project.replace("macros/euros.sql", "{{ column }} / 100", rounded);
    let report = project.delsert("diff").stdout;
    assert!(report.lines().count() < 60, "{report}");
    assert_holds(&report, &["1001 nodes", "m10, m100"]);
}

#[test]
fn only_json_follows_a_long_chain_to_its_end() {
    let project = reviewed();
    project.write("models/m0.sql", "select 1 as id");
    for n in 1..=600 {
        let link = format!("select id from {{{{ ref('m{}') }}}}", n - 1);
        project.write(&format!("models/m{n}.sql"), link);
    }
    project.delsert("snapshot").succeeds();
    project.replace("models/m0.sql", "1", "2");

    assert_holds(
        &project.delsert("diff").stdout,
        &["downstream, at least: m1, m2"],
    );
    assert_eq!(json(&project, "")["nodes"][0]["downstream"][599], "m600");
}

#[test]
fn json_says_where_it_cuts_lists_that_would_grow_with_the_square() {
    let project = reviewed();
    project.delsert("snapshot").succeeds();
    project.write("models/m0.sql", "select 1 as id");
    for n in 1..1500 {
        let link = format!("select id from {{{{ ref('m{}') }}}}", n - 1);
        project.write(&format!("models/m{n}.sql"), link);
    }

    let report = json(&project, "");
    let below = |name: &str| {
        let mut nodes = report["nodes"].as_array().unwrap().iter();
        let node = nodes.find(|it| it["name"] == name).unwrap();
        let count = node["downstream"].as_array().unwrap().len();
        (count, node["downstream_complete"] == true)
    };
    assert_eq!(below("m0"), (100, false));
    assert_eq!(below("m1399"), (100, true));
}

#[test]
fn markdown_stays_within_its_fence() {
    let project = reviewed();
    let full_of_markup = "select 1 as \"</summary>@all\" /*\n````\n# out */";
    project.write("models/ids.sql", full_of_markup);

    let report = project.delsert("diff --format markdown").stdout;
    assert_holds(&report, &["\n`````diff\n"]);
    assert_eq!(report.matches("</summary>").count(), 2, "{report}");
    assert!(!report.contains("added: </summary>"), "{report}");
}

#[test]
fn markdown_fits_a_comment_and_puts_hazards_first() {
    let project = reviewed();
    for n in 0..400 {
        project.write(&format!("models/m{n}.sql"), "select 1 as id");
    }
    project.delsert("snapshot").succeeds();

    for n in 0..400 {
        let long_text = format!("é{n}").repeat(200);
        project.write(
            &format!("models/m{n}.sql"),
            format!("select '{long_text}' as id"),
        );
    }
    project.replace("models/orders.sql", "'id'", "'note'");

    let report = project.delsert("diff --format markdown").stdout;
    assert!(report.len() < 65_000);
    assert_holds(&report, &["did not fit"]);
    assert!(report.find("key-changed").unwrap() < report.find("<details>").unwrap());
}

#[test]
fn snapshots_are_the_same_under_any_selection_and_line_ending() {
    let project = reviewed();
    let path = "sql-snapshots/postgres/models/orders.sql";
    let whole = project.read(path);
    project.remove(path);
    project.delsert("snapshot -s orders").succeeds();
    assert_eq!(project.read(path), whole);

    for file in files_below(&project.path("sql-snapshots")) {
        let text = fs::read_to_string(&file).unwrap();
        fs::write(file, text.replace('\n', "\r\n")).unwrap();
    }
    let report = project.delsert("diff").succeeds();
    assert_eq!(report, "No changes; 5 unchanged.\n");
}

#[test]
fn pruning_keeps_to_our_files_and_to_the_selection() {
    let project = reviewed();
    let by_hand = "sql-snapshots/postgres/models/notes_by_hand.sql";
    let stale = "sql-snapshots/postgres/models/copy.sql";
    project.write(by_hand, "select 1");
    project.remove("models/copy.sql");

    project.delsert("snapshot -s orders").succeeds();
    assert_eq!(json(&project, "-s orders")["counts"]["removed"], 0);
    assert_eq!(json(&project, "")["counts"]["removed"], 1);

    project.delsert("snapshot").succeeds();
    assert!(!project.path(stale).exists());
    assert!(project.path(by_hand).exists());
}

#[test]
fn what_cannot_be_compared_exits_with_two() {
    let project = reviewed();
    project.replace(
        "sql-snapshots/postgres/models/ids.sql",
        "snapshot 1",
        "snapshot 99",
    );
    for (flags, cause) in [
        ("", "format 99"),
        ("--snapshot-dir nowhere", "no snapshots"),
        ("--base nothing", "git"),
    ] {
        let outcome = project.delsert(&format!("diff --fail-on never {flags}"));
        assert_eq!(outcome.status, 2, "{outcome:?}");
        outcome.fails_with(&[cause]);
    }
}

#[test]
fn a_revision_serves_as_the_baseline_and_state_follows_the_sql() {
    let project = reviewed();
    commit(&project, "models macros dbt_project.yml");
    project.replace("macros/euros.sql", "100", "1000");
    project.replace(
        "models/copy.sql",
        "select",
        "{# no change to the SQL #}select",
    );
    project.write("models/added.sql", "select 1 as id");

    let before = git(&project, "status --porcelain");
    assert_eq!(json(&project, "--base HEAD"), json(&project, ""));

    for baseline in ["", "--base HEAD"] {
        let listed = |selector: &str| {
            let command = format!("ls --format name -s {selector} {baseline}");
            project.delsert(&command).succeeds()
        };
        assert_eq!(listed("state:new"), "added\n");
        assert_eq!(listed("state:modified"), "added\norders\n");
        assert_eq!(
            listed("state:modified+1"),
            "added\nall_orders\nids\norders\n"
        );
    }

    assert_eq!(git(&project, "status --porcelain"), before);
}

#[test]
fn the_fixtures_match_their_snapshots() {
    for fixture in ["purchase_history", "user_full", "shop"] {
        let project = Workspace::of_fixture(fixture);
        let snapshots = repository().join("snapshots").join(fixture);
        let diff = format!("diff --warn-error --snapshot-dir '{}'", snapshots.display());

        for dialect in ["postgres", "duckdb", "sqlite", "mysql", "trino"] {
            let outcome = project.delsert(&format!("{diff} --target {dialect}"));
            assert_eq!(
                outcome.status, 0,
                "{fixture} on {dialect}; if this is meant, run snapshots/update\n{}{}",
                outcome.stdout, outcome.stderr
            );
        }
    }
}

#[test]
fn the_first_example_is_short_enough_to_review() {
    let path = "snapshots/purchase_history/postgres/models/full_sample_purchase_history.sql";
    let example = fs::read_to_string(repository().join(path)).unwrap();
    assert!(example.lines().count() <= 60);
    assert_holds(&example, &["delete from", "insert into"]);
}

#[test]
fn a_column_is_read_after_from_too() {
    let project = reviewed();
    project.write(
        "models/notes.sql",
        "select 'a' is distinct from note as odd from {{ ref('all_orders') }}",
    );
    project.delsert("snapshot").succeeds();
    project.replace("models/all_orders.sql", "*", "id");

    let report = project.delsert("diff --fail-on never").succeeds();
    assert_holds(&report, &["`note` is still read by notes"]);
}

#[test]
fn snapshots_ignore_the_flags_of_a_run() {
    let project = reviewed();
    project
        .delsert("diff --full-refresh --store-failures")
        .succeeds();
}

#[test]
fn a_broken_revision_can_be_compared_but_not_one_with_other_packages() {
    let project = reviewed();
    project.write("models/copy.sql", "select (");
    project.write(
        "packages.yml",
        "packages: [{package: someone/tools, version: 1.0.0}]",
    );
    project.write("dbt_packages/tools/dbt_project.yml", "name: tools");
    commit(&project, "models macros dbt_project.yml packages.yml");

    project.write("models/copy.sql", "select 1 as id");
    assert_eq!(json(&project, "--base HEAD")["counts"]["added"], 1);
    project.replace("packages.yml", "1.0.0", "2.0.0");
    project
        .delsert("diff --base HEAD")
        .fails_with(&["packages.yml", "other versions"]);
}

pub fn git(project: &Workspace, arguments: &str) -> String {
    let mut git = project.command("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
    run(git.args(arguments.split(' ')), "").succeeds()
}

pub fn commit(project: &Workspace, paths: &str) {
    git(project, "init -q");
    git(project, &format!("add {paths}"));
    git(project, "commit -qm first");
}
