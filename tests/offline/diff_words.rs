//! How `diff` tells a change: config in words, and the project's own SQL.

use crate::workspace::Workspace;

const DIALECTS: [&str; 5] = ["postgres", "duckdb", "sqlite", "mysql", "trino"];
const ORDERS: &str = "models/orders.sql";
const SNAPSHOT: &str = "sql-snapshots/postgres/models/orders.sql";

fn project(dialect: &str) -> Workspace {
    let project = Workspace::new(&[
        (
            ORDERS,
            "{{ config(materialized='incremental', unique_key='id', post_hook='delete from log') }}
select id, cast(cents as integer) as amount,
  'it''s' as note
from raw {% if is_incremental() %}where id > (select max(id) from {{ this }}){% endif %}",
        ),
        (
            "models/schema.yml",
            "models: [{name: orders, columns: [{name: id, data_tests: [unique]}]}]",
        ),
        ("seeds/rates.csv", "id,rate\n1,10\n2,20\n"),
    ]);
    project
        .delsert(&format!("snapshot --dialect {dialect} --schema main"))
        .succeeds();
    project
}

/// The lines below the title of the report's first section, each with its words one space apart.
fn first_section(project: &Workspace, dialect: &str) -> Vec<String> {
    let command = format!("diff --fail-on never --dialect {dialect} --schema main");
    let report = project.delsert(&command).succeeds();
    let below_title = report.lines().skip(1).filter(|line| !line.is_empty());
    below_title
        .take_while(|line| line.starts_with(' '))
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

fn told(dialect: &str, path: &str, from: &str, to: &str) -> Vec<String> {
    let project = project(dialect);
    project.replace(path, from, to);
    first_section(&project, dialect)
}

#[test]
fn a_change_of_config_is_one_line() {
    for (added, line) in [
        ("tags='daily'", "tags: [] -> [daily]"),
        ("grants={'select': ['ann']}", "grants.select: none -> [ann]"),
        (
            "indexes=[{'columns': ['id'], 'unique': true}]",
            "indexes: none -> [unique (id)]",
        ),
        ("pre_hook='analyze raw'", "pre_hook: none -> analyze raw"),
        (
            "on_schema_change='fail'",
            "on_schema_change: ignore -> fail",
        ),
    ] {
        assert_eq!(
            told("postgres", ORDERS, "config(", &format!("config({added}, ")),
            [line]
        );
    }

    for dialect in DIALECTS {
        let lowered = "[{unique: {config: {severity: warn}}}]";
        let lines = told(dialect, "models/schema.yml", "[unique]", lowered);
        assert_eq!(lines, ["severity: error -> warn"], "{dialect}");
    }
}

#[test]
fn a_change_of_type_names_its_column() {
    let lines = told("postgres", ORDERS, "as integer", "as numeric");
    assert_eq!(lines[0], "amount: integer -> numeric");
}

#[test]
fn an_edit_shows_once_as_the_model_has_it() {
    for dialect in DIALECTS {
        let lines = told(dialect, ORDERS, "it''s", "he''s");
        let edit = ["2 - 'it''s' as note", "2 + 'he''s' as note", "3 3 from raw"];
        assert!(
            lines.ends_with(&edit.map(String::from)),
            "{dialect}: {lines:?}"
        );

        let lines = told(dialect, ORDERS, "from raw", "from feed");
        assert_eq!(lines[2..], ["3 - from raw", "3 + from feed"], "{dialect}");

        let lines = told(dialect, ORDERS, "id >", "id >=");
        assert_eq!(
            (lines[0].as_str(), lines.len()),
            ("later runs:", 5),
            "{dialect}"
        );
    }
}

#[test]
fn a_hook_and_a_seed_show_their_own_text() {
    for dialect in DIALECTS {
        assert_eq!(
            told(dialect, ORDERS, "from log", "from audit"),
            ["post_hook:", "1 - delete from log", "1 + delete from audit"]
        );

        let lines = told(dialect, "seeds/rates.csv", "2,20\n", "2,20\n3,30\n");
        assert_eq!(lines[..2], ["rows: 2 -> 3", "rows:"]);
        assert!(
            lines.len() == 5 && lines[4].starts_with("3 + "),
            "{lines:?}"
        );
    }
}

#[test]
fn a_step_that_nothing_explains_is_shown() {
    let project = project("postgres");
    project.replace(SNAPSHOT, "end $delsert$;", "end $delsert$; vacuum;");
    project.replace(ORDERS, "config(", "config(tags='daily', ");

    let lines = first_section(&project, "postgres").join("\n");
    assert!(
        lines.contains("do not explain") && lines.contains("vacuum"),
        "{lines}"
    );
}

#[test]
fn a_snapshot_without_facts_is_no_change() {
    let project = project("postgres");
    let mut older = project.read(SNAPSHOT);
    let facts = older.find("-- config:").unwrap()..=older.find("\n\n").unwrap();
    older.replace_range(facts, "");
    project.write(SNAPSHOT, older);

    let report = project
        .delsert("diff --dialect postgres --schema main")
        .succeeds();
    assert!(report.starts_with("No changes"), "{report}");
}

#[test]
fn a_snapshot_leaves_out_what_no_script_needs() {
    let project = project("postgres");
    project.replace(
        ORDERS,
        "config(",
        "config(meta={'token': 'hunter2'}, own='hunter2', ",
    );
    project
        .delsert("snapshot --dialect postgres --schema main")
        .succeeds();

    assert!(!project.read(SNAPSHOT).contains("hunter2"));
}
