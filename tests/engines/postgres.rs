//! PostgreSQL scripts under other clients and runners, and the troubles that `diff` predicts.

use crate::servers::{self, Database};
use crate::workspace::{Workspace, repository, run};

macro_rules! tests {
    ($($name:ident),*) => {
        pub const TESTS: &[(&str, fn())] = &[$((stringify!($name), $name)),*];
    };
}

tests!(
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
    a_schema_dump_is_a_catalog
);

const ORDERS: &str =
    "{{ config(materialized='incremental', unique_key='id') }} select id, v from incoming";

fn database(files: &[(&str, &str)]) -> Database {
    let database = Database::new("postgres", Workspace::new(files));
    database.rows(
        "create table incoming (id int, v int); insert into incoming values (1, 10), (2, 20)",
    );
    database
}

fn a_script_joins_its_callers_transaction() {
    let database = database(&[
        ("models/orders.sql", ORDERS),
        (
            "models/report.sql",
            "select sum(v) from {{ ref('orders') }}",
        ),
    ]);
    // One script, since an argument holds no more than 128 kB.
    let plain = database.stream("--plain -s orders");
    assert_eq!(
        database.rows(&format!(
            "begin; {plain} select sum(v) from orders; rollback; select to_regclass('orders');"
        )),
        ["30", "NULL"]
    );
    // `-c` sends it all as one message, as a driver would.
    database.pipe_with(&["-c", &plain], "").succeeds();
    database.rows("update incoming set v = v + 1");
    database
        .pipe_with(&["-1", "-f", "-"], &database.stream(""))
        .succeeds();
    assert_eq!(database.rows("table report"), ["32"]);
}

fn a_driver_runs_the_manifest() {
    let database = database(&[
        ("models/z.sql", ORDERS),
        (
            "models/a.sql",
            "{{ config(materialized='table') }} select sum(v) from {{ ref('z') }}",
        ),
    ]);
    database.project.delsert("compile").succeeds();
    let address = format!(
        "host=127.0.0.1 port={} user=postgres dbname={}",
        servers::postgres_port(),
        database.name
    );
    for _ in 0..2 {
        run(
            database
                .project
                .command("python3")
                .arg(repository().join("docs/run_scripts.py"))
                .args(["target/postgres", &address]),
            "",
        )
        .succeeds();
    }
    assert_eq!(database.rows("table a"), ["30"]);
}

const STAMPED: &str = "{{ config(materialized='incremental') }} select '{{ invocation_id }}'::uuid as run, '{{ run_started_at }}'::timestamptz as at";

fn run_sql_runs_from_any_folder() {
    let database = database(&[
        ("models/it's $(odd)/a.sql", STAMPED),
        ("models/b.sql", STAMPED),
    ]);
    database.project.delsert("compile").succeeds();
    database
        .pipe_with(&["-f", "target/postgres/run.sql"], "")
        .succeeds();
    database
        .pipe_with(&["-f", "target/postgres/models/b.sql"], "")
        .succeeds();
    assert_eq!(
        database.rows("select count(*), count(a.run) from b left join a using (run, at)"),
        ["2|1"]
    );
}

fn a_pooler_passes_nothing_on() {
    let hooked = "{{ config(materialized='table', pre_hook=\"set work_mem = '77MB'; set app.tenant = 'a'; create temp table mine (a int)\") }} select 1 as id";
    let mut database = database(&[
        ("models/a.sql", STAMPED),
        ("models/b.sql", STAMPED),
        ("models/c.sql", hooked),
        ("models/orders.sql", ORDERS),
    ]);
    database.client = servers::pooler(&database.name);
    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(|| database.build("")))));
    assert_eq!(
        database.rows("select count(distinct run), (select count(*) from orders) from a join b using (run, at)"),
        ["3|2"]
    );
    let left = "select current_setting('delsert.run', true), current_setting('app.tenant', true), current_setting('work_mem'), to_regclass('mine')";
    assert_eq!(database.rows(left), ["||4MB|NULL"]);
}

fn runs_queue_under_any_isolation_level() {
    for level in ["repeatable read", "serializable"] {
        let database = database(&[(
            "models/orders.sql",
            &ORDERS.replace(
                "'id')",
                "'id', schema='new', post_hook='select pg_sleep(0.3)')",
            ),
        )]);
        database.rows(&format!(
            "alter database {} set default_transaction_isolation = '{level}'",
            database.name
        ));
        for expected in ["2", "3"] {
            std::thread::scope(|scope| {
                (0..3).for_each(|_| drop(scope.spawn(|| database.build(""))))
            });
            assert_eq!(
                database.rows(
                    "select count(*) from public_new.orders; insert into incoming values (3, 30)"
                ),
                [expected]
            );
        }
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
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| (0..8).for_each(|_| database.build("")));
        while !writer.is_finished() {
            let mut counts = database
                .rows(&"select count(*) from orders; select count(*) from report;\n".repeat(50));
            counts.dedup();
            assert_eq!(counts, ["2000"]);
        }
    });
}

fn make_skips_only_what_is_downstream_and_resumes() {
    let logged = |sql: &str| {
        format!(
            "{{{{ config(materialized='table', post_hook=\"insert into ran values ('{{{{ this.name }}}}', '{{{{ invocation_id }}}}')\") }}}} {sql}"
        )
    };
    let database = database(&[
        (
            "dbt_project.yml",
            "name: shop\nprofile: shop\non-run-start: insert into ran values ('start')\non-run-end: insert into ran values ('end')",
        ),
        (
            "models/a b#;$(touch x)`'%:/first.sql",
            &logged("select * from incoming"),
        ),
        (
            "models/fails.sql",
            &logged("select f.* from {{ ref('first') }} as f, not_yet"),
        ),
        (
            "models/below.sql",
            &logged("select * from {{ ref('fails') }}"),
        ),
        (
            "models/beside.sql",
            &logged("select * from {{ ref('first') }}"),
        ),
    ]);
    database.rows("create table ran (name text, run uuid)");
    database.project.delsert("compile").succeeds();
    let make = |goal: &str| {
        run(
            database.project.command("make").args([
                "-j4",
                "-k",
                "-C",
                "target/postgres",
                &format!("CLIENT={}", database.client.join(" ")),
                goal,
            ]),
            "",
        )
    };
    make("all").fails_with(&["not_yet", "FAILED: fails"]);
    assert_eq!(
        database.rows("select name from ran"),
        ["beside", "first", "start"]
    );
    database.rows("create table not_yet ()");
    make("resume").succeeds();
    assert_eq!(
        database.rows("select name from ran"),
        ["below", "beside", "end", "fails", "first", "start"]
    );
    make("all").succeeds();
    assert_eq!(
        database.rows("select count(*), count(distinct run) from ran"),
        ["12|2"]
    );
}

fn the_key_is_indexed_once_that_pays() {
    let model = "{{ config(materialized='incremental', unique_key='code', meta={'delsert': {'key_index': var('wanted', true)}}) }} select * from coded";
    let database = database(&[("models/orders.sql", model)]);
    let indexes = || database.rows("select count(*) from pg_indexes where tablename = 'orders'");
    database.rows(
        "create table coded as select md5(n::text) as code, n from generate_series(1, 100000) n",
    );
    (0..2).for_each(|_| database.build(""));
    database.rows("delete from coded where n > 10; vacuum full coded");
    database.build("--vars '{wanted: false}'");
    assert_eq!(indexes(), ["0"]);
    (0..2).for_each(|_| database.build(""));
    assert_eq!(indexes(), ["1"]);
    database.rows(
        "insert into coded select string_agg(md5(n::text), ''), 0 from generate_series(1, 500) n",
    );
    database.build("");
    assert_eq!(
        (indexes(), database.rows("select count(*) from orders")),
        (vec!["1".into()], vec!["100001".into()])
    );
    database.rows(
        "drop table orders; create table orders as select md5(n::text) as code, n from generate_series(1, 100000) n",
    );
    database.rows("delete from coded where n = 0; create index mine on orders using hash (code)");
    database.build("");
    assert_eq!(indexes(), ["1"]);
}

fn a_script_that_read_the_clock_expires() {
    let database = database(&[(
        "models/today.sql",
        "select '{{ modules.datetime.date.today().year }}' as year",
    )]);
    let stream = database.stream("");
    assert!(stream.contains("compile's clock"));
    database.pipe(&stream).succeeds();
    // The test cannot wait an hour, so it moves the limit instead.
    database
        .pipe(&stream.replace("::timestamp > '2", "::timestamp > '1"))
        .fails_with(&["today", "--clock"]);
    database.build("--clock 2001-06-01");
    assert_eq!(database.rows("table today"), ["2001"]);
}

fn predicted_needs_full_refresh() {
    let database = database(&[("models/orders.sql", ORDERS)]);
    database.build("");
    database.project.delsert("snapshot").succeeds();
    database
        .project
        .replace("models/orders.sql", "id, v", "id, v, v * 2 as twice");
    assert!(
        database
            .project
            .delsert("diff")
            .stdout
            .contains("will not get `twice`")
    );
    database.build("");
    assert_eq!(database.rows("table orders"), ["1|10", "2|20"]);

    database.project.replace(
        "models/orders.sql",
        "'id')",
        "'id', on_schema_change='fail')",
    );
    assert!(
        database
            .project
            .delsert("diff")
            .stdout
            .contains("will reject the new `twice`")
    );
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
    assert!(
        database
            .project
            .delsert("diff")
            .stdout
            .contains("`v` is still read by total")
    );
    database
        .pipe(&database.stream(""))
        .fails_with(&["model total", "column \"v\" does not exist"]);
}

fn a_schema_dump_is_a_catalog() {
    let model = "select {% for c in adapter.get_columns_in_relation(source('app', 'odd')) %}'{{ c.name }} {{ c.data_type }}' as c{{ loop.index }}, {% endfor %} 0 as z";
    let database = database(&[
        (
            "models/s.yml",
            "sources: [{name: app, tables: [{name: odd}]}]",
        ),
        ("models/m.sql", model),
    ]);
    database.rows("create schema app; create type app.mood as enum ('a'); create table app.odd (\"A b\" varchar(3)[] not null, m app.mood default 'a', t timestamptz(3))");
    let dump = run(
        database
            .project
            .command("pg_dump")
            .args(&database.client[2..])
            .arg("--schema-only"),
        "",
    )
    .succeeds();
    database
        .project
        .write("schema.sql", &dump[..dump.find("ALTER TABLE").unwrap()]);
    database
        .project
        .delsert("compile --catalog schema.sql")
        .fails_with(&["schema.sql", "cut short"]);
    database.project.write("schema.sql", dump);
    database.build("--catalog schema.sql");
    assert_eq!(
        database.rows("table m"),
        ["A b character varying(3)[]|m app.mood|t timestamp(3) with time zone|0"]
    );
    database.rows("alter table app.odd alter t type date");
    database
        .pipe(&database.stream("--catalog schema.sql"))
        .fails_with(&["app.odd", "probe"]);
}
