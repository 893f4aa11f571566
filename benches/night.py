"""A whole night of a tested project, beside `dbt build`."""

import json
import statistics
from pathlib import Path

import projects
import servers
import shop
from servers import ask
from timing import DBT_1, DELSERT, duration, heading, once, ratio, require_same, row

LATER_NIGHTS = 5
COMMANDS = {
    "delsert": ["sh", "-c", '"$0" compile -q && make -j2 -C target/postgres', DELSERT],
    "dbt": [DBT_1, "build", "-q", "--threads", "2"],
}


def contents(psql: list[str], schema: str) -> dict[str, str]:
    checksum = "select count(*), sum(hashtext(stored::text)) from {}.{} as stored"
    return {name: ask(psql, checksum.format(schema, name)) for name in ["countries", *shop.FACTS, *shop.MARTS]}


def require_same_night(psql: list[str], work: Path) -> None:
    """Both sides leave the same rows, and give each node the same status."""
    require_same("the tables", contents(psql, "dbt"), contents(psql, "delsert"))

    results = json.loads((work / "dbt/target/run_results.json").read_text())["results"]
    theirs = sorted(f"{result['unique_id']}|{result['status']}" for result in results)
    last_run = "select invocation_id from delsert_delsert.runs order by started_at desc limit 1"
    ours = ask(psql, f"select unique_id, status from delsert_delsert.runs where invocation_id = ({last_run})")
    require_same("the nodes", theirs, sorted(ours.splitlines()))


def against_dbt(work: Path) -> None:
    for side in COMMANDS:
        projects.write(work / side, shop.files(), schema=side)

    seconds: dict[str, list[float]] = {side: [] for side in COMMANDS}
    with servers.postgres(work) as psql:
        ask(psql, shop.RAW_TABLES + shop.arrivals(0, shop.DAYS))
        for night in range(1 + LATER_NIGHTS):
            # The server has no autovacuum. This is the work that it would do in the day, for both sides.
            ask(psql, shop.one_day(shop.DAYS + night) + "vacuum analyze;")
            for side in sorted(COMMANDS, reverse=night % 2 == 1):
                ask(psql, "checkpoint")
                seconds[side].append(once(COMMANDS[side], work / side, weighed=False).seconds)
            require_same_night(psql, work)

    heading("The shop", "`compile && make -j2`", "`dbt build`", "ratio")
    for label, nights in [("the first night", slice(1)), ("a later night", slice(1, None))]:
        ours = statistics.median(seconds["delsert"][nights])
        theirs = statistics.median(seconds["dbt"][nights])
        row(label, duration(ours), duration(theirs), ratio(theirs, ours))
