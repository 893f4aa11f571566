"""Runs the benchmarks that the command line names. Start it through benches/run."""

import os
import sys
import tempfile
from pathlib import Path

import compiler
import engines
import night
import scripts

BENCHMARKS = {
    "night": night.against_dbt,
    "compiler": compiler.against_dbt,
    "scale": compiler.scale,
    "commands": compiler.commands,
    "diff": compiler.diff,
    "seed": scripts.seed,
    "scripts": scripts.against_dbt,
    "engines": engines.against_plain_sql,
    "stream": scripts.stream,
}


def main(arguments: list[str]) -> None:
    os.environ.update(DO_NOT_TRACK="1", DBT_SEND_ANONYMOUS_USAGE_STATS="false", DBT_ALLOW_EXPERIMENTAL_ADAPTERS="true")
    with tempfile.TemporaryDirectory(prefix="delsert-bench-") as folder:
        work = Path(folder)
        work.chmod(0o755)
        if arguments[:1] == ["projects"]:
            projects = [Path(name).resolve() for name in arguments[1:] if name != "--build"]
            compiler.real_projects(work, projects, build="--build" in arguments)
            return
        if unknown := set(arguments) - set(BENCHMARKS):
            sys.exit(f"no such benchmark: {', '.join(unknown)}")
        for name in arguments or BENCHMARKS:
            (work / name).mkdir()
            BENCHMARKS[name](work / name)


if __name__ == "__main__":
    main(sys.argv[1:])
