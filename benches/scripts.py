"""The scripts on PostgreSQL, beside dbt's SQL."""

import os
import random
import statistics
import subprocess
from collections.abc import Iterable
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
# A script deletes ids that have no gaps by their range, which is quicker.
SMALL_BATCHES = {
    "1,000 ids in a row": f"id > {ROWS - 1000}",
    "1,000 ids with gaps": f"id > {ROWS - 3000} and id % 3 = 0",
}
COLUMNS = "id, day, customer, line, digest, amount, state, version"
CHECKSUM = "select count(*) || ' ' || sum(hashtext(loaded::text)) from {} as loaded;"
# Every row of every batch differs from the stored one.
CHANGE_BATCH = "alter table batch alter version type int using version + 1; vacuum analyze batch;\n"
ROUNDS = 5
WARM_UP = 10
WARM_ROUNDS = 41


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


def scripts_by_table(psql: list[str], work: Path, key: str) -> dict[str, str]:
    """delsert's script, which loads `stored`, and dbt's three statements, which load `theirs`."""
    target = installed(psql, incremental(work, key, "select * from batch"))
    return {
        "stored": (target / "models/stored.sql").read_text(),
        "theirs": "create temp table stage as select * from batch;\n"
        f"delete from theirs where ({key}) in (select distinct {key} from stage);\n"
        f"insert into theirs ({COLUMNS}) select {COLUMNS} from stage;\n",
    }


def make_tables(psql: list[str], brought: str) -> None:
    ask(
        psql,
        "drop table if exists stored, theirs, batch; create table stored as table events;"
        f"create table theirs as table events; create table batch as select * from events where {brought};"
        "vacuum analyze stored, theirs, batch;",
    )


def compare_tables(psql: list[str], name: str) -> None:
    require_same(name, ask(psql, CHECKSUM.format("theirs")), ask(psql, CHECKSUM.format("stored")))


def shuffled(tables: Iterable[str]) -> list[str]:
    return sorted(tables, key=lambda _: random.random())


def whole_processes(psql: list[str], work: Path, scripts: dict[str, str]) -> dict[str, list[float]]:
    """The seconds of each side's psql, from its start to its exit after the commit."""
    seconds: dict[str, list[float]] = {table: [] for table in scripts}
    for _ in range(1 + ROUNDS):
        ask(psql, CHANGE_BATCH)
        for table in shuffled(scripts):
            (work / "load.sql").write_text(scripts[table])
            ask(psql, f"vacuum {table}; checkpoint;")
            seconds[table].append(once([*psql, "-1", "-f", "load.sql"], work, weighed=False).seconds)
    return seconds


def warm_session(psql: list[str], scripts: dict[str, str], times_commit: bool) -> dict[str, list[float]]:
    """The seconds of each side in one session. delsert's script drops its batch, and dbt's goes with the commit."""
    session = ""
    for _ in range(WARM_UP + WARM_ROUNDS):
        session += CHANGE_BATCH
        for table in shuffled(scripts):
            clock = f"select '{table}', extract(epoch from clock_timestamp() - :'start');\n"
            commit = "drop table stage\\; commit;\n" if table == "theirs" else "commit;\n"
            session += f"vacuum {table}; begin; select clock_timestamp() as start \\gset\n{scripts[table]}\n"
            session += commit + clock if times_commit else clock + commit

    seconds: dict[str, list[float]] = {table: [] for table in scripts}
    for line in ask(psql, session).splitlines():
        table, taken = line.split("|")
        seconds[table].append(float(taken))
    return seconds


def against_dbt(work: Path) -> None:
    with servers.postgres(work) as psql:
        ask(psql, EVENTS)

        heading("Batch, as a whole client process", "delsert", "dbt", "ratio", "delsert's first such run")
        ratios = []
        for name, (key, brought) in WORKLOADS.items():
            make_tables(psql, brought)
            seconds = whole_processes(psql, work, scripts_by_table(psql, work, key))
            compare_tables(psql, name)
            delsert = statistics.median(seconds["stored"][1:])
            dbt = statistics.median(seconds["theirs"][1:])
            ratios.append(dbt / delsert)
            row(name, duration(delsert), duration(dbt), ratio(dbt, delsert), duration(seconds["stored"][0]))
        row("geometric mean", "", "", ratio(statistics.geometric_mean(ratios), 1), "")

        heading("Both tables have the index, in a warm session", "delsert", "dbt", "ratio")
        for name, brought in SMALL_BATCHES.items():
            compare_warm(psql, work, name, brought)


def compare_warm(psql: list[str], work: Path, name: str, brought: str) -> None:
    make_tables(psql, brought)
    ask(psql, "create index on stored (id); create index on theirs (id);")
    scripts = scripts_by_table(psql, work, "id")
    for label, times_commit in (("with the commit", True), ("up to the commit", False)):
        seconds = warm_session(psql, scripts, times_commit)
        compare_tables(psql, name)
        delsert = statistics.median(seconds["stored"][WARM_UP:])
        dbt = statistics.median(seconds["theirs"][WARM_UP:])
        row(f"{name}, {label}", duration(delsert), duration(dbt), ratio(dbt, delsert))


def stream(work: Path) -> None:
    heading("1,000 small models in one stream", "First 100", "Last 100")
    kinds = ["view", "table", "incremental"]
    config = "{{{{ config(materialized='{}', unique_key='id') }}}} select {} as id"
    project = projects.write(
        work / "project", {f"models/m{n:04}.sql": config.format(kinds[n % 3], n) for n in range(1000)}
    )
    script = compiled(project)
    took = """select extract(epoch from max(finished_at) - min(started_at)) from public_delsert.runs
              where name between 'm{:04}' and 'm{:04}'"""
    with servers.postgres(work) as psql:
        for name in ("first run", "second run"):
            ask(psql, script)
            require_same("the last model", "999", ask(psql, "table m0999"))
            row(name, *[duration(float(ask(psql, took.format(first, first + 99)))) for first in (0, 900)])
            ask(psql, "delete from public_delsert.runs")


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
