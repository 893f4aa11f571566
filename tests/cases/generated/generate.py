"""Prints templates made from grammar.txt, each with dbt's answer, as JSON lines. It needs dbt-core 1.11."""

import argparse
import importlib
import json
import random
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

HERE = Path(__file__).parent
RULE = re.compile(r"\$\{(\w+)\}|\$([a-z_]+)")
ARGUMENTS = re.compile("«(.*?)»")
SPACES = str.maketrans({"¶": "\n", "␣": " ", "∅": ""})
# These rules give a whole expression, so a value of the wrong type can take their place.
TYPED_RULES = {"str", "word", "int", "small", "float", "bool", "list", "dict"}
WRONG_TYPE_SHARE = 0.02
SETTING_SHARE = 0.06
# Python prints some objects with their address, which is another on each run.
ADDRESS = re.compile(r" at 0x[0-9a-f]{6}", re.IGNORECASE)
LONGEST_ANSWER = 2000


class Grammar:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.rules: dict[str, list[list[str]]] = {}
        lines: list[list[str]] = []
        for line in (HERE / "grammar.txt").read_text(encoding="utf-8").splitlines():
            if line.startswith(" "):
                lines.append(line.strip().split(" ¦ "))
            elif line and not line.startswith("#"):
                lines = self.rules.setdefault(line, [])

    def template(self, rule: str) -> str:
        return self.expand(rule, self.random.choice([2, 2, 2, 3])).translate(SPACES)

    def expand(self, rule: str, depth: int) -> str:
        if rule in TYPED_RULES and self.random.random() < WRONG_TYPE_SHARE:
            return self.expand("any", 0)

        lines = self.rules[rule] if depth > 0 else self.rules[rule][:1]
        choice = self.random.choice([choice for line in lines for choice in line])
        choice = ARGUMENTS.sub(lambda found: self.arguments(found[1]), choice)
        return RULE.sub(lambda found: self.expand(found[1] or found[2], depth - 1), choice)

    def arguments(self, parameters: str) -> str:
        given = []
        is_positional = True
        for parameter in parameters.split("; "):
            is_given = self.random.random() < (0.98 if parameter.startswith("!") else 0.6)
            is_positional = is_positional and is_given and self.random.random() < 0.7
            if is_given:
                given.append(parameter.partition("=")[2] if is_positional else parameter.lstrip("!"))
        return ", ".join(given)


class Dbt:
    """dbt's own environments and base context. They are imported by name, so that mypy does not need dbt."""

    def __init__(self) -> None:
        jinja = importlib.import_module("dbt_common.clients.jinja")
        flags = importlib.import_module("dbt.flags")
        importlib.import_module("dbt_common.context").set_invocation_context({})
        flags.set_from_args(argparse.Namespace(), None)
        # `modules.itertools` would write a warning among the cases.
        vars(importlib.import_module("dbt.deprecations"))["warn"] = lambda *_: None

        self.text = jinja.get_environment()
        self.native = jinja.get_environment(native=True)
        self.context = importlib.import_module("dbt.context.base").generate_base_context({})
        for source in (HERE / "macros.sql").read_text(encoding="utf-8").splitlines():
            name = re.findall(r"macro (\w+)", source)[0]
            macro = SimpleNamespace(name=name, macro_sql=source)
            self.context[name] = jinja.CallableMacroGenerator(macro, self.context)

    def model(self, template: str) -> str:
        return str(self.render(self.text, template))

    def setting(self, template: str) -> str:
        return repr(self.render(self.native, template))

    def render(self, environment: Any, template: str) -> object:
        return environment.from_string(template, globals=self.context).render(self.context)


def answer(render: Callable[[str], str], template: str) -> str | None:
    try:
        return render(template)
    except Exception:  # noqa: BLE001 - dbt reports every exception of a template as a compilation error.
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("count", type=int)
    options = parser.parse_args()

    grammar = Grammar(options.seed)
    dbt = Dbt()
    warnings.simplefilter("ignore")
    seen: set[str] = set()
    while len(seen) < options.count:
        is_setting = grammar.random.random() < SETTING_SHARE
        template = grammar.template("setting" if is_setting else "template")
        if template in seen:
            continue

        output = answer(dbt.setting if is_setting else dbt.model, template)
        if output and (ADDRESS.search(output) or len(output) > LONGEST_ANSWER):
            continue
        seen.add(template)
        print(json.dumps({"setting" if is_setting else "template": template, "output": output}))


if __name__ == "__main__":
    main()
