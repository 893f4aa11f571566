//! Each name that dbt gives a template has a value or is an error that names it. None is blank.

use crate::workspace::{Outcome, Workspace};

/// Made by tests/dbt/list_context.py.
const NAMES: &str = include_str!("../dbt/context.txt");

const PROFILE: &str = "
shop:
  target: postgres
  outputs:
    postgres: {type: postgres, dbname: db, schema: s, host: h, port: 1, user: u, password: hunter2}
    trino: {type: trino, catalog: db, schema: s, host: h, port: 1, user: u}
    duckdb: {type: duckdb}
    cloud:
      type: duckdb
      database: db
      path: 'md:db?motherduck_token=hunter2'
      settings: {s3_secret_access_key: hunter2}
";

/// The expression for a member of an object that the list names.
fn expression(owner: &str, name: &str) -> String {
    let table = "run_query('select 1 as a')";
    match owner {
        "context" => name.to_owned(),
        "table" => format!("{table}.{name}"),
        "columns" => format!("{table}.columns.{name}"),
        "one_column" => format!("{table}.columns[0].{name}"),
        "row" => format!("{table}.rows[0].{name}"),
        "text_column" => format!("api.Column('a', 'text').{name}"),
        _ => format!("{owner}.{name}"),
    }
}

/// A model that says whether the expression is defined, unless reading it fails.
fn reader(expression: &str) -> String {
    format!(
        "{{% if execute %}}{{% set verdict = 'has' if {expression} is defined else 'blank' %}}\
         {{{{ print(verdict ~ \" <{expression}>\") }}}}{{% endif %}} select 1 as id"
    )
}

#[test]
fn no_member_of_dbts_is_blank() {
    for engine in ["postgres", "duckdb", "trino"] {
        let project = Workspace::new(&[("profiles.yml", PROFILE)]);
        let mut members = vec![];
        for line in NAMES.lines() {
            let words: Vec<&str> = line.split(' ').collect();
            if words[0] == "all" || words[0] == engine {
                members.extend(
                    words[2..]
                        .iter()
                        .map(|name| (expression(words[1], name), *name)),
                );
            }
        }
        for (number, (expression, _)) in members.iter().enumerate() {
            project.write(&format!("models/m{number}.sql"), reader(expression));
        }

        let said = project
            .delsert(&format!("compile --stdout --target {engine}"))
            .stderr;
        let errors: Vec<String> = said
            .lines()
            .filter(|line| line.starts_with("error"))
            .map(str::to_lowercase)
            .collect();
        let mut blank = vec![];
        for (number, (expression, name)) in members.iter().enumerate() {
            let ending = format!("{}`", name.to_lowercase());
            let needs_probe = said.contains(&format!("to ask\n --> models/m{number}.sql:"));
            let is_refused = needs_probe || errors.iter().any(|error| error.contains(&ending));
            let is_blank = said.contains(&format!("blank <{expression}>"));
            if is_blank || !(is_refused || said.contains(&format!("has <{expression}>"))) {
                blank.push(expression);
            }
        }
        assert!(members.len() > 700, "{engine}");
        assert!(blank.is_empty(), "{engine}: {blank:?}\n{errors:#?}");
    }
}

fn compile(template: &str, flags: &str) -> Outcome {
    let model = format!("select $$<{template}>$$ as said");
    let project = Workspace::new(&[("profiles.yml", PROFILE), ("models/m.sql", &model)]);
    project.delsert(&format!("compile --stdout {flags}"))
}

#[track_caller]
fn assert_prints(template: &str, flags: &str, expected: &str) {
    let stream = compile(template, flags).succeeds();
    let (_, rest) = stream.split_once("select $$<").unwrap();
    assert_eq!(rest.split_once(">$$").unwrap().0, expected, "{template}");
}

#[test]
fn members_have_dbts_values() {
    for (template, expected) in [
        (
            "{{ flags.WHICH }} {{ flags.WARN_ERROR }} {{ flags.INDIRECT_SELECTION }}",
            "build None eager",
        ),
        (
            "{{ flags.PRINTER_WIDTH }} {{ flags.USE_COLORS }} {{ flags.DEBUG }}",
            "80 True False",
        ),
        (
            "{{ invocation_args_dict.select }} {{ invocation_args_dict.get('full_refresh') }}",
            "() None",
        ),
        (
            "{{ fromjson(tojson(invocation_args_dict)).which }}",
            "build",
        ),
        (
            "{{ target.threads }} {{ target.role }} {{ target.connect_timeout }}",
            "1 None 10",
        ),
        (
            "{{ sql }} {{ env }} {{ defer_relation }} {{ thread_id }}",
            "None {} None Thread-1 (worker)",
        ),
        (
            "{{ diff_of_two_dicts({'A': ['x', 'Y'], 'b': ['z']}, {'a': ['y']}) }}",
            "{'A': ['x'], 'b': ['z']}",
        ),
        (
            "{{ builtins.target.name }} {{ builtins.local_md5('') | length }}",
            "postgres 32",
        ),
        (
            "{{ this.limit }} {{ this.quote_character }} {{ this.relation_max_name_length() }}",
            "None \" 63",
        ),
        (
            "{{ api.Relation.get_relation_type('view') }} {{ this.Table }}",
            "view table",
        ),
        (
            "{{ api.Column.numeric_type('numeric', 5, none) }} {{ column.string_type(3) }}",
            "numeric character varying(3)",
        ),
        (
            "{{ adapter.behavior.enable_truthy_nulls_equals_macro.no_warn }}",
            "False",
        ),
        (
            "{{ api.Column('a', 'integer', none, 32, 0).data_type }} \
             {{ api.Column('a', 'numeric', none, 10, none).data_type }} \
             {{ api.Column('a', 'numeric', none, 10, 2).data_type }} \
             {{ api.Column('a', 'character varying', 5).data_type }}",
            "integer numeric numeric(10,2) character varying(5)",
        ),
        (
            "{{ api.Column('a', 'integer', none, 32, 0).numeric_precision }} \
             {{ api.Column('a', 'text', 9).char_size }} \
             {{ api.Column('a', 'numeric', numeric_precision=10).numeric_precision }} \
             {{ api.Column('a', 'numeric', none, 10).numeric_scale }}",
            "32 9 10 None",
        ),
        ("{{ dbt.postgres__any_value('a') }}", "min(a)"),
        (
            "{{ make_backup_relation(this.replace_path(identifier='x' * 60), 'view').name | length }}",
            "63",
        ),
    ] {
        assert_prints(template, "", expected);
    }
}

#[test]
fn a_name_that_dbt_lacks_too_is_undefined() {
    let names = "flags.NO_SUCH target.password target.path this.external adapter.is_ducklake dbt.no_such dbt.log \
                 api.Column('a','text').fields duckdb__dateadd invocation_args_dict.no_such exceptions.no_such";
    for name in names.split(' ') {
        assert_prints(&format!("{{{{ {name} is defined }}}}"), "", "False");
    }
}

#[test]
fn what_we_lack_is_an_error_however_it_is_read() {
    for (template, name) in [
        ("{{ get_csv_sql(1) }}", "get_csv_sql"),
        (
            "{{ dbt.default__get_merge_sql(1) }}",
            "default__get_merge_sql",
        ),
        (
            "{{ adapter.dispatch('get_csv_sql', 'dbt')(1) }}",
            "get_csv_sql",
        ),
        ("{{ adapter.convert_type(1) }}", "adapter.convert_type"),
        ("{{ this.render_limited() }}", "render_limited"),
        ("{{ 'UTC' in modules.pytz.all_timezones }}", "all_timezones"),
        ("{{ modules.itertools.cycle([1]) }}", "cycle"),
        ("{{ flags['LOG_PATH'] or '' }}", "flags.LOG_PATH"),
        (
            "{{ 'x' if invocation_args_dict.get('project_dir') }}",
            "project_dir",
        ),
        (
            "{{ run_query('select 1 as a').pivot('a') if execute }}",
            "pivot",
        ),
        (
            "{{ adapter.execute('select 1')[0].rows_affected }}",
            "rows_affected",
        ),
    ] {
        compile(template, "").fails_with(&[name, "is dbt's"]);
    }
}

#[test]
fn an_argument_is_never_passed_over() {
    for (call, name) in [
        ("this.include(databse=false)", "databse"),
        ("tojson([1], indent=2)", "indent"),
        ("exceptions.warning('a')", "warning"),
        ("adapter.execute('select 1', fetch=true, limit=1)", "limit"),
    ] {
        compile(&format!("{{{{ {call} }}}}"), "").fails_with(&[&format!("`{name}`")]);
    }
}

#[test]
fn a_comment_in_a_variable_is_left_out() {
    let project = Workspace::new(&[
        ("profiles.yml", PROFILE),
        ("models/m.sql", "select '{{ var('a') }}' as said"),
    ]);
    project.write(
        "dbt_project.yml",
        "{name: shop, profile: shop, vars: {a: 'b{# c #}d'}}",
    );
    assert!(
        project
            .delsert("compile --stdout")
            .succeeds()
            .contains("'bd'")
    );
}

#[test]
fn a_generic_test_takes_its_arguments_and_config_as_in_dbt() {
    let properties = "
models:
  - name: m
    columns:
      - name: a
        data_tests:
          - not_null: {arguments: {column_name: b}}
          - unique: {config: {where: null}}
          - accepted_values: {arguments: {values: [7], quote: 0}}
";
    let project = Workspace::new(&[
        ("profiles.yml", PROFILE),
        ("models/m.sql", "select 1 as a, 2 as b"),
        ("models/m.yml", properties),
    ]);
    project.write(
        "dbt_project.yml",
        "{name: shop, profile: shop, data_tests: {+where: a > 5}}",
    );

    for (test, part) in [
        ("not_null", "where b is null"),
        ("unique", "where a > 5"),
        ("accepted_values", "not in (7)"),
    ] {
        let command = format!("compile --stdout --select test_name:{test}");
        let stream = project.delsert(&command).succeeds();
        assert!(stream.contains(part), "{stream}");
    }
}

#[test]
fn target_gives_no_secret_away() {
    for name in ["path", "settings"] {
        compile(&format!("{{{{ target.{name} }}}}"), "--target cloud")
            .fails_with(&[name, "secret"]);
    }
    assert!(!compile("{{ target }}", "").succeeds().contains("hunter2"));
}

#[test]
fn which_is_the_command_that_runs_the_chosen_types() {
    for (types, command) in [
        ("--resource-type model", "run"),
        ("--resource-type model --resource-type seed", "build"),
        ("--exclude-resource-type test", "build"),
    ] {
        assert_prints("{{ flags.WHICH }}", types, command);
    }
}
