//! The target directory, the stream, selection and messages.

use std::process::Stdio;

use crate::workspace::{DELSERT, Workspace, run};

const SOURCES: &str = "
sources:
  - name: app
    tables: [{name: raw, columns: [{name: id, data_tests: [not_null]}]}]
";
const TEST_OF_C: &str = "
models:
  - name: c
    columns: [{name: id, tests: [{relationships: {to: ref('a'), field: id, name: linked}}]}]
";

/// The chain `app.raw`, `a`, `b`, `c`. The last also reads `other`, and a test links it to `a`.
fn chain() -> Workspace {
    let a = "select id from {{ source('app', 'raw') }}";
    let b = "{{ config(tags='money', materialized='table') }} select * from {{ ref('a') }}";
    let c = "select b.id from {{ ref('b') }} as b, {{ ref('other') }} as o";
    Workspace::new(&[
        ("models/sources.yml", SOURCES),
        ("models/staging/a.sql", a),
        ("models/staging/b.sql", b),
        ("models/marts/c.sql", c),
        ("models/marts/other.sql", "select 1 as id"),
        ("models/marts/schema.yml", TEST_OF_C),
    ])
}

#[test]
fn selectors_pick_what_dbt_picks() {
    let project = chain();
    for (flags, expected) in [
        ("-s b", "b"),
        ("-s a", "a linked"),
        ("-s a --indirect-selection cautious", "a"),
        ("-s a c --indirect-selection cautious", "a c linked"),
        ("-s c --indirect-selection buildable", "c linked"),
        ("-s +b --resource-type model source", "a b app.raw"),
        ("-s 1+c --exclude-resource-type test", "b c other"),
        ("-s @b --resource-type model", "a b c other"),
        ("-s staging --exclude tag:money test_type:generic", "a"),
        ("-s 'shop.marts.o*' models/staging/b.sql", "b other"),
        ("-s source:app+1,resource_type:model", "a linked"),
        ("-s source:app.raw", "app.raw source_not_null_app_raw_id"),
        (
            "-s config.materialized:table package:this,test_name:relationships",
            "b linked",
        ),
    ] {
        let listed = project
            .delsert(&format!("ls --format name {flags}"))
            .succeeds();
        let names: Vec<&str> = listed.lines().collect();
        assert_eq!(names.join(" "), expected, "{flags}");
    }
}

#[test]
fn a_mistaken_selector_is_told() {
    let project = chain();
    assert_eq!(project.delsert("ls -s colour:red").status, 2);

    let misspelt = project.delsert("ls -s othr");
    assert!(
        misspelt.stderr.contains("did you mean `other`"),
        "{misspelt:?}"
    );
}

#[test]
fn a_recompile_touches_only_what_changed() {
    let project = chain();
    project.delsert("compile").succeeds();
    project.write("target/postgres/models/mine.sql", "select 'keep me'");
    let modified = |path: &str| project.path(path).metadata().unwrap().modified().unwrap();
    let before = modified("target/postgres/models/staging/a.sql");

    project.remove("models/marts/c.sql");
    project.remove("models/marts/schema.yml");
    project.write("models/marts/other.sql", "select 2");
    project.delsert("compile -s other").succeeds();

    assert_eq!(modified("target/postgres/models/staging/a.sql"), before);
    let changed = project.read("target/postgres/models/marts/other.sql");
    assert!(changed.contains("select 2\n"));
    assert!(!project.path("target/postgres/models/marts/c.sql").exists());
    assert!(
        !project
            .path("target/postgres/models/marts/schema.yml")
            .exists()
    );
    assert_eq!(
        project.read("target/postgres/models/mine.sql"),
        "select 'keep me'"
    );
}

#[test]
fn a_failed_compile_changes_nothing() {
    let project = chain();
    project.delsert("compile").succeeds();
    let before = project.read("target/postgres/models/marts/other.sql");
    project.write("models/marts/other.sql", "select 2 as id");
    project.write("models/mine.sql", "select 1 as id,");
    project
        .delsert("compile")
        .fails_with(&["models/mine.sql:1"]);

    project.write("models/mine.sql", "select 1 as id");
    project.write("target/postgres/models/mine.sql", "-- not delsert's");
    project
        .delsert("compile")
        .fails_with(&["mine.sql is in the way"]);
    assert_eq!(
        project.read("target/postgres/models/marts/other.sql"),
        before
    );
}

#[test]
fn output_is_the_same_in_any_folder() {
    assert_eq!(
        chain().delsert("compile --stdout").succeeds(),
        chain().delsert("compile --stdout").succeeds()
    );
}

#[test]
fn one_run_tells_every_error_and_a_selection_avoids_them() {
    let trailing_comma = "{% set xs = [1, 2] %}
        select
        {% for x in xs %}
          {{ x }} as c{{ x }},
        {% endfor %}
        from t";
    let project = Workspace::new(&[
        ("models/fine.sql", "select 1 as id"),
        ("models/typo.sql", "select *\nfrom {{ ref('fien') }}"),
        ("models/comma.sql", trailing_comma),
        ("models/x.sql", "select * from {{ ref('y') }}"),
        ("models/y.sql", "select * from {{ ref('x') }}"),
        ("models/python.py", "def model(dbt, session): pass"),
        (
            "models/custom.sql",
            "{{ config(materialized='vault') }} select 1",
        ),
    ]);

    let outcome = project.delsert("compile --stdout");
    outcome.fails_with(&[
        "models/typo.sql:2",
        "did you mean `fine`",
        "models/comma.sql:4",
        "x -> y -> x",
        "--exclude python",
        "`vault`",
    ]);
    assert!(!outcome.stdout.contains("create"));
    assert!(outcome.stdout.contains("ON_ERROR_STOP"));

    project.delsert("compile -s fine").succeeds();

    let as_json = project.delsert("compile -s typo -q --message-format json");
    let message: serde_json::Value = serde_json::from_str(&as_json.stderr).unwrap();
    assert_eq!(message["location"]["file"], "models/typo.sql");
    assert_eq!(message["location"]["line"], 2);
}

#[test]
fn sql_that_the_parser_lacks_is_a_warning_unless_asked() {
    let model = "select 1 as a\nwhere 1 between symmetric 2 and 0";
    let project = Workspace::new(&[("models/m.sql", model)]);

    let outcome = project.delsert("compile --stdout");
    assert!(outcome.stderr.contains("warning"), "{}", outcome.stderr);
    assert!(
        outcome.stderr.contains("models/m.sql:2"),
        "{}",
        outcome.stderr
    );
    assert!(outcome.succeeds().contains("between symmetric 2 and 0"));

    assert_eq!(project.delsert("compile --strict-sql").status, 1);
    assert_eq!(project.delsert("compile --warn-error").status, 1);

    let unchecked = "models: [{name: m, config: {meta: {delsert: {check_sql: false}}}}]";
    project.write("models/s.yml", unchecked);
    project.delsert("compile --warn-error").succeeds();
}

#[test]
fn a_ref_in_the_incremental_branch_is_a_parent() {
    let model = "{{ config(materialized='incremental') }}
        select 1 as id {% if is_incremental() %} from {{ ref('z') }} {% endif %}";
    let project = Workspace::new(&[("models/a.sql", model), ("models/z.sql", "select 1 as id")]);
    assert_eq!(
        project.delsert("ls -s +a --format name").succeeds(),
        "a\nz\n"
    );
}

#[test]
fn a_profile_never_shows_its_password() {
    let profile = r#"shop:
  target: dev
  outputs:
    dev: {type: postgres, password: hunter2, host: "{{ env_var('UNSET') }}", schema: s, dbname: d}
"#;
    let project = Workspace::new(&[
        ("models/m.sql", "select 1 as id"),
        ("profiles.yml", profile),
    ]);
    let stream = project.delsert("compile --stdout").succeeds();
    assert!(stream.contains(r#""s"."m""#));

    for (from, to, cause) in [
        ("type: postgres", "type: oracle", "the dialects are"),
        (
            "oracle, password: hunter2",
            "postgres, password: hunter2: [",
            "invalid YAML",
        ),
    ] {
        project.replace("profiles.yml", from, to);
        let outcome = project.delsert("compile");
        outcome.fails_with(&["profiles.yml:4", cause]);
        assert!(!outcome.stderr.contains("hunter2"));
    }
}

#[test]
fn ignored_and_stray_files_are_no_models() {
    let project = Workspace::new(&[
        (".dbtignore", "drafts/\n*_old.sql\n"),
        ("models/drafts/a.sql", "{{"),
        ("models/b_old.sql", "{{"),
        ("models/.#c.sql", "{{"),
        ("models/D.SQL", "select 1"),
    ]);
    assert_eq!(project.delsert("ls --format name").succeeds(), "D\n");
}

#[test]
fn bad_usage_still_fails_the_pipeline() {
    let outcome = chain().delsert("compile --stdout --no-such-flag");
    assert_eq!(outcome.status, 2);
    assert!(outcome.stdout.contains("select delsert_could_not_compile"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let project = chain();
    let mut child = project
        .command(DELSERT)
        .args(["compile", "--stdout", "-q"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();

    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(output.stderr.is_empty(), "{output:?}");
}

#[test]
fn colour_is_for_those_who_want_it() {
    let project = Workspace::new(&[("models/m.sql", "{{ nope() }}")]);
    let mut compile = project.command(DELSERT);
    compile.arg("compile").env("CLICOLOR_FORCE", "1");
    assert!(run(&mut compile, "").stderr.contains('\x1b'));

    compile.env("NO_COLOR", "1");
    assert!(!run(&mut compile, "").stderr.contains('\x1b'));
}

#[test]
fn the_graph_can_be_drawn_and_the_shell_completed() {
    let graph = chain().delsert("ls -s a b --resource-type model --format mermaid");
    assert_eq!(
        graph.succeeds(),
        "flowchart LR\n  n1[\"a\"]\n  n2[\"b\"]\n  n1 --> n2\n"
    );

    let completions = chain().delsert("completions bash").succeeds();
    assert!(completions.contains("--full-refresh"));
}

#[test]
fn a_config_of_the_wrong_shape_is_refused() {
    let cases = [
        ("'table'", "named"),
        ("contract=true", "dict"),
        ("access='all'", "protected"),
        ("pre_hook={'sqll': 'x'}", "sql"),
    ];
    for (arguments, cause) in cases {
        let model = format!("{{{{ config({arguments}) }}}} select 1 as id");
        let outcome = Workspace::new(&[("models/m.sql", &model)]).delsert("compile");
        outcome.fails_with(&["models/m.sql", cause]);
    }
}

#[test]
fn only_a_config_that_uses_the_clock_makes_a_script_expire() {
    for (tag, expires) in [("'daily'", false), ("start.year | string", true)] {
        let model = format!(
            "{{% set start = run_started_at %}}{{{{ config(tags={tag}) }}}}
            select '{{{{ start }}}}' as at"
        );
        let stream = Workspace::new(&[("models/m.sql", &model)])
            .delsert("compile --stdout")
            .succeeds();
        assert_eq!(stream.contains("within the hour"), expires, "{tag}");
    }
}

#[test]
fn sums_of_cast_dates_are_refused_where_they_would_be_numbers() {
    let project = Workspace::new(&[("models/m.sql", "select a::date - b::date as days from raw")]);
    project
        .delsert("compile --dialect sqlite")
        .fails_with(&["models/m.sql", "datediff"]);
}
