"""Synthetic dbt projects."""

import random
from collections.abc import Mapping
from pathlib import Path

import yaml

MACROS = """\
{% macro money(column, scale=2) %}round(({{ column }} / 100.0)::numeric, {{ scale }}){% endmacro %}

{% macro row_key(columns) %}
  {%- set parts = [] -%}
  {%- for column in columns -%}
    {%- do parts.append("coalesce(cast(" ~ column ~ " as " ~ dbt.type_string() ~ "), '')") -%}
  {%- endfor -%}
  {{ return("md5(" ~ parts | join(" || '-' || ") ~ ")") }}
{% endmacro %}
"""
STATES = ["placed", "paid", "packed", "shipped", "delivered", "returned", "lost", "refunded"]


def staging(n: int, rng: random.Random) -> str:
    extras = "".join(f",\n        nullif(trim(field_{i}), '') as detail_{n}_{i}" for i in range(rng.randint(3, 12)))
    return f"""with raw as (

    select * from {{{{ source('app', 'table_{n}') }}}}

),

renamed as (

    select
        id,
        customer_id,
        lower(state) as state,
        {{{{ money('amount_cents') }}}} as amount,
        created_at::date as day{extras}
    from raw
    where not coalesce(is_deleted, false)

)

select * from renamed
"""


def joined(parents: list[str], rng: random.Random) -> str:
    ctes = "".join(f"p{i} as (select * from {{{{ ref('{p}') }}}}),\n" for i, p in enumerate(parents))
    joins = "".join(f"    left join p{i} on p{i}.id = p0.id and p{i}.day <= p0.day\n" for i in range(1, len(parents)))
    amount = " + ".join(f"coalesce(p{i}.amount, 0)" for i in range(len(parents)))
    return f"""with {ctes}
ranked as (
    select
        {{{{ row_key(['p0.id', 'p0.day']) }}}} as row_key,
        p0.id, p0.customer_id, p0.state, p0.day,
        {amount} as amount,
        case when p0.amount > {rng.randint(10, 999)} then 'large' else 'small' end as band,
        row_number() over (partition by p0.customer_id order by p0.day desc) as recency
    from p0
{joins})

select * from ranked where recency <= {rng.randint(2, 500)}
"""


def mart(parent: str, rng: random.Random) -> str:
    return f"""{{{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key=['customer_id', 'day']) }}}}
{{% set states = {rng.sample(STATES, rng.randint(3, 8))} %}}

select
    customer_id,
    day,
    {{%- for state in states %}}
    sum(case when state = '{{{{ state }}}}' then amount else 0 end) as {{{{ state }}}}_amount,
    {{%- endfor %}}
    count(*) as orders,
    min(id) as id
from {{{{ ref('{parent}') }}}}
{{% if is_incremental() %}}
where day >= (select max(day) - {{{{ var('lookback') }}}} from {{{{ this }}}})
{{% endif %}}
group by 1, 2
"""


def write(folder: Path, files: Mapping[str, object], schema: str = "public") -> Path:
    """A project named `bench` with these files. What is not text is written as YAML."""
    output = {"type": "postgres", "host": "127.0.0.1", "port": "{{ env_var('PGPORT', '5432') | int }}", "threads": 2}
    output |= {"user": "postgres", "password": "unused", "dbname": "postgres", "schema": schema}
    defaults = {
        "profiles.yml": {"bench": {"target": "dev", "outputs": {"dev": output}}},
        "dbt_project.yml": {"name": "bench", "profile": "bench"},
    }
    for name, content in {**defaults, **files}.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else yaml.dump(content, Dumper=yaml.CSafeDumper))
    return folder


def layered(models: int, tests: bool = False) -> dict[str, object]:
    """Four models in ten are staging views, three are joins that call macros, and three are incremental marts."""
    rng = random.Random(1)
    project = {"name": "bench", "profile": "bench", "vars": {"lookback": 3}}
    files: dict[str, object] = {
        "dbt_project.yml": {**project, "models": {"bench": {"joins": {"+materialized": "table"}}}},
        "macros/shared.sql": MACROS,
    }
    upstream: list[str] = []
    described: dict[str, list[object]] = {}
    sources = models * 4 // 10
    for n in range(models):
        if n < sources:
            layer, sql = "staging", staging(n, rng)
        elif n < models * 7 // 10:
            layer, sql = "joins", joined(rng.choices(upstream, k=rng.randint(2, 4)), rng)
        else:
            layer, sql = "marts", mart(rng.choice(upstream), rng)
        name, folder = f"{layer}_{n}", f"models/{layer}/group_{n // 25}"
        files[f"{folder}/{name}.sql"] = sql
        if layer != "marts":
            upstream.append(name)
        key = {"name": "id", "description": "The order.", **({"data_tests": ["unique", "not_null"]} if tests else {})}
        columns = [key, {"name": "customer_id", "description": "Who ordered."}, {"name": "day", "description": "When."}]
        described.setdefault(folder, []).append({"name": name, "description": f"Orders, step {n}.", "columns": columns})
    files |= {f"{folder}/schema.yml": {"models": entries} for folder, entries in described.items()}
    tables = [{"name": f"table_{n}"} for n in range(sources)]
    return files | {"models/sources.yml": {"sources": [{"name": "app", "schema": "raw", "tables": tables}]}}


def chain(depth: int) -> dict[str, object]:
    links = {f"models/m{n}.sql": f"select * from {{{{ ref('m{n - 1}') }}}}" for n in range(1, depth)}
    return {"models/m0.sql": "select 1 as id", **links}


def tested_parent(children: int) -> dict[str, object]:
    files: dict[str, object] = {"models/parent.sql": "select 1 as id"}
    for n in range(children):
        files[f"models/child_{n}.sql"] = files[f"tests/check_{n}.sql"] = "select * from {{ ref('parent') }}"
    return files


def related_chain(depth: int) -> dict[str, object]:
    """Each link has a test that also reads the first."""
    query = "select id from {{{{ ref('m{}') }}}} except select id from {{{{ ref('m0') }}}}"
    return chain(depth) | {f"tests/related_{n}.sql": query.format(n) for n in range(1, depth)}


def nested_cases(depth: int) -> dict[str, object]:
    cases = "case when id = 1 then 2 else " * depth + "id" + " end" * depth
    return {"models/cases.sql": f"select {cases} as id from (select 1 as id) as one"}


def wide(columns: int) -> dict[str, object]:
    selected = ", ".join(f"{n} + 1 as c{n}" for n in range(columns))
    config = "{{ config(materialized='incremental', unique_key='c0') }}"
    described = [{"name": f"c{n}", "description": "A column."} for n in range(columns)]
    return {
        "models/wide.sql": f"{config} with a as (select {selected}) select * from a",
        "models/schema.yml": {"models": [{"name": "wide", "columns": described}]},
    }


def many_macros(macros: int) -> dict[str, object]:
    files: dict[str, object] = {}
    for start in range(0, macros, 10):
        numbers = range(start, start + 10)
        files[f"macros/m{start}.sql"] = "".join(
            f"{{% macro f{n}(x) %}}{{{{ x }}}} + {n}{{% endmacro %}}\n" for n in numbers
        )
        files[f"models/m{start}.sql"] = "select " + ", ".join(f"{{{{ f{n}(1) }}}} as c{n}" for n in numbers)
    return files
