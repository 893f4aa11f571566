"""The compiler, beside dbt and at scale."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import projects
import servers
import yaml
from timing import DBT_1, DBT_2, DELSERT, Cost, duration, heading, median, once, ratio, require_same, row

# dbt 2 refuses is_incremental() without a database.
IS_INCREMENTAL = {"macros/offline.sql": "{% macro is_incremental() %}{{ return(true) }}{% endmacro %}"}


def first_compile(command: list[str], project: Path) -> Cost:
    def sample(weighed: bool) -> Cost:
        # Moved, not deleted: ext4 makes files slowly just after it has freed many.
        if (project / "target").exists():
            (project / "target").rename(project.parent / f"old-{len(list(project.parent.iterdir()))}")
        return once(command, project, weighed=weighed)

    return median(sample)


def require_same_queries(theirs: Path, ours: Path, models: int) -> None:
    """Each query that dbt rendered stands in delsert's script for that model, but for white space."""
    scripts = {path.name: path for path in (ours / "target/postgres").rglob("*.sql")}
    rendered = [path for path in (theirs / "target/compiled").rglob("*.sql") if path.parent.name.startswith("group_")]
    found = sum(
        "".join(path.read_text().split()) in "".join(scripts[path.name].read_text().split()) for path in rendered
    )
    require_same("rendered queries", models, found)


def against_dbt(work: Path) -> None:
    heading("First compile", "delsert", "dbt 2", "ratio", "of its memory", "dbt 1.11", "ratio")
    with servers.postgres(work):
        for models, tests in [(12, True), (1300, True), (9000, False)]:
            files, folder = projects.layered(models, tests), work / f"{models}-{tests}"
            own = projects.write(folder / "delsert", files)
            ours = first_compile([DELSERT, "compile", "-q"], own)
            cells = []
            for name, command, more in [
                ("dbt2", [*DBT_2, "compile", "-q", "--no-version-check", "--no-introspect"], IS_INCREMENTAL),
                ("dbt1", [DBT_1, "compile", "-q"], {}),
            ]:
                if name == "dbt1" and models > 2000:
                    cells += ["not run", ""]
                    continue
                theirs = first_compile(command, projects.write(folder / name, {**files, **more}))
                require_same_queries(folder / name, own, models)
                cells += [str(theirs), ratio(theirs.seconds, ours.seconds)]
                if name == "dbt2":
                    cells.append(f"{ours.mebibytes / theirs.mebibytes:.0%}")
            row(f"{models:,} models" + (f", {2 * models:,} tests" if tests else ""), ours, *cells)


def scale(work: Path) -> None:
    heading("First compile", "A tenth of it", "All of it")
    shapes: list[tuple[str, Callable[[int], dict[str, object]], int]] = [
        ("{:,} models", projects.layered, 100_000),
        ("a chain {:,} deep", projects.chain, 5000),
        ("a chain {:,} deep, each link tested against the first", projects.related_chain, 5000),
        ("{:,} children and as many tests of one model", projects.tested_parent, 6000),
        ("CASEs nested {:,} deep", projects.nested_cases, 3000),
        ("a model of {:,} columns", projects.wide, 2000),
        ("{:,} macros", projects.many_macros, 10_000),
    ]
    for label, make, size in shapes:
        sized = [projects.write(work / f"{make.__name__}-{n}" / "project", make(n)) for n in (size // 10, size)]
        row(label.format(size), *[first_compile([DELSERT, "compile", "-q"], project) for project in sized])


def commands(work: Path) -> None:
    """Each command on each dialect, once the target directory and the snapshots exist."""
    dialects = ["postgres", "duckdb", "sqlite", "mysql", "trino"]
    for models in (12, 2000):
        heading(f"{models:,} models, {2 * models:,} tests", *dialects)
        files = projects.layered(models, tests=True)
        # Trino has no cast to a number of any size.
        files["macros/shared.sql"] = projects.MACROS.replace("::numeric", "::decimal(18, 6)")
        project = projects.write(work / str(models), files)
        last = f"marts_{models - 1}"
        lines = ["compile", "compile --stdout", f"compile --stdout -s {last}", "snapshot", "diff", "migrate"]
        lines += ["ls", f"show -s {last}", f"lineage {last}.day", "probe"]
        for line in lines:
            cells = []
            for dialect in dialects:
                command = [DELSERT, *line.split(), "-q", "--dialect", dialect]
                once(command, project, weighed=False)
                cells.append(duration(median(partial(once, command, project, False), budget=1).seconds))
            row(f"`{line.replace(last, 'MODEL')}`", *cells)


def diff(work: Path) -> None:
    """The goal is at most twice a first compile, against either baseline."""
    heading("10,000 models, one macro changed", "delsert", "of a compile")
    project = projects.write(work / "project", projects.layered(10_000))
    once([DELSERT, "snapshot", "-q"], project)
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for line in ["init -q", "add .", "commit -qm base"]:
        once([*git, *line.split()], project)
    (project / "macros/shared.sql").write_text(projects.MACROS.replace("100.0", "1000.0"))

    compiled = first_compile([DELSERT, "compile", "-q"], project)
    row("first `compile`", compiled, "")
    for line in ["diff", "diff --base HEAD", "diff --format json"]:
        cost = median(partial(once, [DELSERT, *line.split(), "-q", "--fail-on", "never"], project, False))
        row(f"`{line}`", cost, ratio(cost.seconds, compiled.seconds))


def real_projects(work: Path, folders: list[Path], build: bool) -> None:
    """Without `build`, each side may fail on nodes that need a database, and only the times are compared."""
    heading("Project", *(["delsert and psql", "`dbt build`"] if build else ["`compile`", "dbt 2 `parse`"]), "ratio")
    flags = ["-q", "--profiles-dir", str(projects.write(work / "profiles", {})), "--profile", "bench"]
    os.environ["DBT_LOG_PATH"] = str(work / "logs")

    def cold(command: list[str], project: Path, weighed: bool) -> Cost:
        os.environ["DBT_TARGET_PATH"] = tempfile.mkdtemp(dir=work)
        return once(command, project, not build, weighed)

    if build:
        pipe = f"set -o pipefail; {shlex.join([DELSERT, 'compile', '--stdout', *flags])} | psql -X"
        sides = [["bash", "-c", pipe], [DBT_1, "build", *flags]]
    else:
        sides = [[DELSERT, "compile", *flags], [*DBT_2, "parse", "--no-version-check", *flags]]
    with servers.postgres(work) as psql:
        for project in folders:
            seconds, rows = [], []
            for command in sides:
                servers.ask(psql, "drop schema public cascade; create schema public")
                seconds.append(median(partial(cold, command, project)).seconds)
                dump = subprocess.check_output(["pg_dump", "--data-only", "--inserts"], text=True)
                rows.append(sorted(line for line in dump.splitlines() if line.startswith("INSERT")))
            name = yaml.safe_load((project / "dbt_project.yml").read_text())["name"]
            require_same(name, rows[1], rows[0])
            row(name, *map(duration, seconds), ratio(seconds[1], seconds[0]))
