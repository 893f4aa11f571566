//! PostgreSQL scripts under other clients and runners, and the troubles that `diff` predicts.

use std::thread;

use libtest_mimic::Trial;

use crate::database::Database;
use crate::engine::Engine;
use crate::workspace::{Workspace, repository, run};
use crate::{servers, trials_on};

pub fn trials() -> Vec<Trial> {
    trials_on!(
        Engine::Postgres,
        [
            a_script_joins_its_callers_transaction,
            a_driver_runs_the_manifest,
            run_sql_runs_from_any_folder,
            a_pooler_passes_nothing_on,
            runs_queue_under_any_isolation_level,
            readers_never_see_half_a_batch,
            make_skips_only_what_is_downstream_and_resumes,
            the_key_is_indexed_once_that_pays,
            a_script_that_read_the_clock_expires,
            predicted_needs_full_refresh,
            predicted_column_removed,
            a_schema_dump_is_a_catalog,
        ]
    )
}

const ORDERS: &str =
    "{{ config(materialized='incremental', unique_key='id') }} select id, v from incoming";

/// A model that adds a row with the id and the start of each run.
const STAMPED: &str = "{{ config(materialized='incremental') }}
    select '{{ invocation_id }}'::uuid as run, '{{ run_started_at }}'::timestamptz as at";

fn database(files: &[(&str, &str)]) -> Database {
    let database = Database::new(Engine::Postgres, Workspace::new(files));
    database.rows(
        "create table incoming (id int, v int); insert into incoming values (1, 10), (2, 20)",
    );
    database
}

fn address(database: &Database) -> String {
    let port = servers::postgres_port();
    format!(
        "host=127.0.0.1 port={port} user=postgres dbname={}",
        database.name
    )
}

fn build_three_at_once(database: &Database) {
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| database.build(""));
        }
    });
}

#[track_caller]
fn assert_diff_says(project: &Workspace, words: &str) {
    let report = project.delsert("diff").stdout;
    assert!(report.contains(words), "{report}");
}

fn a_script_joins_its_callers_transaction() {
    let report = "select sum(v) from {{ ref('orders') }}";
    let database = database(&[("models/orders.sql", ORDERS), ("models/report.sql", report)]);

    let script = database.stream("--plain -s orders");
    let rolled_back = format!(
        "begin; {script} select sum(v) from orders; rollback; select to_regclass('orders');"
    );
    assert_eq!(database.rows(&rolled_back), ["30", "NULL"]);

    // A driver sends it all as one message.
    let send = "import psycopg, sys; psycopg.connect(sys.argv[1], autocommit=True).execute(sys.stdin.read())";
    let mut driver = database.project.command("python3");
    driver.args(["-c", send, &address(&database)]);
    run(&mut driver, &script).succeeds();
    assert_eq!(database.rows("select sum(v) from orders"), ["30"]);

    database.rows("update incoming set v = v + 1");
    let stream = database.stream("");
    database.pipe_with(&["-1", "-f", "-"], &stream).succeeds();
    assert_eq!(database.rows("table report"), ["32"]);
}

fn a_driver_runs_the_manifest() {
    // The names sort against the order in which the models must run.
    let total = "{{ config(materialized='table') }} select sum(v) from {{ ref('z') }}";
    let database = database(&[("models/z.sql", ORDERS), ("models/a.sql", total)]);
    database.project.delsert("compile").succeeds();

    let mut driver = database.project.command("python3");
    driver.arg(repository().join("docs/run_scripts.py"));
    driver.args(["target/postgres", &address(&database)]);

    run(&mut driver, "").succeeds();
    run(&mut driver, "").succeeds();
    assert_eq!(database.rows("table a"), ["30"]);
}

fn run_sql_runs_from_any_folder() {
    let database = database(&[
        ("models/it's $(odd)/a.sql", STAMPED),
        ("models/b.sql", STAMPED),
    ]);
    database.project.delsert("compile").succeeds();

    for script in ["target/postgres/run.sql", "target/postgres/models/b.sql"] {
        database.pipe_with(&["-f", script], "").succeeds();
    }

    let runs = "select count(*), count(a.run) from b left join a using (run, at)";
    assert_eq!(database.rows(runs), ["2|1"]);
}

fn a_pooler_passes_nothing_on() {
    let hooked = r#"{{ config(
        materialized='table',
        pre_hook="set work_mem = '77MB'; set app.tenant = 'a'; create temp table mine (a int)",
        sql_header="set statement_timeout = '77s';",
        post_hook=after_commit("do $$ begin commit; end $$"),
    ) }} select 1 as id"#;
    let mut database = database(&[
        ("models/a.sql", STAMPED),
        ("models/b.sql", STAMPED),
        ("models/c.sql", hooked),
        ("models/orders.sql", ORDERS),
    ]);
    database.client = servers::pooler(&database.name);
    build_three_at_once(&database);

    let runs = "select count(distinct run), (select count(*) from orders)
                from a join b using (run, at)";
    assert_eq!(database.rows(runs), ["3|2"]);

    let session =
        "select current_setting('delsert.run', true), current_setting('app.tenant', true),
                          current_setting('work_mem'), to_regclass('mine'), current_setting('statement_timeout')";
    assert_eq!(database.rows(session), ["||4MB|NULL|0"]);
}

fn runs_queue_under_any_isolation_level() {
    let slow = ORDERS.replace(
        "'id')",
        "'id', schema='new', post_hook='select pg_sleep(0.3)')",
    );
    let count = "select count(*) from public_new.orders";

    for level in ["repeatable read", "serializable"] {
        let database = database(&[("models/orders.sql", &slow)]);
        let name = &database.name;
        database.rows(&format!(
            "alter database {name} set default_transaction_isolation = '{level}'"
        ));

        build_three_at_once(&database);
        assert_eq!(database.rows(count), ["2"]);

        database.rows("insert into incoming values (3, 30)");
        build_three_at_once(&database);
        assert_eq!(database.rows(count), ["3"]);
    }
}

fn readers_never_see_half_a_batch() {
    let rebuilt = "{{ config(materialized='table') }} select * from {{ ref('orders') }}";
    let database = database(&[
        ("models/orders.sql", ORDERS),
        ("models/rebuilt.sql", rebuilt),
        ("models/report.sql", "select * from {{ ref('rebuilt') }}"),
    ]);
    database.rows("insert into incoming select n, n from generate_series(3, 2000) n");
    database.build("");

    let reads = "select count(*) from orders; select count(*) from report;\n".repeat(50);
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for _ in 0..8 {
                database.build("");
            }
        });

        while !writer.is_finished() {
            let mut counts = database.rows(&reads);
            counts.dedup();
            assert_eq!(counts, ["2000"]);
        }
    });
}

fn make_skips_only_what_is_downstream_and_resumes() {
    let logs_each_node = r#"
        name: shop
        profile: shop
        on-run-start: insert into ran values ('start')
        on-run-end: insert into ran values ('end')
        models:
          +materialized: table
          +post-hook: "insert into ran values ('{{ this.name }}', '{{ invocation_id }}')"
    "#;
    let awkward_path = "models/a b#;$(touch x)`'%:/first.sql";
    let database = database(&[
        ("dbt_project.yml", logs_each_node),
        (awkward_path, "select * from incoming"),
        (
            "models/fails.sql",
            "select f.* from {{ ref('first') }} as f, not_yet",
        ),
        ("models/below.sql", "select * from {{ ref('fails') }}"),
        ("models/beside.sql", "select * from {{ ref('first') }}"),
    ]);
    database.rows("create table ran (name text, run uuid)");
    database.project.delsert("compile").succeeds();

    let client = database.client.join(" ");
    let make = |goal: &str| database.make(&client, &["-j4", "-k", goal]);
    let ran = || database.rows("select name from ran");

    make("all").fails_with(&["not_yet", "FAILED: fails"]);
    assert_eq!(ran(), ["beside", "first", "start"]);

    database.rows("create table not_yet ()");
    make("resume").succeeds();
    assert_eq!(ran(), ["below", "beside", "end", "fails", "first", "start"]);

    make("all").succeeds();
    let runs = "select count(*), count(distinct run) from ran";
    assert_eq!(database.rows(runs), ["12|2"]);
}

fn the_key_is_indexed_once_that_pays() {
    let model = "{{ config(materialized='incremental', unique_key='code',
                           meta={'delsert': {'key_index': var('wanted', true)}}) }}
                 select * from coded";
    let many_rows = "select md5(n::text) as code, n from generate_series(1, 100000) n";
    let database = database(&[("models/orders.sql", model)]);
    let indexes = || database.rows("select count(*) from pg_indexes where tablename = 'orders'");

    // No index is made for a batch as large as the table, or against the model's setting.
    database.rows(&format!("create table coded as {many_rows}"));
    database.build("");
    database.build("");
    database.rows("delete from coded where n > 10; vacuum full coded");
    database.build("--vars '{wanted: false}'");
    assert_eq!(indexes(), ["0"]);

    // A small batch makes one, once.
    database.build("");
    database.build("");
    assert_eq!(indexes(), ["1"]);

    // A key that is too long for a B-tree still loads.
    let long_key = "select string_agg(md5(n::text), ''), 0 from generate_series(1, 500) n";
    database.rows(&format!("insert into coded {long_key}"));
    database.build("");
    assert_eq!(indexes(), ["1"]);
    assert_eq!(database.rows("select count(*) from orders"), ["100001"]);

    // Someone else's index on the key is enough.
    database.rows(&format!(
        "drop table orders; create table orders as {many_rows}"
    ));
    database.rows("delete from coded where n = 0; create index mine on orders using hash (code)");
    database.build("");
    assert_eq!(indexes(), ["1"]);
}

fn a_script_that_read_the_clock_expires() {
    let today = "select '{{ modules.datetime.date.today().year }}' as year";
    let database = database(&[("models/today.sql", today)]);
    let stream = database.stream("");
    assert!(stream.contains("compile's clock"));
    database.pipe(&stream).succeeds();

    // The test cannot wait an hour, so it moves the limit back by a thousand years.
    let expired = stream.replace("::timestamp > '2", "::timestamp > '1");
    database.pipe(&expired).fails_with(&["today", "--clock"]);

    database.build("--clock 2001-06-01");
    assert_eq!(database.rows("table today"), ["2001"]);
}

fn predicted_needs_full_refresh() {
    let path = "models/orders.sql";
    let database = database(&[(path, ORDERS)]);
    let project = &database.project;
    database.build("");
    project.delsert("snapshot").succeeds();

    project.replace(path, "id, v", "id, v, v * 2 as twice");
    assert_diff_says(project, "will not get `twice`");
    database.build("");
    assert_eq!(database.rows("table orders"), ["1|10", "2|20"]);

    project.replace(path, "'id')", "'id', on_schema_change='fail')");
    assert_diff_says(project, "will reject the new `twice`");
    database.pipe(&database.stream("")).fails_with(&["twice"]);

    database.build("--full-refresh");
    assert_eq!(database.rows("table orders"), ["1|10|20", "2|20|40"]);
}

fn predicted_column_removed() {
    let database = database(&[
        ("models/base.sql", "select id, v from incoming"),
        ("models/total.sql", "select sum(v) from {{ ref('base') }}"),
    ]);
    database.build("");
    database.project.delsert("snapshot").succeeds();

    database.project.replace("models/base.sql", "id, v", "id");
    assert_diff_says(&database.project, "`v` is still read by total");
    let refused = database.project.delsert("compile");
    refused.fails_with(&["models/total.sql", "there is no column `v`"]);

    let unchecked = "{{ config(meta={'delsert': {'check_sql': false}}) }} select";
    database
        .project
        .replace("models/total.sql", "select", unchecked);
    let outcome = database.pipe(&database.stream(""));
    outcome.fails_with(&["model total", "column \"v\" does not exist"]);
}

fn a_schema_dump_is_a_catalog() {
    let source = "sources: [{name: app, tables: [{name: odd}]}]";
    let model = "select {% for c in adapter.get_columns_in_relation(source('app', 'odd')) %}
        '{{ c.name }} {{ c.data_type }}' as c{{ loop.index }}, {% endfor %} 0 as z";
    let database = database(&[("models/s.yml", source), ("models/m.sql", model)]);
    let project = &database.project;
    database.rows(
        r#"create schema app;
        create type app.mood as enum ('a');
        create table app.odd ("A b" varchar(3)[] not null, m app.mood default 'a', t timestamptz(3))"#,
    );

    // pg_dump takes the same connection flags as psql, which follow `psql -X`.
    let mut pg_dump = project.command("pg_dump");
    pg_dump.args(&database.client[2..]).arg("--schema-only");
    let dump = run(&mut pg_dump, "").succeeds();

    project.write("schema.sql", &dump[..dump.find("ALTER TABLE").unwrap()]);
    let cut_short = project.delsert("compile --catalog schema.sql");
    cut_short.fails_with(&["schema.sql", "cut short"]);

    project.write("schema.sql", dump);
    database.build("--catalog schema.sql");
    assert_eq!(
        database.rows("table m"),
        ["A b ARRAY|m USER-DEFINED|t timestamp with time zone|0"]
    );

    database.rows("alter table app.odd alter t type date");
    let stale = database.stream("--catalog schema.sql");
    database.pipe(&stale).fails_with(&["app.odd", "probe"]);
}
