//! The snapshots that release 0.1.0 wrote for the project in tests/released. They may never be
//! recorded again. Only one of the routines' snapshots is kept.

use std::fs;

use serde_json::Value;

use crate::diff::commit;
use crate::workspace::{Workspace, files_below, repository};

const DIALECTS: [&str; 5] = ["postgres", "duckdb", "sqlite", "mysql", "trino"];

fn project() -> Workspace {
    let folder = repository().join("tests/released");
    let project = Workspace::new(&[]);
    for path in files_below(&folder) {
        let below = path.strip_prefix(&folder).unwrap().to_str().unwrap();
        project.write(below, fs::read(&path).unwrap());
    }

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
