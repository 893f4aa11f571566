"""The scripts on DuckDB, SQLite and MariaDB, beside plain SQL that has no checks."""

import statistics
import time
from pathlib import Path
from typing import NamedTuple

import servers
from scripts import compiled, incremental
from servers import ask
from timing import duration, heading, ratio, require_same, row

DIGITS = " union all ".join(f"select {n} as d" for n in range(10))
# The rows of a table and of a batch so small that a script's fixed cost is all there is to see.
SMALL = (1000, 100)


class Engine(NamedTuple):
    dialect: str
    client: list[str]
    schema: str


def stream(engine: Engine, project: Path) -> str:
    return compiled(project, "--dialect", engine.dialect, "--schema", engine.schema, "--database", "bench")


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


def compare(work: Path, engine: Engine, rows: int, batch: int, key: str = "id") -> None:
    """Whole client processes, each side on a table of its own."""
    dialect, client, schema = engine
    ask(
        client,
        f"drop table if exists {schema}.stored; drop table if exists plain; drop table if exists batch;"
        f"create table plain as {table_of(rows)}; create table {schema}.stored as select * from plain;"
        f"create table batch as select id, customer, amount, 1 as version from plain where id >= {rows - batch};",
    )
    ours = stream(engine, incremental(work, key, "select * from batch"))

    delete = f"delete from plain where {key} in (select {key} from stage)"
    if dialect == "mysql":  # which would run the subquery once for each row
        delete = f"delete plain from plain join (select distinct {key} from stage) as stage using ({key})"
    elif "," in key:
        same = " and ".join(f"plain.{column} = stage.{column}" for column in key.split(", "))
        delete = f"delete from plain using stage where {same}"
    stage = "create temporary table stage as select * from batch"
    theirs = f"begin; {stage}; {delete}; insert into plain select * from stage; commit;"

    ask(client, ours)  # may build the index
    by_key = ", by two columns" if "," in key else ""
    report(engine, f"{batch:,} rows into {rows:,}{by_key}", ours, theirs)


def compare_first_build(work: Path, engine: Engine, rows: int) -> None:
    """The other side makes no index, and the script may."""
    ask(engine.client, f"drop table if exists batch; create table batch as {table_of(rows)};")
    script = stream(engine, incremental(work, "id", "select * from batch"))
    ours = f"drop table if exists {engine.schema}.stored;\n{script}"
    theirs = "drop table if exists plain; create table plain as select * from batch;"
    report(engine, f"a first build of {rows:,} rows", ours, theirs)


def report(engine: Engine, case: str, ours: str, theirs: str) -> None:
    dialect, client, schema = engine
    delsert, plain = seconds(client, ours), seconds(client, theirs)
    checksum = "select count(*), sum(id * version + amount) from {};"
    require_same(dialect, ask(client, checksum.format("plain")), ask(client, checksum.format(f"{schema}.stored")))
    row(f"{dialect}: {case}", duration(delsert), duration(plain), ratio(plain, delsert))


def against_plain_sql(work: Path) -> None:
    heading("Batch", "delsert", "plain SQL", "ratio")
    duckdb = Engine("duckdb", ["duckdb", "-bail", "-csv", str(work / "bench.duckdb")], "main")
    for rows, batch in (SMALL, (10_000_000, 100_000), (10_000_000, 3_000_000)):
        compare(work, duckdb, rows, batch)
    compare(work, duckdb, 10_000_000, 3_000_000, "id, customer")

    indexed = (SMALL, (100_000, 1000), (1_000_000, 1000))
    sqlite = Engine("sqlite", ["sqlite3", "-bail", str(work / "bench.db")], "main")
    for rows, batch in indexed:
        compare(work, sqlite, rows, batch)
    compare_first_build(work, sqlite, 1_000_000)

    with servers.mariadb(work) as client:
        ask(client, "create database bench;")
        for rows, batch in indexed:
            compare(work, Engine("mysql", [*client, "bench"], "bench"), rows, batch)
