//! Tests of which nodes a project's files declare, and with what config.

use crate::jinja::Fields;
use crate::manifest::{Kind, Manifest, Node};

fn with_entry(yaml: &str) -> Manifest {
    Manifest::sample(&[
        ("models/orders.sql", "select 1"),
        ("models/schema.yml", yaml),
    ])
}

fn data_tests(manifest: &Manifest) -> Vec<&Node> {
    let nodes = manifest.nodes.iter();
    nodes.filter(|node| node.kind() == Kind::Test).collect()
}

#[test]
fn a_generic_test_is_named_after_its_subject_and_arguments() {
    let manifest = with_entry(
        "
models:
  - name: orders
    columns:
      - name: status
        data_tests:
          - accepted_values: {arguments: {values: [new, on hold]}, severity: warn}
sources:
  - name: raw
    tables:
      - name: items
        columns: [{name: id, tests: [unique]}]",
    );

    let names: Vec<_> = data_tests(&manifest)
        .iter()
        .map(|test| &test.name)
        .collect();
    let expected = [
        "accepted_values_orders_status__new__on_hold",
        "source_unique_raw_items_id",
    ];
    assert_eq!(names, expected);
}

#[test]
fn tests_with_one_name_get_a_script_each() {
    let manifest = with_entry(
        "
models:
  - name: orders
    columns:
      - name: id
        data_tests: [unique, {unique: {config: {where: id > 0}}}]",
    );

    let tests = data_tests(&manifest);
    assert_eq!(
        tests[0].script_path,
        "models/schema.yml/unique_orders_id.sql"
    );
    assert_eq!(
        tests[1].script_path,
        "models/schema.yml/unique_orders_id.2.sql"
    );
}

#[test]
fn a_version_inherits_the_columns_that_it_does_not_exclude_or_replace() {
    let yaml = "
models:
  - name: orders
    columns: [{name: id}, {name: note}, {name: day}]
    versions:
      - v: '9'
      - v: '10'
        columns: [{include: all, exclude: [note]}, {name: id}]";
    let manifest = Manifest::sample(&[
        ("models/orders.sql", "select 1"),
        ("models/orders_v9.sql", "select 1"),
        ("models/schema.yml", yaml),
    ]);

    let latest = manifest.labelled("orders.v10");
    let columns = latest.properties.list("columns");
    let names: Vec<_> = columns.iter().filter_map(|it| it.text("name")).collect();
    assert_eq!(names, ["day", "id"]);
    assert_eq!(latest.path, "models/orders.sql");
    assert_eq!(latest.relation.identifier, "orders_v10");
}

#[test]
fn config_is_layered_from_the_package_to_the_root_project() {
    let manifest = Manifest::sample(&[
        (
            "dbt_project.yml",
            "name: shop\nmodels: {kit: {+tags: root}}",
        ),
        ("packages.yml", "packages: [{local: kit}]"),
        (
            "kit/dbt_project.yml",
            "name: kit\nmodels: {+tags: all, kit: {sub: {+tags: folder}}}",
        ),
        (
            "kit/models/schema.yml",
            "models: [{name: a, config: {tags: entry}}]",
        ),
        ("kit/models/sub/a.sql", "{{ config(tags='file') }} select 1"),
    ]);

    let node = manifest.labelled("a");
    assert_eq!(node.spec.tags, ["all", "folder", "entry", "file", "root"]);
    assert_eq!(node.script_path, "dbt_packages/kit/models/sub/a.sql");
}
