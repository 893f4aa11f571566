//! A key that nothing reads, and that is near one of dbt's, is a warning at its line.

use crate::workspace::Workspace;

const MODEL: (&str, &str) = ("models/a.sql", "select 1 as id");

#[test]
fn a_misspelt_key_is_found_wherever_it_stands() {
    let profile =
        "shop:\n  target: t\n  outputs:\n    t:\n      type: postgres\n      serch_path: x";
    for (path, text, line, meant) in [
        (
            "models/a.sql",
            "{{ config(\n  uniq_key='id') }} select 1 as id",
            2,
            "unique_key",
        ),
        (
            "models/a.sql",
            "{{ config({\n  'tag': 'x'}) }} select 1 as id",
            2,
            "tags",
        ),
        (
            "models/a.sql",
            "{{ config(contract={\n  'enforce': true}) }} select 1 as id",
            2,
            "enforced",
        ),
        (
            "models/a.sql",
            "{{ config(meta={\n  'delsrt': {}}) }} select 1 as id",
            2,
            "delsert",
        ),
        (
            "models/s.yml",
            "models:\n- name: a\n  config:\n    materialised: table",
            4,
            "materialized",
        ),
        (
            "models/s.yml",
            "models:\n- name: a\n  columns:\n  - name: id\n    data_test: [unique]",
            5,
            "data_tests",
        ),
        (
            "models/s.yml",
            "sources:\n- name: s\n  tables:\n  - name: t\n    identifer: u",
            5,
            "identifier",
        ),
        (
            "dbt_project.yml",
            "name: shop\nmodels:\n  shop:\n    +posthook: select 1",
            4,
            "post-hook",
        ),
        (
            "dbt_project.yml",
            "name: shop\non_run_end: select 1",
            2,
            "on-run-end",
        ),
        (
            "dbt_project.yml",
            "name: shop\nflags:\n  warn_errors: true",
            3,
            "warn_error",
        ),
        ("profiles.yml", profile, 6, "search_path"),
    ] {
        let project = Workspace::new(&[MODEL, (path, text)]);
        let outcome = project.delsert("compile");
        for expected in [
            format!("{path}:{line}:"),
            format!("did you mean `{meant}`?"),
        ] {
            assert!(
                outcome.stderr.contains(&expected),
                "no {expected} in {}",
                outcome.stderr
            );
        }
        outcome.succeeds();
    }
}

#[test]
fn folders_keys_that_are_read_and_packages_raise_no_alarm() {
    let project = Workspace::new(&[
        (
            "dbt_project.yml",
            "name: shop\nmodels:\n  shop:\n    tag: {+enabled: true}\n    grant:\n    +owner: me",
        ),
        (
            "models/tag/a.sql",
            "{{ config(unique_keys=['id'], aliases=[], meta={'desert': 1}) }} select 1 as id",
        ),
        (
            "macros/m.sql",
            "{% macro m() %}{{ config.get('unique_keys') }}{{ model.config.aliases }}{% endmacro %}",
        ),
        (
            "models/s.yml",
            "x-anchors: &own {access: restricted}\nsources: [{name: s, config: *own, tables: [{name: t}]}]",
        ),
        (
            "dbt_packages/kit/dbt_project.yml",
            "name: kit\nmodel_paths: [models]",
        ),
        (
            "dbt_packages/kit/models/b.sql",
            "{{ config(uniq_key='id') }} select 1 as id",
        ),
    ]);
    project.delsert("compile --warn-error").succeeds();
}

#[test]
fn what_dbt_passes_over_in_a_selector_is_named_once() {
    let selectors = "
selectors:
  - {name: all, definition: 'fqn:*'}
  - {name: item, definition: {intersection: ['fqn:*', {method: tag, value: x, exclude: [b]}]}}
  - {name: reference, definition: {method: selector, value: all, exclude: [b]}}
  - {name: sound, definition: {union: [{method: selector, value: all}, {exclude: [b]}]}}";
    let project = Workspace::new(&[
        MODEL,
        ("models/b.sql", "select 1 as id"),
        ("selectors.yml", selectors),
    ]);

    for (name, warning) in [
        ("item", "only the `exclude` of"),
        ("reference", "`exclude` has no effect beside `selector:all`"),
    ] {
        let stderr = project.delsert(&format!("ls --selector {name}")).stderr;
        assert_eq!(stderr.matches(warning).count(), 1, "{stderr}");
    }
    project
        .delsert("compile --selector sound --warn-error")
        .succeeds();
}
