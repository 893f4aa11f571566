//! Holds the table against dbt's names, our code and the docs.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::variables::VARIABLES;
use super::*;

/// The names in one of the lists that tests/dbt/list_names.py took from dbt.
fn dbts_names(list: &str) -> Vec<&'static str> {
    let lines = include_str!("../../tests/dbt/names.txt").lines();
    lines
        .filter_map(|line| line.strip_prefix(list)?.strip_prefix(' '))
        .collect()
}

/// Each list, with its name in names.txt and its heading in the docs.
fn lists() -> Vec<(String, String, List)> {
    let mut lists = vec![
        ("project".into(), "`dbt_project.yml`".into(), PROJECT),
        ("flag".into(), "`flags:`".into(), FLAGS),
        ("config".into(), "Config".into(), CONFIG),
        ("variable".into(), "`DBT_*`".into(), VARIABLES),
    ];
    for adapter in Adapter::ALL {
        let name = adapter.name;
        lists.push((
            format!("profile.{name}"),
            format!("Profile, {name}"),
            adapter.profile,
        ));
        lists.push((
            format!("config.{name}"),
            format!("Config, {name}"),
            adapter.config,
        ));
        lists.push((
            format!("flag.{name}"),
            format!("`flags:`, {name}"),
            adapter.flags,
        ));
    }
    lists
}

#[test]
fn the_table_has_each_of_dbts_names_once_and_no_other() {
    for (name, _, list) in lists() {
        let mut ours: Vec<&str> = list.names().collect();
        ours.sort_unstable();
        assert_eq!(ours, dbts_names(&name), "{name}");
    }
}

#[test]
fn the_events_are_dbts() {
    let ours: Vec<&str> = events().collect();
    assert_eq!(ours, dbts_names("event"));
}

/// Every text in double quotes in the product's code, outside this module and the tests.
fn quoted_in_code() -> BTreeSet<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut quoted = BTreeSet::new();
    for entry in WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let is_code = path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs");
        if is_code && !path.starts_with(root.join("settings")) {
            let text = fs::read_to_string(path).unwrap();
            let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            quoted.extend(product.split('"').map(String::from));
        }
    }
    quoted
}

#[test]
fn the_code_reads_each_honoured_setting() {
    let quoted = quoted_in_code();
    let mut unread = vec![];
    for (list_name, _, list) in lists() {
        for row in list
            .0
            .iter()
            .filter(|row| matches!(row.support, Support::Honoured))
        {
            for name in row.names.split_whitespace() {
                // A flag's variable is found by the flag's name.
                let is_flag = list_name == "variable" && FLAGS.has(&name.to_lowercase());
                let read_as = if is_flag {
                    name.to_lowercase()
                } else {
                    name.to_owned()
                };
                if !quoted.contains(&read_as) {
                    unread.push(format!("{list_name} {name}"));
                }
            }
        }
    }
    assert_eq!(unread, [""; 0]);
}

fn documented_row(heading: &str, row: &Row, refusal: &Refusal) -> String {
    let listed = |names: Vec<&str>| crate::diagnostic::listed(names);
    let keys = listed(row.names.split_whitespace().collect());
    format!("| {heading} | {keys} | {} |", refusal.effect)
}

#[test]
fn the_docs_list_what_is_refused() {
    let mut expected = vec![];
    for (_, heading, list) in lists() {
        for row in list.0 {
            if let Support::Refused(refusal) = &row.support {
                expected.push(documented_row(&heading, row, refusal));
            }
        }
    }

    let page = include_str!("../../docs/settings.md");
    let (_, table) = page
        .split_once("| It tells dbt to |\n|---|---|---|\n")
        .unwrap();
    let documented: Vec<&str> = table.lines().take_while(|line| !line.is_empty()).collect();
    assert!(
        documented == expected,
        "docs/settings.md should have:\n{}",
        expected.join("\n")
    );
}

#[test]
fn only_a_key_that_is_a_slip_from_a_known_one_is_near() {
    for (key, meant) in [
        ("uniq_key", "unique_key"),
        ("posthook", "post-hook"),
        ("full-refresh", "full_refresh"),
        ("Materialized", "materialized"),
        ("materialization", "materialized"),
        ("tag", "tags"),
    ] {
        assert_eq!(near(key, CONFIG.names()), Some(meant));
    }

    let of_other_adapters = "cluster_by dist sort bind transient labels query_tag tblproperties engine order_by \
        copy_grants partitions secure backup table_type location_root buckets ttl settings";
    for adapter in Adapter::ALL {
        for key in of_other_adapters.split(' ').chain(CONFIG.names()) {
            assert_eq!(
                near(key, CONFIG.names().chain(adapter.config.names())),
                None,
                "{key}"
            );
        }
    }
}
