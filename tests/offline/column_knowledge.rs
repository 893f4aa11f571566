//! What a probe knows against what is inferred, and what the diff makes of knowing more.

use fancy_regex::Regex;
use serde_json::json;

use crate::workspace::{Workspace, files_below};

const LISTING: &str = "select 0 as n\n-- has \
    {% for c in adapter.get_columns_in_relation(ref('fares')) %}{{ c.name }}:{{ c.dtype }} {% endfor %}.";

/// A project whose catalog says that `fares` has these columns.
fn probed(fares: &str, columns: &[[&str; 2]]) -> Workspace {
    let project = Workspace::new(&[("models/fares.sql", fares), ("models/listing.sql", LISTING)]);
    let probe = project
        .delsert("probe --dialect postgres --schema main")
        .succeeds();
    let version = Regex::new(r#""[0-9a-f]{16}""#).unwrap();
    let version = version
        .find(&probe)
        .unwrap()
        .unwrap()
        .as_str()
        .trim_matches('"');

    let catalog = json!({
        "delsert_catalog": 1,
        "relations": [{"schema": "main", "name": "fares", "kind": "view", "columns": columns}],
        "versions": [version],
        "answers": [],
    });
    project.write("delsert-catalog.json", catalog.to_string());
    project
}

fn seen_by_a_macro(project: &Workspace) -> String {
    project
        .delsert("compile --dialect postgres --schema main")
        .succeeds();
    let script = project.read("target/postgres/models/listing.sql");
    let (_, rest) = script.split_once("-- has ").unwrap();
    rest.split_once(" .").unwrap().0.to_owned()
}

#[test]
fn a_probe_outranks_an_inference_until_the_model_is_edited() {
    let project = probed("select 1::int as id", &[["id", "bigint"]]);
    assert_eq!(seen_by_a_macro(&project), "id:bigint");

    project.write("models/fares.sql", "select 1::text as id");
    assert_eq!(seen_by_a_macro(&project), "id:text");
    project.write("models/fares.sql", "select 1::int as id, 2::int as tip");
    assert_eq!(seen_by_a_macro(&project), "id:integer tip:integer");
}

#[test]
fn a_column_that_the_query_lacks_is_believed_only_if_a_hook_adds_it() {
    let stored = [["id", "integer"], ["tip", "integer"]];
    let project = probed("select 1::int as id", &stored);
    assert_eq!(seen_by_a_macro(&project), "id:integer");

    let hooked = "{{ config(post_hook='alter table {{ this }} add tip int') }} select 1::int as id";
    assert_eq!(
        seen_by_a_macro(&probed(hooked, &stored)),
        "id:integer tip:integer"
    );
}

#[test]
fn knowing_more_of_the_columns_is_no_change() {
    const FLAGS: &str = "--dialect postgres --schema main";
    const LINE: &str = "-- columns: {\"id\":\"integer\"}\n";
    let model = "{{ config(materialized='incremental') }} select 1::int as id";

    for (stored, is_change) in [
        ("", false),
        ("-- columns: {\"id\":null}\n", false),
        ("-- columns: {\"id\":\"INT4\"}\n", false),
        ("-- columns: {\"id\":\"text\"}\n", true),
    ] {
        let project = Workspace::new(&[("models/fares.sql", model)]);
        project.delsert(&format!("snapshot {FLAGS}")).succeeds();
        let files = files_below(&project.path("sql-snapshots"));
        let snapshot = files.iter().find(|it| it.ends_with("fares.sql")).unwrap();
        project.replace(snapshot.to_str().unwrap(), LINE, stored);

        let report = project
            .delsert(&format!("diff --fail-on never {FLAGS}"))
            .succeeds();
        assert_eq!(report.starts_with("No changes"), !is_change, "{stored}");
        let modified = project
            .delsert(&format!("ls -s state:modified {FLAGS}"))
            .succeeds();
        assert_eq!(modified.is_empty(), !is_change, "{stored}");
    }
}
