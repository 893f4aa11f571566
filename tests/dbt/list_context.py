"""Prints the names that dbt gives a template: on each line an engine, an object and its members.

Run it with the Python of an environment that has dbt-core 1.11, dbt-postgres, dbt-duckdb and dbt-trino:

    python tests/dbt/list_context.py > tests/dbt/context.txt
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

# Each engine with the name of its adapter's class, and the module and the name of its credentials' class.
ENGINES = {
    "postgres": ("PostgresAdapter", "connections", "PostgresCredentials"),
    "duckdb": ("DuckDBAdapter", "credentials", "DuckDBCredentials"),
    "trino": ("TrinoAdapter", "connections", "TrinoNoneCredentials"),
}
IN_EVERY_TARGET = ["type", "threads", "name", "target_name", "profile_name"]
# The wrapper that templates see has these besides the adapter's own.
IN_EVERY_ADAPTER = ["commit", "config", "dispatch", "type", "Relation"]

MODEL = """{% if execute %}{{ print(tojson({
    'context': context.keys() | reject('in', dbt.keys() | list + ['shop']) | list,
    'builtins': builtins.keys() | reject('eq', 'return') | list,
    'flags': modules.re.findall('[( ]([A-Z_]+)=', flags | string),
    'invocation_args_dict': invocation_args_dict.keys() | list,
    'exceptions': exceptions.keys() | list,
    'api': api.keys() | list,
    'modules.datetime': modules.datetime.keys() | list,
    'modules.itertools': modules.itertools.keys() | list,
    'modules.pytz': modules.pytz.keys() | list,
    'modules.re': modules.re.keys() | list,
})) }}{% endif %} select 1"""


def member(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


def show(engine: str, owner: str, names: Iterable[str]) -> None:
    print(engine, owner, *sorted(set(names)))


def public(value: Any) -> list[str]:
    return [name for name in dir(value) if not name.startswith("_")]


def macros(package: str) -> Iterable[str]:
    for path in Path(member(f"dbt.include.{package}", "PACKAGE_PATH")).rglob("*.sql"):
        yield from re.findall(r"{%-?\s*macro\s+(\w+)", path.read_text())


def names_in_a_model() -> Any:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        (project / "models").mkdir()
        (project / "models/m.sql").write_text(MODEL)
        (project / "dbt_project.yml").write_text("{name: shop, profile: shop}")
        (project / "profiles.yml").write_text("shop: {target: dev, outputs: {dev: {type: duckdb}}}")
        command = [str(Path(sys.executable).with_name("dbt")), "build", "--quiet", "--no-send-anonymous-usage-stats"]
        return json.loads(subprocess.check_output(command, cwd=project))


def main() -> None:
    for owner, names in names_in_a_model().items():
        show("all", owner, names)
    show("all", "dbt", macros("global_project"))

    table = member("agate", "Table")([[1]], ["a"])
    parts = {"table": table, "columns": table.columns, "one_column": table.columns[0], "row": table.rows[0]}
    for owner, part in parts.items():
        show("all", owner, public(part))

    for engine, (adapter_name, module, credentials_name) in ENGINES.items():
        adapter = member(f"dbt.adapters.{engine}", adapter_name)
        credentials = member(f"dbt.adapters.{engine}.{module}", credentials_name)
        keys = credentials._connection_keys(None)
        aliases = [alias for alias, key in credentials._ALIASES.items() if key in keys]

        show(engine, "target", [*keys, *aliases, *IN_EVERY_TARGET])
        show(engine, "adapter", [*adapter._available_, *IN_EVERY_ADAPTER])
        show(engine, "this", public(adapter.Relation.create("a", "b", "c")))
        show(engine, "text_column", public(adapter.Column("a", "text")))
        show(engine, "dbt", macros(engine))


main()
