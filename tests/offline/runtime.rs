//! When a compile writes `runtime.sql`, and for which schema.

use serde_json::Value;

use crate::workspace::Workspace;

const RUNTIME: &str = "target/postgres/runtime.sql";

/// `own_settings` are those under `meta: {delsert: ...}`.
fn project(own_settings: &str) -> Workspace {
    let settings = format!(
        "name: shop\nprofile: shop\non-run-end: [\"set work_mem = '8MB'\"]\n\
         models: {{shop: {{+meta: {{delsert: {{{own_settings}}}}}}}}}\n"
    );
    Workspace::new(&[
        ("dbt_project.yml", &settings),
        ("models/orders.sql", "select 1 as id"),
        ("seeds/prices.csv", "id\n1\n"),
        ("tests/none.sql", "select * from {{ ref('orders') }}"),
    ])
}

#[test]
fn the_runtime_is_the_first_node_and_a_parent_of_the_rest() {
    let project = project("");
    project.delsert("compile").succeeds();

    let manifest = project.read("target/postgres/manifest.json");
    let manifest: Value = serde_json::from_str(&manifest).unwrap();
    let (runtime, others) = manifest["nodes"].as_array().unwrap().split_first().unwrap();
    assert_eq!(runtime["script"], "runtime.sql");
    assert_eq!(others.len(), 4);
    assert!(others.iter().all(|it| it["parents"][0] == runtime["id"]));
}

#[test]
fn tests_alone_install_nothing_but_leave_the_file_to_the_other_scripts() {
    let project = project("");
    project.delsert("compile").succeeds();

    for flags in ["-s none", "-s none --store-failures"] {
        let stream = project.delsert(&format!("compile --stdout {flags}"));
        let stream = stream.succeeds();

        // The record is used only if it is there.
        for line in stream.lines().filter(|it| it.contains("public_delsert")) {
            let is_of_record = line.contains(".record_run_") || line.contains("nspname = ");
            assert!(is_of_record, "{flags}: {line}");
        }
        assert!(!stream.contains("/* delsert runtime */"), "{flags}");
    }
    project.delsert("compile -s none").succeeds();
    assert!(project.path(RUNTIME).exists());
    assert!(!project.read("target/postgres/run.sql").contains("runtime"));

    project.delsert("compile --standalone").succeeds();
    assert!(!project.path(RUNTIME).exists());
}

#[test]
fn the_settings_of_the_models_hold_for_seeds_and_hooks_too() {
    let stream = |settings| project(settings).delsert("compile --stdout").succeeds();

    assert!(!stream("standalone: true").contains("runtime.sql"));
    let named = stream("runtime_schema: Tools");
    assert!(named.contains("\"Tools\".") && !named.contains("public_delsert"));
}

#[test]
fn the_runtime_avoids_a_custom_schema_of_its_own_name() {
    let project = project("");
    project.write("models/odd.sql", "{{ config(schema='delsert') }} select 1");
    project.delsert("compile").succeeds();

    assert!(
        project
            .read("target/postgres/models/odd.sql")
            .contains("public_delsert")
    );
    assert!(!project.read(RUNTIME).contains("public_delsert"));
}

#[test]
fn a_bad_setting_is_refused_by_name() {
    let too_long = format!("runtime_schema: {}", "a".repeat(64));
    for (settings, cause) in [
        ("runtime_schema: public", "that the project builds in"),
        ("runtime_schema: \"it's\"", "must be a name of letters"),
        (&too_long, "too long"),
    ] {
        let outcome = project(settings).delsert("compile");
        outcome.fails_with(&["runtime_schema", cause]);
    }

    let project = project("standalone: true");
    let config = "{{ config(meta={'delsert': {'standalone': false}}) }}";
    project.write("models/other.sql", format!("{config} select 1 as id"));
    let outcome = project.delsert("compile");
    outcome.fails_with(&["standalone", "differs"]);
}

#[test]
fn snapshots_follow_neither_the_flag_nor_the_selection() {
    let project = project("");
    project.delsert("snapshot").succeeds();

    project.delsert("diff --standalone").succeeds();
    project.delsert("diff -s none").succeeds();
    let modified = project.delsert("ls -s state:modified --standalone");
    assert_eq!(modified.succeeds(), "");
}
