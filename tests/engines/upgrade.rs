//! Today's scripts on what release 0.1.0 stored. tests/released/tables has a project, with the
//! stream and the catalog that release wrote for each engine.

use libtest_mimic::Trial;

use crate::database::Database;
use crate::engine::Engine;
use crate::needs::Needs;
use crate::workspace::Workspace;

/// The database that the stored streams name.
const DATABASE: &str = "released";

/// Enough rows that every engine which indexes a key does so.
const FILL: &str = "
    create table digits (d integer);
    insert into digits values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
    create table numbers as
    select a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d as i
    from digits as a, digits as b, digits as c, digits as d, digits as e;
    create table raw (id integer, code varchar(40), n integer);
    insert into raw select i, replace('code #', '#', cast(i as varchar(5))), 1 from numbers;";

pub fn trials() -> Vec<Trial> {
    Needs::MERGE.on_each(&Engine::FAST, "upgrade_keeps_rows_and_indexes", upgrade)
}

fn upgrade(engine: Engine) {
    let project = Workspace::copy_of("tests/released/tables");
    let old_stream = project.read(&format!("stored/{engine}.sql"));
    let old_catalog = project.read(&format!("stored/{engine}.json"));
    project.write("delsert-catalog.json", old_catalog);
    let database = Database::named(engine, project, DATABASE.into());

    // The second run is the one that indexes the keys.
    let text_type = if engine == Engine::MySql {
        "char(5)"
    } else {
        "varchar(5)"
    };
    database.set_up(&FILL.replace("varchar(5)", text_type));
    database.pipe(&old_stream).succeeds();
    database.set_up("delete from raw where id > 9; update raw set n = 2");
    database.pipe(&old_stream).succeeds();
    assert_eq!(indexed_tables(&database, engine), expected_indexes(engine));

    database.set_up("update raw set n = 3");
    database.build("");
    has_loaded(&database, engine, 3);
    assert_eq!(database.rows("select count(*) from events"), ["3"]);
    let versions = "select n from history where dbt_valid_to is not null";
    assert_eq!(database.rows(versions), ["1", "2"]);

    // An old run may have been killed anywhere, and left its work tables behind.
    let lines: Vec<&str> = old_stream.split_inclusive('\n').collect();
    for quarters in 1..=3 {
        let n = 3 + quarters;
        database.set_up(&format!("update raw set n = {n}"));
        database.pipe(&lines[..lines.len() * quarters / 4].concat());
        database.build("");
        has_loaded(&database, engine, n);
    }

    an_old_make_is_not_resumed(&database, engine);

    // A rebuild finds the contract's constraints and the configured indexes, and no record of them.
    database.build("--full-refresh");
    assert_eq!(database.rows("select count(*) from orders"), ["10"]);
    let mut rebuilt = indexed_tables(&database, engine);
    rebuilt.retain(|table| table == "totals");
    assert_eq!(rebuilt, ["totals"]);
}

/// The ten rows of the batch have the value `n`, the others still have 1, and no index is doubled.
#[track_caller]
fn has_loaded(database: &Database, engine: Engine, n: usize) {
    let totals = format!("100000|{}", 99_990 + 10 * n);
    for table in ["orders", "codes"] {
        let query = format!("select count(*), sum(n) from {table}");
        assert_eq!(database.rows(&query), [totals.as_str()], "{table}");
    }
    assert_eq!(database.rows("select * from wide"), [format!("{n}|code 1")]);
    assert_eq!(indexed_tables(database, engine), expected_indexes(engine));
}

/// Its stamps do not say which nodes have run, so `resume` could append a batch twice.
fn an_old_make_is_not_resumed(database: &Database, engine: Engine) {
    let project = &database.project;
    project.write(&format!("target/{engine}/.run/start"), "");
    project.delsert("compile").succeeds();

    let client = database.client.join(" ");
    let resumed = database.make(&client, &["resume"]);
    resumed.fails_with(&["older delsert", "new run"]);
    database.make(&client, &["all"]).succeeds();
}

/// The table of each index that a script named, once for each such index.
fn indexed_tables(database: &Database, engine: Engine) -> Vec<String> {
    let indexes = match engine {
        Engine::Postgres => "select tablename as t, indexname as i from pg_indexes",
        Engine::DuckDb => "select table_name as t, index_name as i from duckdb_indexes()",
        Engine::Sqlite => "select tbl_name as t, name as i from sqlite_master where type = 'index'",
        Engine::MySql => {
            "select distinct table_name as t, index_name as i
             from information_schema.statistics where table_schema = database()"
        }
        Engine::Trino => unreachable!("Trino has no indexes"),
    };
    database.rows(&format!(
        "select t from ({indexes}) as found where i like 'delsert%'"
    ))
}

/// `orders` and `totals` each configure one index. All engines but DuckDB index the two keys too.
fn expected_indexes(engine: Engine) -> &'static [&'static str] {
    if engine == Engine::DuckDb {
        &["orders", "totals"]
    } else {
        &["codes", "orders", "orders", "totals"]
    }
}
