"""The scripts on DuckDB, SQLite and MariaDB, beside a plain DELETE and INSERT."""

import statistics
import time
from pathlib import Path

import servers
from scripts import compiled, incremental
from servers import ask
from timing import duration, heading, ratio, require_same, row

DIGITS = " union all ".join(f"select {n} as d" for n in range(10))


def table_of(rows: int) -> str:
    """Ids from 0, in SQL that every engine reads. `rows` is a power of ten."""
    places = range(len(str(rows)) - 1)
    number = " + ".join(f"t{n}.d * {10**n}" for n in places)
    digits = " cross join ".join(f"({DIGITS}) as t{n}" for n in reversed(places))
    values = "id, id % 1000 as customer, id % 9973 as amount, 0 as version"
    return f"select {values} from (select {number} as id from {digits}) as ids order by id"


def seconds(client: list[str], sql: str) -> float:
    def sample() -> float:
        start = time.perf_counter()
        ask(client, sql)
        return time.perf_counter() - start

    return statistics.median(sample() for _ in range(5))


def compare(work: Path, dialect: str, client: list[str], schema: str, rows: int, batch: int) -> None:
    """Whole client processes, each side on a table of its own."""
    ask(
        client,
        f"drop table if exists {schema}.stored; drop table if exists plain; drop table if exists batch;"
        f"create table plain as {table_of(rows)}; create table {schema}.stored as select * from plain;"
        f"create table batch as select id, customer, amount, 1 as version from plain where id >= {rows - batch};",
    )
    project = incremental(work, "id", "select * from batch")
    ours = compiled(project, "--dialect", dialect, "--schema", schema, "--database", "bench")
    # MariaDB would run the subquery once for each row.
    delete = "delete from plain where id in (select id from stage)"
    if dialect == "mysql":
        delete = "delete plain from plain join (select distinct id from stage) as stage using (id)"
    stage = "create temporary table stage as select * from batch"
    theirs = f"begin; {stage}; {delete}; insert into plain select * from stage; commit;"
    ask(client, ours)  # may build the index
    delsert, plain = seconds(client, ours), seconds(client, theirs)
    checksum = "select count(*), sum(id * version + amount) from {};"
    require_same(dialect, ask(client, checksum.format("plain")), ask(client, checksum.format(f"{schema}.stored")))
    row(f"{dialect}: {batch:,} rows into {rows:,}", duration(delsert), duration(plain), ratio(plain, delsert))


def against_plain_sql(work: Path) -> None:
    heading("Batch", "delsert", "DELETE and INSERT", "ratio")
    for batch in (100_000, 3_000_000):
        compare(work, "duckdb", ["duckdb", "-bail", "-csv", str(work / "bench.duckdb")], "main", 10_000_000, batch)
    for rows in (100_000, 1_000_000):
        compare(work, "sqlite", ["sqlite3", "-bail", str(work / "bench.db")], "main", rows, 1000)
    with servers.mariadb(work) as client:
        ask(client, "create database bench;")
        for rows in (100_000, 1_000_000):
            compare(work, "mysql", [*client, "bench"], "bench", rows, 1000)
