//! The snapshots that release 0.1.0 wrote for the projects in tests/released. They may never be
//! recorded again. Only one of the routines' snapshots is kept.

use serde_json::Value;

use crate::diff::commit;
use crate::workspace::Workspace;

const DIALECTS: [&str; 5] = ["postgres", "duckdb", "sqlite", "mysql", "trino"];

fn project() -> Workspace {
    let project = Workspace::copy_of("tests/released/review");

    // This seed is long enough to be recorded by its checksum.
    let numbers: Vec<String> = (1..=1001).map(|number| number.to_string()).collect();
    project.write("seeds/numbers.csv", format!("n\n{}\n", numbers.join("\n")));
    project
}

fn run(project: &Workspace, command: &str, dialect: &str) -> String {
    let command = format!("{command} --dialect {dialect} --schema main");
    project.delsert(&command).succeeds()
}

fn changed(project: &Workspace, dialect: &str) -> Vec<String> {
    let report = run(project, "diff --format json --fail-on never", dialect);
    let report: Value = serde_json::from_str(&report).unwrap();
    let nodes = report["nodes"].as_array().unwrap();
    nodes
        .iter()
        .map(|node| node["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn an_unchanged_project_has_one_change_and_no_hazard() {
    let project = project();
    for dialect in DIALECTS {
        assert_eq!(changed(&project, dialect), ["generated steps"], "{dialect}");

        let report = run(&project, "diff --fail-on hazard", dialect);
        assert!(report.contains("1 changed, 0 removed, 6 unchanged; 0 hazards"));
        assert_eq!(run(&project, "ls -s state:modified", dialect), "");

        run(&project, "snapshot", dialect);
        assert!(run(&project, "diff", dialect).starts_with("No changes"));
    }
}

#[test]
fn an_edit_that_comes_with_the_upgrade_still_shows() {
    for (path, from, to, node) in [
        ("models/order_ids.sql", "}}", "}} where id > 1", "order_ids"),
        ("models/orders.sql", "loaded", "done", "orders"),
        ("models/orders.sql", "post_hook=", "tags=", "orders"),
        ("models/orders.sql", "'id'", "'price'", "orders"),
        ("models/schema.yml", ">5", ">50", "not_null_orders_id"),
        ("seeds/prices.csv", "2,20\n", "", "prices"),
        ("seeds/numbers.csv", "\n77\n", "\n78\n", "numbers"),
    ] {
        let project = project();
        project.replace(path, from, to);

        for dialect in DIALECTS {
            let mut expected = vec!["generated steps", node];
            if node == "prices" {
                // It stores the seed's rows, so the edit reaches it.
                expected.insert(1, "orders");
            }
            assert_eq!(changed(&project, dialect), expected);
            let modified = run(&project, "ls -s state:modified", dialect);
            assert!(modified.contains(node), "{dialect}: {modified}");
        }
    }
}

#[test]
fn committed_snapshots_show_any_edit() {
    let project = project();
    commit(&project, ".");
    for dialect in DIALECTS {
        assert_eq!(changed(&project, dialect), ["generated steps"], "{dialect}");
    }

    // The old script has every word of this edit.
    project.replace("models/orders.sql", "post_hook", "pre_hook");
    for dialect in DIALECTS {
        assert_eq!(changed(&project, dialect), ["generated steps", "orders"]);
        assert!(run(&project, "ls -s state:modified", dialect).contains("orders"));

        let report = run(&project, "diff --fail-on hazard", dialect);
        assert!(report.contains("update audit"), "{report}");
    }
}

/// The project that the engine tests upgrade, with the profile and the catalog that it had.
fn project_with_tables(dialect: &str, settings: &str) -> Workspace {
    let project = Workspace::copy_of("tests/released/tables");
    let output = format!("{{type: {dialect}, {settings}}}");
    project.write(
        "profiles.yml",
        format!("shop: {{target: dev, outputs: {{dev: {output}}}}}"),
    );
    let catalog = project.read(&format!("stored/{dialect}.json"));
    project.write("delsert-catalog.json", catalog);
    project
}

#[test]
fn a_query_that_is_only_rendered_differently_asks_for_no_refresh() {
    // `events` calls dbt.dateadd, which had another text on DuckDB.
    let project = project_with_tables("duckdb", "path: db.duckdb, schema: main");
    commit(&project, ".");

    let report = project.delsert("diff --fail-on hazard").succeeds();
    assert!(report.contains("had another query for events:"), "{report}");
    assert!(!report.contains("--full-refresh"), "{report}");
    let modified = project.delsert("ls -s state:modified --format name");
    assert_eq!(modified.succeeds(), "events\n");

    project.replace("models/events.sql", "select id,", "select id + 1 as id,");
    let report = project.delsert("diff").stdout;
    assert!(
        report.contains("history-not-recomputed in events"),
        "{report}"
    );
}

#[test]
fn a_new_value_of_a_variable_is_not_put_down_to_the_release() {
    let project = project_with_tables("duckdb", "path: db.duckdb, schema: main");
    let with_variable = "var('days', 1), \"date";
    project.replace("models/events.sql", "1, \"date", with_variable);
    commit(&project, ".");

    let report = project.delsert("diff").stdout;
    assert!(!report.contains("~ model events"), "{report}");
    let report = project.delsert("diff --vars '{days: 45}'").stdout;
    assert!(report.contains("~ model events"), "{report}");
}

#[test]
fn a_type_that_is_only_inferred_differently_is_no_change() {
    // `events` takes a boolean through an ephemeral model.
    for (path, from, to) in [
        ("models/wide.sql", "select n", "select n, 1 as one"),
        ("models/events.sql", "select id,", "select id + 1 as id,"),
    ] {
        let project = project_with_tables("mysql", "schema: released");
        project.replace(path, from, to);

        let report = project.delsert("diff --fail-on never").succeeds();
        assert!(report.contains("0 added, 2 changed"), "{report}");
        assert!(!report.contains("needs-full-refresh"), "{report}");
    }
}
