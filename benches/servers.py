"""Throwaway database servers with default settings."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Neither server runs as root.
USER = "nobody" if os.getuid() == 0 else None
PSQL = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1"]


def ask(client: list[str], sql: str) -> str:
    done = subprocess.run(client, input=sql, text=True, capture_output=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr[-2000:])
    return done.stdout.strip()


@contextmanager
def serving(home: Path, prepare: list[str], serve: list[str], client: list[str]) -> Iterator[list[str]]:
    home.mkdir()
    if USER:
        shutil.chown(home, USER)
    subprocess.run(prepare, user=USER, cwd=home, check=True, capture_output=True)
    with subprocess.Popen(serve, user=USER, cwd=home, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while subprocess.run(client, input=b"select 1;", capture_output=True, check=False).returncode != 0:
                if server.poll() is not None:
                    raise RuntimeError(f"{serve[0]} did not start")
                time.sleep(0.1)
            yield client
        finally:
            server.terminate()
    shutil.rmtree(home)


@contextmanager
def postgres(work: Path) -> Iterator[list[str]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    os.environ.update(PGHOST="127.0.0.1", PGPORT=port, PGUSER="postgres", PGDATABASE="postgres")
    prepare = ["initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
    serve = ["postgres", "-D", "data", "-p", port, "-k", "", "-c", "autovacuum=off"]
    with serving(work / "postgres", prepare, serve, PSQL) as client:
        yield client


@contextmanager
def mariadb(work: Path) -> Iterator[list[str]]:
    home = work / "mariadb"
    own = ["--no-defaults", f"--datadir={home}/data", f"--tmpdir={home}"]
    own += [f"--basedir={os.environ['MARIADB_BASE']}"] if "MARIADB_BASE" in os.environ else []
    prepare = ["mariadb-install-db", *own, "--auth-root-authentication-method=normal"]
    serve = ["mariadbd", *own, "--skip-networking", f"--socket={home}/socket"]
    with serving(home, prepare, serve, ["mariadb", "--no-defaults", "-uroot", "-N", f"-S{home}/socket"]) as client:
        yield client
