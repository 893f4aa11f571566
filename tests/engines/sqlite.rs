//! A SQLite script changes nothing unless all of it succeeds, however a client splits it and
//! whatever the client does next.

use libtest_mimic::Trial;

use crate::database::Database;
use crate::engine::Engine;
use crate::trials_on;
use crate::workspace::{Outcome, Workspace, run};

pub fn trials() -> Vec<Trial> {
    trials_on!(
        Engine::Sqlite,
        [
            no_client_commits_a_failed_hook,
            no_client_commits_a_failed_load,
            no_client_commits_a_load_that_a_trigger_refuses,
            no_client_commits_a_failed_rebuild,
            no_client_commits_a_failed_seed_or_snapshot,
            a_script_joins_no_open_transaction,
            a_script_that_could_not_begin_commits_nothing,
            a_load_has_its_query_once,
            a_delete_by_key_does_not_scan_the_table,
        ]
    )
}

const SETUP: &str = "
    create table raw (id int, n int); insert into raw values (1, 10), (2, 20);
    create table log (n int not null unique); insert into log values (1);
    create table loaded (id int, n int check (n < 100)); insert into loaded values (1, 0), (3, 0);
    create table merged (id int, n int check (n < 100)); insert into merged values (1, 0), (3, 0);
    create table rebuilt (id int, n int); insert into rebuilt values (1, 0);
    create table kept (id int check (id < 9), n int); insert into kept values (1, 0);
    create view shown as select 0 as id;";

const INCREMENTAL: &str = "materialized='incremental', unique_key='id'";

/// An expression that fails only once the statement runs.
const OVERFLOW: &str = "abs(-9223372036854775807 - 1)";

/// The script as one input to the client. At an error, some versions of the client drop the rest of
/// an input, and others run it to its end.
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

/// Runs the node in this file in five ways. Each must fail, and leave the database as it was.
fn assert_changes_nothing(path: &str, text: &str, setup: &str) {
    let project = Workspace::new(&[(path, text), ("models/next.sql", "select 1 as id")]);
    project.write(
        "dbt_project.yml",
        "name: shop\nprofile: shop\nseeds: {shop: {kept: {+full_refresh: false}}}",
    );
    let database = Database::new(Engine::Sqlite, project);
    database.rows(&format!("{SETUP} {setup}"));
    let next = database.stream("--plain --select next");
    database.pipe(&next).succeeds();

    let before = database.rows(".dump");
    let script = database.stream("--plain --exclude next");
    let assert_failed = |client: &str, outcome: Outcome| {
        assert_ne!(outcome.status, 0, "{client}: {text}");
        assert_eq!(database.rows(".dump"), before, "{client}: {text}");
    };

    let stream = database.stream("--exclude next");
    assert_failed("the pipe", database.pipe(&stream));
    assert_failed("a script alone", database.pipe(&script));
    assert_failed("Python", with_python(&database, &script));

    // The COMMIT of a later script must not commit what the failed one left open.
    let going_on = format!("{script}{next}{next}");
    assert_failed("a stream that goes on", database.pipe(&going_on));
    let one_input = as_one_input(&script) + &next + &next;
    assert_failed("one input", database.pipe(&one_input));
}

fn assert_model_changes_nothing(name: &str, config: &str, query: &str, setup: &str) {
    let model = format!("{{{{ config({config}) }}}} {query}");
    assert_changes_nothing(&format!("models/{name}.sql"), &model, setup);
}

fn no_client_commits_a_failed_hook() {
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
        let config = format!("{INCREMENTAL}, post_hook=[\"{hook}\", 'drop table raw']");
        assert_model_changes_nothing("loaded", &config, "select * from raw", "");
    }
}

fn no_client_commits_a_failed_load() {
    let breaks_the_check = "select id, n * 5 as n from raw";
    let overflows = format!("select id, {OVERFLOW} as n from raw");
    for query in [breaks_the_check, &overflows, "select id from raw"] {
        assert_model_changes_nothing("loaded", INCREMENTAL, query, "");
    }

    // The first query breaks the check in the merge's update, and the second in its insert.
    let merge = format!("{INCREMENTAL}, incremental_strategy='merge'");
    for query in ["select id, 110 - n as n from raw", breaks_the_check] {
        assert_model_changes_nothing("merged", &merge, query, "");
    }
}

fn no_client_commits_a_load_that_a_trigger_refuses() {
    for (event, resolution, query) in [
        ("delete", "fail", "select * from raw"),
        ("delete", "rollback", "select * from raw"),
        ("insert", "fail", "select * from raw where id = 1"),
        ("insert", "rollback", "select * from raw"),
    ] {
        let trigger = format!(
            "create trigger refuse after {event} on loaded \
             begin select raise({resolution}, 'no'); end;"
        );
        assert_model_changes_nothing("loaded", INCREMENTAL, query, &trigger);
    }
}

fn no_client_commits_a_failed_rebuild() {
    let table = "materialized='table'";
    assert_model_changes_nothing("rebuilt", table, &format!("select {OVERFLOW} as id"), "");
    assert_model_changes_nothing("rebuilt", table, "select * from missing", "");

    let their_index = "create index theirs on rebuilt (id);";
    assert_model_changes_nothing("rebuilt", table, "select * from raw", their_index);

    let unique = "materialized='table', indexes=[{'columns': ['n'], 'unique': true}]";
    assert_model_changes_nothing("rebuilt", unique, "select id, 1 as n from raw", "");

    let view = "materialized='view'";
    assert_model_changes_nothing("shown", view, "select missing from raw", "");
}

fn no_client_commits_a_failed_seed_or_snapshot() {
    assert_changes_nothing("seeds/kept.csv", "id,n\n1,5\n10,5\n", "");

    let snapshot =
        "{% snapshot history %} {{ config(unique_key='id', strategy='check', check_cols=['n']) }}
        select id, n from raw {% endsnapshot %}";
    let history = "create table history (id, n, dbt_scd_id, dbt_updated_at, dbt_valid_from,
        dbt_valid_to check (dbt_valid_to is null)); insert into history values (1, 0, 'a', 0, 0, null);";
    assert_changes_nothing("snapshots/history.sql", snapshot, history);
}

/// A database with a model that appends two rows, and that model's script.
fn appending() -> (Database, String) {
    let model = "{{ config(materialized='incremental') }} select * from raw";
    let database = Database::new(
        Engine::Sqlite,
        Workspace::new(&[("models/loaded.sql", model)]),
    );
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

fn a_load_has_its_query_once() {
    let query = "select id, n from raw";
    let model = |config: &str| format!("{{{{ config({config}) }}}} {query}");
    let snapshot = model("unique_key='id', strategy='check', check_cols=['n']");
    let merged = model(&format!("{INCREMENTAL}, incremental_strategy='merge'"));
    let project = Workspace::new(&[
        ("models/appended.sql", &model("materialized='incremental'")),
        ("models/replaced.sql", &model(INCREMENTAL)),
        ("models/updated.sql", &merged),
        (
            "snapshots/history.sql",
            &format!("{{% snapshot history %}} {snapshot} {{% endsnapshot %}}"),
        ),
    ]);
    let database = Database::new(Engine::Sqlite, project);
    database.rows(SETUP);

    for name in ["appended", "replaced", "updated", "history"] {
        let script = database.stream(&format!("--plain --select {name}"));
        assert_eq!(script.matches(query).count(), 1, "{script}");
        database.pipe(&script).succeeds();
        assert_eq!(database.rows(&format!("select sum(n) from {name}")), ["30"]);
    }
}

/// The client interrupts any statement after 10,000 steps, and a scan would take more.
fn a_delete_by_key_does_not_scan_the_table() {
    let model = format!("{{{{ config({INCREMENTAL}) }}}} select * from raw");
    let project = Workspace::new(&[("models/loaded.sql", &model)]);
    let database = Database::new(Engine::Sqlite, project);
    database.rows(SETUP);
    database.rows("insert into loaded select value, 0 from generate_series(10, 50000)");

    // The first load makes the index.
    let script = database.stream("--plain");
    database.pipe(&script).succeeds();

    let limited = format!(".progress 10000 --limit 1 --quiet\n{script}");
    database.pipe(&limited).succeeds();
    assert_eq!(database.rows("select sum(n) from loaded"), ["30"]);
}
