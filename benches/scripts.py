"""The scripts on PostgreSQL, beside dbt's SQL."""

import os
import statistics
import subprocess
from pathlib import Path

import projects
import servers
from servers import ask
from timing import DBT_1, DELSERT, duration, heading, once, ratio, require_same, row

ROWS = int(os.environ.get("BENCH_ROWS", "2000000"))
EVENTS = f"""
create table events as
select id, date '2024-01-01' + (id::bigint * 365 / {ROWS})::int as day, id % 50000 as customer, id / 50000 as line,
       md5(id::text) as digest, (id % 9973 / 100.0)::numeric(10, 2) as amount, 'state ' || id % 8 as state, 0 as version
from generate_series(1, {ROWS}) as id;
"""
# Each with its key, and the rows that its batch brings.
WORKLOADS = {
    "1,000 ids": ("id", f"id > {ROWS - 1000}"),
    "one day of 365": ("day", "day = '2024-12-30'"),
    "a lookback of three days, by id": ("id", "day >= '2024-12-28'"),
    "a composite key, 20,000 rows": ("customer, line", f"id > {ROWS - 20_000}"),
    "an md5 key, 20,000 rows": ("digest", f"id > {ROWS - 20_000}"),
    "a third of the table": ("id", f"id > {ROWS * 2 // 3}"),
}
COLUMNS = "id, day, customer, line, digest, amount, state, version"
CHECKSUM = "select count(*) || ' ' || sum(hashtext(stored::text)) from stored;"


def compiled(project: Path, *flags: str) -> str:
    return subprocess.check_output([DELSERT, "compile", "--stdout", "-q", *flags], cwd=project, text=True)


def installed(psql: list[str], project: Path) -> Path:
    """The target directory of the project, once its runtime is in the database."""
    subprocess.run([DELSERT, "compile", "-q"], cwd=project, check=True)
    target = project / "target/postgres"
    ask(psql, (target / "runtime.sql").read_text())
    return target


def incremental(work: Path, key: str, query: str) -> Path:
    config = f"materialized='incremental', incremental_strategy='delete+insert', unique_key={key.split(', ')}"
    return projects.write(work / "project", {"models/stored.sql": f"{{{{ config({config}) }}}}\n{query}"})


def timed(psql: list[str], sql: str, end: str = "rollback", then: str = CHECKSUM) -> tuple[float, str]:
    """The seconds that `sql` takes on a new connection, and what `then` gives after it."""
    printed = ask(
        psql,
        f"checkpoint; begin; select clock_timestamp() as start \\gset\n{sql}\n"
        f"select extract(epoch from clock_timestamp() - :'start'); {then} {end}; vacuum stored;",
    ).splitlines()
    return float(printed[0]), "".join(printed[1:])


def typical(psql: list[str], sql: str) -> float:
    return statistics.median(timed(psql, sql, then="")[0] for _ in range(3))


def against_dbt(work: Path) -> None:
    heading("Batch", "delsert", "dbt", "ratio", "dbt with the index", "ratio", "delsert's first such run")
    plain, indexed = [], []
    with servers.postgres(work) as psql:
        ask(psql, EVENTS)
        for name, (key, brought) in WORKLOADS.items():
            ask(
                psql,
                f"drop table if exists stored, batch; create table stored as table events;"
                f"create table batch as select * from events where {brought}; update batch set version = 1;"
                f"vacuum analyze stored, batch;",
            )
            target = installed(psql, incremental(work, key, "select * from batch"))
            ours = (target / "models/stored.sql").read_text()
            theirs = (
                f"create temp table stage as select * from batch;"
                f"delete from stored where ({key}) in (select distinct {key} from stage);"
                f"insert into stored ({COLUMNS}) select {COLUMNS} from stage;"
            )
            expected = timed(psql, theirs)[1]
            dbt = typical(psql, theirs)
            first, result = timed(psql, ours, end="commit")
            require_same(name, expected, result)
            delsert = typical(psql, ours)
            if ask(psql, "select count(*) from pg_index where indrelid = 'stored'::regclass") == "0":
                ask(psql, f"create index on stored ({key})")
            dbt_indexed = typical(psql, theirs)
            plain.append(dbt / delsert)
            indexed.append(dbt_indexed / delsert)
            cells = [duration(dbt), ratio(dbt, delsert), duration(dbt_indexed), ratio(dbt_indexed, delsert)]
            row(name, duration(delsert), *cells, duration(first))
    means = [ratio(statistics.geometric_mean(ratios), 1) for ratios in (plain, indexed)]
    row("geometric mean", "", "", means[0], "", means[1], "")


def stream(work: Path) -> None:
    heading("1,000 small models in one stream", "First 100", "Last 100")
    kinds = ["view", "table", "incremental"]
    config = "{{{{ config(materialized='{}', unique_key='id') }}}} select {} as id"
    project = projects.write(
        work / "project", {f"models/m{n:04}.sql": config.format(kinds[n % 3], n) for n in range(1000)}
    )
    # psql announces each model; the clock is read in its place.
    clock = "select extract(epoch from clock_timestamp());"
    script = "\n".join(clock if line.startswith("\\warn") else line for line in compiled(project).splitlines())
    with servers.postgres(work) as psql:
        for name in ("first run", "second run"):
            times = [float(line) for line in ask(psql, script).splitlines()]
            require_same("the last model", "999", ask(psql, "table m0999"))
            row(name, duration(times[100] - times[0]), duration(times[999] - times[899]))


def seed(work: Path) -> None:
    heading("Seed", "delsert compile", "psql", "`dbt seed`", "ratio")
    with servers.postgres(work) as psql:
        for size in (100_000, 1_000_000):
            lines = "".join(f"{n},name {n % 977},2024-01-{n % 28 + 1:02},{n % 100}.25\n" for n in range(size))
            project = projects.write(work / str(size), {"seeds/people.csv": "id,name,day,amount\n" + lines})
            checksum = (
                "select count(*), sum(id), sum(amount), max(day), sum(hashtext(name)) from people; drop table people"
            )
            compiling = once([DELSERT, "compile", "-q"], project)
            loading = once([*psql, "-f", "target/postgres/run.sql"], project)
            ours = ask(psql, checksum)
            if size > 100_000:
                require_same("the seed's rows", str(size), ours.split("|")[0])
                row(f"{size:,} rows", compiling, loading, "not run", "")
                continue
            theirs = once([DBT_1, "seed", "-q"], project)
            require_same("the seed", ask(psql, checksum), ours)
            row(
                f"{size:,} rows", compiling, loading, theirs, ratio(theirs.seconds, compiling.seconds + loading.seconds)
            )
