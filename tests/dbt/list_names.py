"""Prints the names of all that dbt reads, one to a line after the name of its list.

Run it with the Python of an environment that has dbt-core 1.11, dbt-postgres, dbt-duckdb and dbt-trino.
dbt-sqlite and dbt-mysql need an older dbt, so they are read from a folder of their own:

    pip install --no-deps --target FOLDER dbt-sqlite dbt-mysql
    python tests/dbt/list_names.py FOLDER > tests/dbt/names.txt
    sed -n 's/^event //p' tests/dbt/names.txt > src/settings/events.txt
"""

import ast
import dataclasses
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

ENGINES = ["postgres", "duckdb", "sqlite", "mysql", "trino"]
KINDS = ["Model", "Seed", "Snapshot", "Test", "Unit", "Source", "Exposure", "Function", "Metric", "SavedQuery"]

# dbt reads these in its Python code, under no field of a class.
UNDECLARED = {
    "config": ["pre-hook", "post-hook", "hard_deletes", "invalidate_hard_deletes"],
    "config.duckdb": ["external_location", "formatter"],
    "profile.trino": ["method"],
}

CONFIG_READ = re.compile(r"""\bconfig\.(?:get|require)\(\s*["']([a-z]\w+)["']""")
BEHAVIOUR_FLAG = re.compile(r"""["']name["']: ["'](\w+)["'],\s*["']default["']""")
VARIABLE_READ = re.compile(r"""(?:getenv|environ\.get|env_set_truthy|get_env\(\)\.get)\(\s*["']DBT_(\w+)["']""")


def member(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


def field_names(dataclass: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(dataclass) if not field.name.startswith("_")]


def sources(*folders: Path) -> Iterator[str]:
    for folder in folders:
        for path in folder.rglob("*"):
            if path.suffix in (".py", ".sql"):
                yield path.read_text()


def matches(pattern: re.Pattern[str], *folders: Path) -> list[str]:
    return [name for text in sources(*folders) for name in pattern.findall(text)]


def class_fields(folder: Path, base: str) -> Iterator[str]:
    """The fields and aliases of the classes that derive from `base`. Their code is read, not run."""
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if not isinstance(node, ast.ClassDef):
                continue
            if not any(ast.unparse(parent).endswith(base) for parent in node.bases):
                continue
            for statement in node.body:
                if isinstance(statement, ast.AnnAssign):
                    yield ast.unparse(statement.target)
                elif isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "_ALIASES":
                    yield from ast.literal_eval(statement.value)


def commands(group: Any) -> Iterator[Any]:
    yield group
    for command in getattr(group, "commands", {}).values():
        yield from commands(command)


def command_line() -> Iterator[tuple[str, str]]:
    cli = member("dbt.cli.main", "cli")
    for name in cli.commands:
        yield "command", name
    for command in commands(cli):
        for parameter in command.params:
            for spelling in parameter.opts + parameter.secondary_opts:
                if spelling.startswith("-"):
                    yield "option", spelling


def names(site: Path, older: Path) -> Iterator[tuple[str, str]]:
    yield from command_line()
    for list_name, undeclared in UNDECLARED.items():
        for name in undeclared:
            yield list_name, name

    project = member("dbt.contracts.project", "Project")
    for name in field_names(project):
        yield "project", project.Config.aliases.get(name, name)

    for name in field_names(member("dbt.contracts.project", "ProjectFlags")):
        yield "flag", name
    for name in matches(BEHAVIOUR_FLAG, site / "dbt/adapters/base"):
        yield "flag", name

    for variable in member("dbt.env_vars", "_ALLOWED_ENV_VARS"):
        yield "variable", variable.removeprefix("DBT_").removeprefix("ENGINE_")
    for name in matches(VARIABLE_READ, site / "dbt", site / "dbt_common", older):
        yield "variable", name.removeprefix("ENGINE_")

    configs = member("dbt.contracts.graph.model_config", "RESOURCE_TYPES")
    for kind in KINDS:
        for name in field_names(configs[getattr(member("dbt.node_types", "NodeType"), kind)]):
            yield "config", name
    for name in matches(CONFIG_READ, site / "dbt/include/global_project"):
        yield "config", name

    for engine in ENGINES:
        root = older if (older / "dbt/adapters" / engine).is_dir() else site
        adapter = root / "dbt/adapters" / engine
        for name in ["type", "threads", "database", "schema", *class_fields(adapter, "Credentials")]:
            if not name.startswith("_"):
                yield f"profile.{engine}", name
        for name in [*class_fields(adapter, "AdapterConfig"), *matches(CONFIG_READ, root / "dbt/include" / engine)]:
            yield f"config.{engine}", name
        for name in matches(BEHAVIOUR_FLAG, adapter):
            yield f"flag.{engine}", name

    for name in member("dbt.events", "ALL_EVENT_NAMES"):
        yield "event", name


def main() -> None:
    site = Path(member("dbt_common", "__path__")[0]).parent
    found = set(names(site, Path(sys.argv[1])))
    for list_name, name in sorted(found):
        # An adapter's macros read dbt's own config too.
        if not (list_name.startswith("config.") and ("config", name) in found):
            print(list_name, name)


if __name__ == "__main__":
    main()
