//! Files as editors and tools save them: each gives the clean file's result, or a message with its
//! place.

use crate::workspace::Workspace;

const PROFILE: &str =
    "shop:\n  target: prod\n  outputs:\n    prod: {type: postgres, schema: café}\n";
const SELECTORS: &str = "selectors:\n- name: café\n  default: true\n  definition: {fqn: m}\n";
const CATALOG: &str = r#"{"delsert_catalog": 1, "answers": [], "relations": [
{"schema": "raw", "name": "t", "kind": "table", "columns": [["café", "integer"]]}
]}
"#;

const FILES: [(&str, &str); 7] = [
    (
        "dbt_project.yml",
        "name: shop\nprofile: shop\nvars:\n  a: café\n",
    ),
    ("profiles.yml", PROFILE),
    ("selectors.yml", SELECTORS),
    ("delsert-catalog.json", CATALOG),
    (
        "models/s.yml",
        "# café\nsources:\n- name: raw\n  tables: [{name: t}]\n",
    ),
    (
        "models/m.sql",
        "-- café\nselect {{ f() }} as a\nfrom {{ source('raw', 't') }}\n",
    ),
    (
        "macros/f.sql",
        "{% macro f() %}\n'{{ var('a') }} café'\n{% endmacro %}\n",
    ),
];

const SNAPSHOT: &str = "sql-snapshots/postgres/models/m.sql";

fn latin_1(text: &str) -> Vec<u8> {
    text.chars().map(|c| u8::try_from(c).unwrap()).collect()
}

fn utf_16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn recorded() -> Workspace {
    let project = Workspace::new(&FILES);
    project.delsert("snapshot").succeeds();
    project
}

#[test]
fn marks_and_line_endings_change_nothing() {
    for ending in ["\n", "\r\n", "\r"] {
        let project = recorded();
        for path in FILES.map(|(path, _)| path).into_iter().chain([SNAPSHOT]) {
            let text = project.read(path).replace('\n', ending);
            project.write(path, format!("\u{feff}{text}"));
        }
        assert!(project.delsert("diff").succeeds().contains("No changes"));
    }
}

#[test]
fn another_encoding_is_refused_at_its_line() {
    for (path, text) in FILES {
        for saved in [latin_1(text), utf_16(&format!("\u{feff}{text}"))] {
            let project = Workspace::new(&FILES);
            project.write(path, saved);
            project
                .delsert("compile")
                .fails_with(&[&format!("{path}:"), "not UTF-8"]);
            assert!(!project.path("target").exists());
        }
    }
}

#[test]
fn macros_in_utf_16_without_a_mark_are_not_lost() {
    let project = Workspace::new(&FILES);
    let text = "{% macro generate_schema_name(name, node) %}other{% endmacro %}";
    project.write("macros/schema.sql", utf_16(text));
    project
        .delsert("compile")
        .fails_with(&["macros/schema.sql:1", "not UTF-8"]);
}

#[test]
fn a_snapshot_that_does_not_open_does_not_make_its_node_new() {
    let project = recorded();
    let text = project.read(SNAPSHOT);

    for (saved, cause) in [
        (latin_1(&text), "not UTF-8"),
        (utf_16(&format!("\u{feff}{text}")), "not UTF-8"),
        (
            format!("<<<<<<< HEAD\n{text}").into(),
            "does not start as a snapshot",
        ),
        (vec![], "does not start as a snapshot"),
    ] {
        project.write(SNAPSHOT, saved);
        let outcome = project.delsert("diff");
        assert_eq!(outcome.status, 2);
        outcome.fails_with(&[&format!("{SNAPSHOT}:"), cause]);
    }

    // Nor is its removal missed.
    project.write(SNAPSHOT, latin_1(&text));
    project.remove("models/m.sql");
    project.delsert("diff").fails_with(&[SNAPSHOT, "not UTF-8"]);
}

#[test]
fn other_files_among_the_snapshots_are_passed_over() {
    let project = recorded();
    project.write("sql-snapshots/postgres/notes.sql", latin_1("-- café"));
    project.write("sql-snapshots/postgres/query.sql", "select 1");
    project.delsert("diff").succeeds();
}

#[test]
fn a_file_with_nearly_its_name_is_named() {
    // It warns only where dbt would go on too.
    for (wanted, saved, status) in [
        ("dbt_project.yml", "dbt_project.yaml", 2),
        ("profiles.yml", "Profiles.YAML", 1),
        ("selectors.yml", "selectors.yml.txt", 0),
    ] {
        let project = Workspace::new(&FILES);
        project.write(saved, project.read(wanted));
        project.remove(wanted);

        let outcome = project.delsert("compile");
        assert_eq!(outcome.status, status, "{outcome:?}");
        assert!(outcome.stderr.contains(&format!("{saved} is not read")));
        assert!(outcome.stderr.contains(&format!("rename it to {wanted}")));
    }
}

#[test]
fn a_mistake_is_reported_at_its_own_line() {
    for (path, from, to, place) in [
        ("selectors.yml", "fqn", "FQN", "selectors.yml:2:"),
        (
            "delsert-catalog.json",
            "\"kind\": \"table\"",
            "\"kind\": \"heap\"",
            "delsert-catalog.json:2:",
        ),
        ("models/s.yml", "raw", "raw\u{1a}", "models/s.yml:3:"),
        ("models/m.sql", "f()", "007", "models/m.sql:2:"),
        ("macros/f.sql", "'a'", "'\\N'", "macros/f.sql:2:"),
    ] {
        let project = Workspace::new(&FILES);
        project.replace(path, from, to);
        project.delsert("compile").fails_with(&[place]);
    }
}
