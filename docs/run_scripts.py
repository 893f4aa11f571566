"""Runs a target directory through a driver: run_scripts.py target/postgres 'dbname=warehouse'"""

import json
import sys
from pathlib import Path

import psycopg

target = Path(sys.argv[1])
manifest = json.loads((target / "manifest.json").read_text(encoding="utf-8"))

# Each script is its own transaction, and the nodes are listed in an order in which they can run.
with psycopg.connect(sys.argv[2], autocommit=True) as connection:
    for node in manifest["nodes"]:
        print(node["name"])
        connection.execute((target / node["script"]).read_bytes())
