//! The project's `flags:`, warnings as errors, and the answers to dbt's commands and flags.

use crate::workspace::Workspace;

const WARNS: (&str, &str) = (
    "models/a.sql",
    "{{ exceptions.warn('careful') }} select 1 as id",
);
const PLAIN: (&str, &str) = ("models/a.sql", "select 1 as id");

fn with_flags(flags: &str, files: &[(&str, &str)]) -> Workspace {
    let project = Workspace::new(files);
    project.write(
        "dbt_project.yml",
        format!("name: shop\nprofile: shop\nflags: {flags}\n"),
    );
    project
}

#[test]
fn the_command_line_outranks_the_variable_and_that_the_project() {
    let test = (
        "tests/both.sql",
        "select * from {{ ref('a') }}, {{ ref('b') }}",
    );
    let mut project = with_flags(
        "{indirect_selection: cautious}",
        &[PLAIN, ("models/b.sql", "select 2 as n"), test],
    );
    let lists_test = |project: &Workspace, flags| {
        project
            .delsert(&format!("ls -s a {flags}"))
            .succeeds()
            .contains("both")
    };

    assert!(!lists_test(&project, ""));
    project
        .env
        .push(("DBT_INDIRECT_SELECTION".into(), "eager".into()));
    assert!(lists_test(&project, ""));
    assert!(!lists_test(&project, "--indirect-selection empty"));
}

#[test]
fn a_variable_turns_off_the_projects_warn_error() {
    let mut project = with_flags("{warn_error: true}", &[WARNS]);
    project
        .delsert("compile")
        .fails_with(&["careful", "warn_error"]);

    project.env.push(("DBT_WARN_ERROR".into(), "false".into()));
    project.delsert("compile").succeeds();
    project
        .delsert("compile --warn-error")
        .fails_with(&["careful"]);
}

#[test]
fn the_projects_warn_error_spares_our_own_warnings() {
    let project = with_flags(
        "{warn_error: true}",
        &[("models/a.sql", "{{ config(tag='x') }} select 1 as id")],
    );
    project.delsert("compile").succeeds();
    project
        .delsert("compile --warn-error")
        .fails_with(&["`tag`"]);
}

#[test]
fn options_raise_or_silence_a_warning_by_its_name() {
    for (options, status, is_shown) in [
        ("{error: all}", 1, true),
        ("{include: [JinjaLogWarning]}", 1, true),
        ("{error: [NoNodeForYamlKey, Deprecations]}", 0, true),
        ("{error: \"*\", warn: [JinjaLogWarning]}", 0, true),
        ("{error: all, silence: [JinjaLogWarning]}", 0, false),
    ] {
        let in_project =
            with_flags(&format!("{{warn_error_options: {options}}}"), &[WARNS]).delsert("compile");
        let mut project = Workspace::new(&[WARNS]);
        let as_flag = project.delsert(&format!("--warn-error-options '{options}' compile"));
        project
            .env
            .push(("DBT_ENGINE_WARN_ERROR_OPTIONS".into(), options.into()));

        for outcome in [in_project, as_flag, project.delsert("compile")] {
            assert_eq!(outcome.status, status, "{options}: {}", outcome.stderr);
            assert_eq!(outcome.stderr.contains("careful"), is_shown, "{options}");
        }
    }
}

#[test]
fn each_warning_that_dbt_gives_has_its_name() {
    let entry = (
        "models/s.yml",
        "models: [{name: gone}, {name: a, deprecation_date: 2001-01-01}]",
    );
    let test = ("tests/t.sql", "select * from {{ ref('lost') }}");
    let project = Workspace::new(&[PLAIN, entry, test]);

    for event in [
        "DeprecatedModel",
        "NoNodeForYamlKey",
        "NodeNotFoundOrDisabled",
        "NoNodesForSelectionCriteria",
    ] {
        let outcome = project.delsert(&format!(
            "ls -s a absent --warn-error-options 'error: [{event}]'"
        ));
        outcome.fails_with(&[event, "1 error"]);
    }
}

#[test]
fn a_flag_that_cannot_be_read_is_an_error_at_its_line() {
    for (flags, word) in [
        ("[warn_error]", "mapping"),
        ("{warn_error: 'no'}", "`true` or `false`"),
        ("{indirect_selection: shy}", "cautious"),
        ("{warn_error_options: all}", "mapping"),
        (
            "{warn_error_options: {errors: all}}",
            "did you mean `error`",
        ),
        (
            "{warn_error_options: {error: [LogTestResults]}}",
            "did you mean `LogTestResult`",
        ),
    ] {
        with_flags(flags, &[PLAIN])
            .delsert("compile")
            .fails_with(&[word, "dbt_project.yml:3"]);
    }
}

#[test]
fn older_projects_have_their_flags_in_the_profiles_file() {
    let profiles =
        "config: {warn_error: true}\nshop: {target: t, outputs: {t: {type: postgres, schema: s}}}";
    Workspace::new(&[WARNS, ("profiles.yml", profiles)])
        .delsert("compile")
        .fails_with(&["careful"]);
}

#[test]
fn warn_error_on_the_command_line_is_no_change_to_review() {
    let test = (
        "tests/t.sql",
        "{{ config(severity='warn') }} select 1 as id",
    );
    let project = Workspace::new(&[test]);
    project.delsert("snapshot").succeeds();
    project.delsert("diff --warn-error").succeeds();

    project.write("dbt_project.yml", "name: shop\nflags: {warn_error: true}");
    assert_eq!(project.delsert("diff").status, 1);
}

#[test]
fn a_flag_decides_whether_these_projects_compile() {
    let package = [
        PLAIN,
        ("dbt_packages/kit/dbt_project.yml", "name: kit"),
        (
            "dbt_packages/kit/macros/m.sql",
            "{% materialization view, default %}{% endmaterialization %}",
        ),
    ];
    let nested = [
        PLAIN,
        (
            "macros/t.sql",
            "{% test sized(model, size) %} select 1 as id where 0 = {{ size }} {% endtest %}",
        ),
        (
            "models/s.yml",
            "models: [{name: a, data_tests: [{sized: {arguments: {size: 1}}}]}]",
        ),
    ];
    let spaced = [("models/my orders.sql", "select 1 as id")];

    for (flag, files, word) in [
        (
            "require_explicit_package_overrides_for_builtin_materializations: false",
            &package[..],
            "materialization_view",
        ),
        (
            "require_generic_test_arguments_property: false",
            &nested,
            "arguments",
        ),
        (
            "require_resource_names_without_spaces: true",
            &spaced,
            "space",
        ),
    ] {
        with_flags("{}", files).delsert("compile").succeeds();
        with_flags(&format!("{{{flag}}}"), files)
            .delsert("compile")
            .fails_with(&[word]);
    }
}

#[test]
fn a_package_for_another_version_of_dbt_is_a_warning() {
    let files = [
        PLAIN,
        (
            "dbt_packages/kit/dbt_project.yml",
            "name: kit\nrequire-dbt-version: ['>=1.0.0', '<1.9.0']",
        ),
    ];
    let project = with_flags("{}", &files);
    project.delsert("compile").succeeds();
    project
        .delsert("compile --warn-error")
        .fails_with(&["<1.9.0", "kit/dbt_project.yml:2"]);

    with_flags("{version_check: false}", &files)
        .delsert("compile --warn-error")
        .succeeds();
}

#[test]
fn a_refused_key_of_the_profile_is_named_without_its_value() {
    let profile = |plugins: &str| {
        format!(
            "shop:\n  target: t\n  outputs:\n    t:\n      type: duckdb\n      plugins: {plugins}"
        )
    };
    let project = Workspace::new(&[
        PLAIN,
        (
            "profiles.yml",
            &profile("[{module: x, config: {key: hunter2}}]"),
        ),
    ]);

    let outcome = project.delsert("compile --stdout");
    outcome.fails_with(&["`plugins`", "profiles.yml:6"]);
    assert!(!format!("{outcome:?}").contains("hunter2"));
    project.delsert("compile --dialect postgres").succeeds();

    project.write("profiles.yml", profile("[]"));
    project.delsert("compile").succeeds();
}

#[test]
fn dbts_commands_and_flags_are_answered_and_fail_the_pipe() {
    let project = Workspace::new(&[PLAIN]);
    for (arguments, answer, was_to_print_sql) in [
        ("build -s a", "delsert compile --stdout | psql", true),
        ("seed", "--resource-type seed", true),
        ("--no-partial-parse run", "no effect", true),
        ("deps", "dbt deps", false),
        ("docs generate", "mermaid", false),
        ("compile --threads=4 --stdout", "make -j", true),
        (
            "compile --stdout --state old -s state:modified",
            "--base",
            true,
        ),
        (
            "compile --stdout --warn-error-options '['",
            "--warn-error-options",
            true,
        ),
        ("ls -s test --log-level debug", "--quiet", false),
    ] {
        let outcome = project.delsert(arguments);
        outcome.fails_with(&[answer]);
        assert_eq!(outcome.status, 2, "{arguments}");
        assert_eq!(
            outcome.stdout.contains("could_not_compile"),
            was_to_print_sql,
            "{arguments}"
        );
    }
}

#[test]
fn the_projects_warn_error_passes_what_dbt_passes() {
    let selectors = "selectors: [{name: night, definition: {union: [a, {exclude: ['tag:slow']}]}}]";
    let project = with_flags(
        "{warn_error: true}\nseeds: {shop: {+schema: raw}}",
        &[
            PLAIN,
            (
                "models/off.sql",
                "{{ config(enabled=false) }} select 1 as id",
            ),
            ("selectors.yml", selectors),
        ],
    );
    project.delsert("compile --selector night").succeeds();

    project.replace("models/off.sql", "false", "true");
    let outcome = project.delsert("compile --exclude tag:slow");
    outcome.fails_with(&["UnusedResourceConfigPath"]);
}

#[test]
fn a_warning_that_the_data_decides_is_not_given_while_the_node_waits_for_a_probe() {
    let lacking_columns = "{% set names = adapter.get_columns_in_relation(raw) %}";
    let lacking_rows = "{% for row in run_query('select kind from raw') %}{% endfor %}";
    for lacking in [lacking_columns, lacking_rows] {
        for test in ["is none", "is not none"] {
            let model = format!(
                "{{% set raw = api.Relation.create(schema='landing', identifier='raw') %}}
                {{% if execute %}}
                  {{% if run_query('select max(id) from raw').columns[0][0] {test} %}}
                    {{% do exceptions.warn('careful') %}}
                  {{% endif %}}
                  {lacking}
                {{% endif %}}
                select 1 as id"
            );
            let project = Workspace::new(&[("models/orders.sql", &model)]);
            let outcome = project.delsert("compile --staged --warn-error");
            assert!(!outcome.stderr.contains("careful"), "{}", outcome.stderr);
            outcome.succeeds();
        }
    }
}
