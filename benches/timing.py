"""Times whole processes, and prints Markdown tables."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

DELSERT = os.environ["DELSERT"]
DBT_1 = os.environ["DBT_1"]
# It tries to download drivers, so it gets no network.
DBT_2 = ["unshare", "--net", "--map-current-user", os.environ["DBT_2"]]


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.mebibytes:,.0f} MiB"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def ratio(theirs: float, ours: float) -> str:
    times = theirs / ours
    return f"{times:.2g}x" if times < 10 else f"{times:,.0f}x"


def once(command: list[str], folder: Path, may_fail: bool = False, weighed: bool = True) -> Cost:
    """If `weighed`, GNU time reports the memory: a child of this process would be charged with Python's own."""
    with tempfile.NamedTemporaryFile("r") as memory, tempfile.TemporaryFile("w+") as printed:
        start = time.perf_counter()
        timed = ["time", "-q", "-f", "%M", "-o", memory.name, *command] if weighed else command
        done = subprocess.run(timed, cwd=folder, stdout=subprocess.DEVNULL, stderr=printed, check=False)
        seconds = time.perf_counter() - start
        if done.returncode != 0 and not may_fail:
            printed.seek(0)
            sys.exit(f"{' '.join(command)} failed in {folder}:\n{printed.read()[-2000:]}")
        return Cost(seconds, int(memory.read() or 0) / 1024)


def median(sample: Callable[[bool], Cost], budget: float = 5) -> Cost:
    """Of up to nine samples, as many as fit in `budget` seconds. Only the first is weighed."""
    os.sync()  # or the files of the step before are written out during this one
    costs = [sample(True)]
    while len(costs) < 9 and sum(cost.seconds for cost in costs) < budget:
        costs.append(sample(False))
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs))


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row("---", *["--:"] * (len(cells) - 1))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def require_same(what: str, theirs: object, ours: object) -> None:
    if theirs != ours:
        sys.exit(f"{what}: the results differ:\n{theirs}\n{ours}")
