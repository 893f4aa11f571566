"""Runs a target directory through a driver: run_scripts.py target/postgres 'dbname=warehouse'"""

import json
import sys
from contextlib import nullcontext
from pathlib import Path

import psycopg

target = Path(sys.argv[1])

# All is read first, so that a compile cannot change the run. The nodes are listed in an order in which they can run.
manifest = (target / "manifest.json").read_bytes()
scripts = [(node, (target / node["script"]).read_bytes()) for node in json.loads(manifest)["nodes"]]
if (target / "manifest.json").read_bytes() != manifest:
    sys.exit("the project was compiled again while its scripts were read")

with psycopg.connect(sys.argv[2], autocommit=True, client_encoding="UTF8") as connection:
    connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
    for node, script in scripts:
        print(node["name"])
        start = 0
        for unit in node.get("units", [{"end": len(script), "transaction": True}]):
            # Without a COMMIT to wait for, the server would commit the unit even after this process was killed.
            with connection.transaction() if unit["transaction"] else nullcontext():
                connection.execute(script[start : unit["end"]])
            start = unit["end"]
