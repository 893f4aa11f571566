//! `snapshot`, `diff` and `state:`.

use crate::workspace::{Workspace, repository, run};

const ORDERS: &str = "{{ config(materialized='incremental', unique_key='id') }}\nselect\n  id,\n  {{ euros('cents') }} as amount,\n  note\nfrom raw\n\
                      {% if is_incremental() %}where id > (select max(id) from {{ this }}){% endif %}\n";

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

fn json(project: &Workspace, flags: &str) -> serde_json::Value {
    serde_json::from_str(
        &project
            .delsert(&format!("diff --format json --fail-on never {flags}"))
            .succeeds(),
    )
    .unwrap()
}

/// Each hazard of an edit, as `node:name`.
fn hazards(path: &str, from: &str, to: &str) -> Vec<String> {
    let project = reviewed();
    project.replace(path, from, to);
    let (report, mut found) = (json(&project, ""), vec![]);
    for node in report["nodes"].as_array().unwrap() {
        found.extend(node["hazards"].as_array().unwrap().iter().map(|it| {
            format!(
                "{}:{}",
                node["name"].as_str().unwrap(),
                it["name"].as_str().unwrap()
            )
        }));
    }
    assert_eq!(
        (
            project.delsert("diff").status,
            project.delsert("diff --fail-on hazard").status
        ),
        (1, i32::from(!found.is_empty()))
    );
    found
}

#[test]
fn each_hazard_is_raised_by_its_cause() {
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
    assert_eq!(
        hazards(orders, "unique_key='id'", "unique_key=['id', 'note']"),
        ["orders:key-changed"]
    );
    assert_eq!(
        hazards(orders, "'incremental'", "'table'"),
        ["orders:materialization-changed"]
    );
    assert_eq!(
        hazards(
            "models/ids.sql",
            "select",
            "{{ config(alias='numbers') }} select"
        ),
        ["ids:relation-renamed"]
    );
    assert_eq!(
        hazards("macros/euros.sql", "100", "100.0"),
        ["orders:history-not-recomputed"]
    );
    assert_eq!(
        hazards("models/copy.sql", "elsewhere", "other"),
        ["copy:columns-unknown"]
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
    assert!(
        report.contains("`note` is still read by notes.")
            && report.contains("columns removed: note")
            && report.contains("downstream: all_orders, ids, notes"),
        "{report}"
    );
}

#[test]
fn an_edit_in_both_branches_shows_once_and_layout_is_called_that() {
    let project = reviewed();
    project.replace("models/orders.sql", "  id,\n", "  id, -- the key\n");
    let report = project.delsert("diff").stdout;
    assert_eq!(report.matches("-- the key").count(), 1, "{report}");
    assert!(
        report.contains("only comments or layout changed")
            && report.ends_with("0 added, 1 changed, 0 removed, 4 unchanged; 0 hazards.\n"),
        "{report}"
    );
}

#[test]
fn a_macro_edit_in_a_thousand_models_fits_two_screens() {
    let project = reviewed();
    for n in 0..1000 {
        project.write(
            &format!("models/m{n}.sql"),
            format!(
                "{}select id, {{{{ euros('cost_{n}') }}}} as total_{n} from t{n}",
                if n % 3 == 0 {
                    "{{ config(materialized='incremental') }}"
                } else {
                    ""
                }
            ),
        );
    }
    project.delsert("snapshot").succeeds();
    project.write(
        "macros/euros.sql",
        "{% macro euros(column) %}round({{ column }} / 100.0, 2) + 0 * {{ column }}{% endmacro %}",
    );
    let report = project.delsert("diff").stdout;
    assert!(
        report.lines().count() < 60
            && report.contains("1001 nodes")
            && report.contains("m10, m100"),
        "{report}"
    );
}

#[test]
fn markdown_stays_within_its_fence_and_its_size() {
    let project = reviewed();
    project.write(
        "models/ids.sql",
        "select 1 as \"</summary>@all\" /*\n````\n# out */",
    );
    let report = project.delsert("diff --format markdown").stdout;
    assert!(
        report.contains("\n`````diff\n")
            && report.matches("</summary>").count() == 2
            && !report.contains("added: </summary>"),
        "{report}"
    );

    (0..400).for_each(|n| project.write(&format!("models/m{n}.sql"), "select 1 as id"));
    project.delsert("snapshot").succeeds();
    (0..400).for_each(|n| {
        project.write(
            &format!("models/m{n}.sql"),
            format!("select '{}' as id", format!("é{n}").repeat(200)),
        )
    });
    project.replace("models/orders.sql", "'id'", "'note'");
    let report = project.delsert("diff --format markdown").stdout;
    assert!(
        report.len() < 65_000
            && report.contains("did not fit")
            && report.find("key-changed") < report.find("<details>")
    );
}

#[test]
fn snapshots_are_the_same_under_any_selection_and_line_ending() {
    let (project, path) = (reviewed(), "sql-snapshots/postgres/models/orders.sql");
    let whole = project.read(path);
    project.remove(path);
    project.delsert("snapshot -s orders").succeeds();
    assert_eq!(project.read(path), whole);
    for entry in walkdir::WalkDir::new(project.path("sql-snapshots"))
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file())
    {
        std::fs::write(
            entry.path(),
            std::fs::read_to_string(entry.path())
                .unwrap()
                .replace('\n', "\r\n"),
        )
        .unwrap();
    }
    assert_eq!(
        project.delsert("diff").succeeds(),
        "No changes; 5 unchanged.\n"
    );
}

#[test]
fn pruning_keeps_to_our_files_and_to_the_selection() {
    let (project, gone) = (reviewed(), "sql-snapshots/postgres/models/copy.sql");
    project.write(
        "sql-snapshots/postgres/models/notes_by_hand.sql",
        "select 1",
    );
    project.remove("models/copy.sql");
    project.delsert("snapshot -s orders").succeeds();
    assert_eq!(
        (
            json(&project, "-s orders")["counts"]["removed"].as_u64(),
            json(&project, "")["counts"]["removed"].as_u64()
        ),
        (Some(0), Some(1))
    );
    project.delsert("snapshot").succeeds();
    assert!(
        !project.path(gone).exists()
            && project
                .path("sql-snapshots/postgres/models/notes_by_hand.sql")
                .exists()
    );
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
        assert!(
            outcome.status == 2 && outcome.stderr.contains(cause),
            "{outcome:?}"
        );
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
            project
                .delsert(&format!("ls --format name -s {selector} {baseline}"))
                .succeeds()
                .replace('\n', " ")
        };
        assert_eq!(
            [
                listed("state:new"),
                listed("state:modified"),
                listed("state:modified+1")
            ],
            ["added ", "added orders ", "added all_orders ids orders "]
        );
    }
    assert_eq!(git(&project, "status --porcelain"), before);
}

#[test]
fn the_fixtures_match_their_snapshots() {
    for fixture in ["purchase_history", "user_full", "shop"] {
        let (project, snapshots) = (
            Workspace::of_fixture(fixture),
            repository().join("snapshots").join(fixture),
        );
        for dialect in delsert::dialect::names() {
            let outcome = project.delsert(&format!(
                "diff --warn-error --target {dialect} --snapshot-dir '{}'",
                snapshots.display()
            ));
            assert_eq!(
                outcome.status, 0,
                "{fixture} on {dialect}; if this is meant, run snapshots/update\n{}{}",
                outcome.stdout, outcome.stderr
            );
        }
    }
    let example = std::fs::read_to_string(
        repository()
            .join("snapshots/purchase_history/postgres/models/full_sample_purchase_history.sql"),
    )
    .unwrap();
    assert!(
        example.lines().count() <= 60
            && example.contains("delete from")
            && example.contains("insert into")
    );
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
    assert!(
        project
            .delsert("diff --fail-on never")
            .succeeds()
            .contains("`note` is still read by notes")
    );
}

#[test]
fn snapshots_ignore_the_flags_of_a_run() {
    assert_eq!(
        reviewed()
            .delsert("diff --full-refresh --store-failures")
            .status,
        0
    );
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

fn git(project: &Workspace, arguments: &str) -> String {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    run(
        project
            .command("git")
            .args(identity)
            .args(arguments.split(' ')),
        "",
    )
    .succeeds()
}

fn commit(project: &Workspace, paths: &str) {
    ["init -q", &format!("add {paths}"), "commit -qm first"]
        .into_iter()
        .for_each(|step| drop(git(project, step)));
}
