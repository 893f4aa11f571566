//! A SQLite script changes nothing unless all of it succeeds, however a client splits it and whatever it does next.

use crate::servers::Database;
use crate::workspace::{Outcome, Workspace, run};

pub const TESTS: &[(&str, fn())] = &[
    (
        "no_failure_is_committed_by_any_client",
        no_failure_is_committed_by_any_client,
    ),
    (
        "a_script_joins_no_open_transaction",
        a_script_joins_no_open_transaction,
    ),
    (
        "a_script_that_could_not_begin_commits_nothing",
        a_script_that_could_not_begin_commits_nothing,
    ),
];

const SETUP: &str = "
    create table raw (id int, n int); insert into raw values (1, 10), (2, 20);
    create table log (n int not null unique); insert into log values (1);
    create table loaded (id int, n int check (n < 100)); insert into loaded values (1, 0), (3, 0);
    create table merged (id int, n int check (n < 100)); insert into merged values (1, 0), (3, 0);
    create table rebuilt (id int, n int); insert into rebuilt values (1, 0);
    create table kept (id int check (id < 9), n int); insert into kept values (1, 0);
    create view shown as select 0 as id;";

const OVERFLOW: &str = "abs(-9223372036854775807 - 1)";

/// The script as one input to the client, which some versions drop at an error and others run to its end.
fn as_one_input(script: &str) -> String {
    script.replace(";\n", "\n; ") + ";\n"
}

fn with_python(database: &Database, script: &str) -> Outcome {
    let program =
        "import sqlite3, sys; sqlite3.connect('db.sqlite').executescript(sys.stdin.read())";
    run(
        database.project.command("python3").args(["-c", program]),
        script,
    )
}

fn assert_changes_nothing(path: &str, text: &str, setup: &str) {
    let project = Workspace::new(&[(path, text), ("models/next.sql", "select 1 as id")]);
    project.write(
        "dbt_project.yml",
        "name: shop\nprofile: shop\nseeds: {shop: {kept: {+full_refresh: false}}}",
    );
    let database = Database::new("sqlite", project);
    database.rows(&format!("{SETUP} {setup}"));
    let next = database.stream("--plain --select next");
    database.pipe(&next).succeeds();

    let before = database.rows(".dump");
    let script = database.stream("--plain --exclude next");
    let clients: [(&str, &dyn Fn() -> Outcome); 5] = [
        ("the pipe", &|| {
            database.pipe(&database.stream("--exclude next"))
        }),
        ("a script alone", &|| database.pipe(&script)),
        ("a stream that goes on", &|| {
            database.pipe(&format!("{script}{next}{next}"))
        }),
        ("one input", &|| {
            database.pipe(&(as_one_input(&script) + &next + &next))
        }),
        ("Python", &|| with_python(&database, &script)),
    ];
    for (name, client) in clients {
        assert_ne!(client().status, 0, "{name}: {text}");
        assert_eq!(database.rows(".dump"), before, "{name}: {text}");
    }
}

fn no_failure_is_committed_by_any_client() {
    let failing_hooks = [
        "insert into missing values (1)",
        "insert into log values (null)",
        "insert or fail into log values (5), (1)",
        "insert or rollback into log values (1)",
        "with one as (select 1) insert or fail into log values (5), (1)",
        &format!("update {{{{ this }}}} set n = {OVERFLOW}"),
        &format!("delete from log as l where {OVERFLOW}"),
        &format!("select {OVERFLOW}"),
        "create table log (n)",
        "create unique index if not exists twice on raw (id - id)",
        "alter table log add n",
        "drop table missing",
        "drop view if exists log",
        "analyze missing",
        "misspelt statement",
    ];
    for hook in failing_hooks {
        let config = format!(
            "materialized='incremental', unique_key='id', post_hook=[\"{hook}\", 'drop table raw']"
        );
        assert_changes_nothing(
            "models/loaded.sql",
            &format!("{{{{ config({config}) }}}} select * from raw"),
            "",
        );
    }

    let incremental = "materialized='incremental', unique_key='id'";
    let merge = &format!("{incremental}, incremental_strategy='merge'");
    let unique_index = "materialized='table', indexes=[{'columns': ['n'], 'unique': true}]";
    let refuse = |event: &str, how: &str| {
        format!(
            "create trigger refuse after {event} on loaded begin select raise({how}, 'no'); end;"
        )
    };
    let failing_models = [
        ("loaded", incremental, "select id, n * 5 as n from raw", ""),
        (
            "loaded",
            incremental,
            &format!("select id, {OVERFLOW} as n from raw"),
            "",
        ),
        ("loaded", incremental, "select id from raw", ""),
        (
            "loaded",
            incremental,
            "select * from raw",
            &refuse("delete", "fail"),
        ),
        (
            "loaded",
            incremental,
            "select * from raw",
            &refuse("delete", "rollback"),
        ),
        (
            "loaded",
            incremental,
            "select * from raw where id = 1",
            &refuse("insert", "fail"),
        ),
        (
            "loaded",
            incremental,
            "select * from raw",
            &refuse("insert", "rollback"),
        ),
        ("merged", merge, "select id, 110 - n as n from raw", ""),
        ("merged", merge, "select id, n * 5 as n from raw", ""),
        (
            "rebuilt",
            "materialized='table'",
            &format!("select {OVERFLOW} as id"),
            "",
        ),
        (
            "rebuilt",
            "materialized='table'",
            "select * from missing",
            "",
        ),
        (
            "rebuilt",
            "materialized='table'",
            "select * from raw",
            "create index theirs on rebuilt (id);",
        ),
        ("rebuilt", unique_index, "select id, 1 as n from raw", ""),
        (
            "shown",
            "materialized='view'",
            "select missing from raw",
            "",
        ),
    ];
    for (name, config, query, setup) in failing_models {
        assert_changes_nothing(
            &format!("models/{name}.sql"),
            &format!("{{{{ config({config}) }}}} {query}"),
            setup,
        );
    }

    assert_changes_nothing("seeds/kept.csv", "id,n\n1,5\n10,5\n", "");
    let snapshot =
        "{% snapshot history %} {{ config(unique_key='id', strategy='check', check_cols=['n']) }}
        select id, n from raw {% endsnapshot %}";
    let history = "create table history (id, n, dbt_scd_id, dbt_updated_at, dbt_valid_from,
        dbt_valid_to check (dbt_valid_to is null)); insert into history values (1, 0, 'a', 0, 0, null);";
    assert_changes_nothing("snapshots/history.sql", snapshot, history);
}

fn appending() -> (Database, String) {
    let model = "{{ config(materialized='incremental') }} select * from raw";
    let database = Database::new("sqlite", Workspace::new(&[("models/loaded.sql", model)]));
    database.rows(SETUP);
    let script = database.stream("--plain");
    (database, script)
}

fn a_script_joins_no_open_transaction() {
    let (database, script) = appending();
    database
        .pipe(&format!("begin;\ndelete from loaded;\n{script}"))
        .fails_with(&["transaction"]);
    assert_eq!(database.rows("select count(*) from loaded"), ["2"]);

    database.pipe(&script).succeeds();
    assert_eq!(database.rows("select count(*) from loaded"), ["4"]);
}

/// Another connection holds the lock only while the script tries to begin.
fn a_script_that_could_not_begin_commits_nothing() {
    let (database, script) = appending();
    let locked = ".connection 1\n.open db.sqlite\nbegin immediate;\n.connection 0\n\
                  begin immediate;\n.connection 1\nrollback;\n.connection 0\n";
    assert!(script.contains("begin immediate;\n"));

    database
        .pipe(&script.replace("begin immediate;\n", locked))
        .fails_with(&["locked"]);
    assert_eq!(database.rows("select count(*) from loaded"), ["2"]);
}
