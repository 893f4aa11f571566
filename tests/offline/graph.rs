//! `graph` and `model`, against what dbt 1.11 gave the project in tests/graph.

use std::fs;

use serde_json::{Value, json};

use crate::workspace::{Workspace, files_below, repository};

const PROFILE: &str = "
shop:
  target: dev
  outputs: {dev: {type: postgres, dbname: warehouse, schema: public}}";

/// The members that hold a clock or a path of the machine. They are not recorded.
const UNRECORDED: [&str; 2] = ["created_at", "root_path"];

fn project() -> Workspace {
    let folder = repository().join("tests/graph/project");
    let project = Workspace::new(&[("profiles.yml", PROFILE)]);
    for path in files_below(&folder) {
        let below = path.strip_prefix(&folder).unwrap().to_str().unwrap();
        project.write(below, fs::read(&path).unwrap());
    }
    project
}

/// The JSON that the model `dump` prints.
fn dumped(project: &Workspace) -> Value {
    let outcome = project.delsert("compile -s dump");
    let (_, rest) = outcome.stderr.split_once("GRAPH ").expect(&outcome.stderr);
    serde_json::from_str(rest.lines().next().unwrap()).unwrap()
}

fn value_of(expression: &str) -> Value {
    let project = project();
    project.replace("models/dump.sql", "(graph)", &format!("({expression})"));
    dumped(&project)
}

fn differences(path: &str, of_dbt: Option<&Value>, ours: Option<&Value>) -> Vec<String> {
    let (Some(Value::Object(of_dbt)), Some(Value::Object(ours))) = (of_dbt, ours) else {
        if of_dbt == ours {
            return vec![];
        }
        return vec![format!("{path}: dbt has {of_dbt:?}, and we have {ours:?}")];
    };

    let only_ours = ours.keys().filter(|key| !of_dbt.contains_key(*key));
    let mut found = vec![];
    for key in of_dbt.keys().chain(only_ours) {
        if !UNRECORDED.contains(&key.as_str()) {
            let path = format!("{path}/{key}");
            found.extend(differences(&path, of_dbt.get(key), ours.get(key)));
        }
    }
    found
}

#[test]
fn every_field_is_as_in_dbt() {
    let recorded = fs::read_to_string(repository().join("tests/graph/dbt.json")).unwrap();
    let of_dbt = serde_json::from_str(&recorded).unwrap();

    let found = differences("graph", Some(&of_dbt), Some(&dumped(&project())));
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn model_lacks_what_is_none_but_config_has_it() {
    let asked = "['version' in model, 'unique_key' in model.config, model.config.lookback, \
        config.get('unique_key', 'id'), config.get('own', 1), config.require('contract').enforced]";
    assert_eq!(value_of(asked), json!([false, false, 1, null, 1, false]));
}

#[test]
fn what_only_dbt_knows_is_an_error_however_it_is_read() {
    for reading in [
        "model.created_at",
        "model['created_at']",
        "model.get('created_at', 0)",
        "graph.nodes.values() | map(attribute='created_at') | list | length",
        "graph.nodes.values() | selectattr('created_at') | list | length",
    ] {
        let sql = format!("select {{{{ {reading} if execute else 1 }}}}");
        let project = Workspace::new(&[("models/a.sql", &sql)]);
        let outcome = project.delsert("compile --dialect postgres");
        outcome.fails_with(&["`created_at` is known only to dbt"]);
    }
}

#[test]
fn a_broken_description_stops_only_its_reader() {
    let project = project();
    project.replace("models/notes.md", "order_note", "order_notes");
    project.delsert("compile -s days").succeeds();

    let outcome = project.delsert("compile -s dump");
    outcome.fails_with(&["there is no docs block named `order_note`"]);
}

#[test]
fn a_test_whose_arguments_change_is_changed_and_not_replaced() {
    let project = project();
    project.delsert("snapshot -s pricey").succeeds();
    project.replace("models/schema.yml", "floor: 0.5", "floor: 0.25");

    let report = project.delsert("diff -s pricey --fail-on never").succeeds();
    assert!(report.contains("0 added, 1 changed, 0 removed"), "{report}");
}

#[test]
fn a_querys_own_model_is_not_yet_compiled() {
    let sql = "select '{{ model.get('compiled_code') or model.get('compiled_sql') }}, \
               {{ model.build_path is defined }}' as seen";
    let project = Workspace::new(&[("models/a.sql", sql)]);
    project.delsert("compile --dialect postgres").succeeds();
    let script = project.read("target/postgres/models/a.sql");
    assert!(script.contains("'None, False'"), "{script}");

    let hook = "{{ config(post_hook=\"select '{{ model.build_path }}'\") }} select 1 as id";
    project.write("models/a.sql", hook);
    let outcome = project.delsert("compile --dialect postgres");
    outcome.fails_with(&["`build_path` is known only to dbt"]);
}
