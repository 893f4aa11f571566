about: A function has its defaults, volatility, description and hooks, and is made before the models and unit tests that call it.
files:
  models/rates.sql: "{{ config(materialized='ephemeral') }} select 3 as rate"
  functions/money/scaled.sql: |
    {{ config(schema='lib', post_hook="grant execute on function {{ this }} to pg_monitor") }}
    select amount * factor * rate + length('$$ $model$') - 10 from {{ ref('rates') }}; -- the end
  functions/twice.sql: select {{ function('scaled') }}(n, 2)
  functions/schema.yml: |
    functions:
      - name: scaled
        description: It's scaled.
        config: {volatility: deterministic, persist_docs: {relation: true}}
        arguments:
          - {name: amount, data_type: integer}
          - {name: factor, data_type: integer, default_value: 10}
        returns: {data_type: integer}
      - name: twice
        arguments: [{name: n, data_type: integer}]
        returns: {data_type: integer}
  models/amounts.sql: select 1 as n
  models/totals.sql: |
    select {{ function('scaled') }}(n) as a, {{ function('twice') }}(n) as b from {{ ref('amounts') }}
  models/schema.yml: |
    unit_tests:
      - name: calls_the_real_function
        model: totals
        given: [{input: "ref('amounts')", rows: [{n: 2}]}]
        expect: {rows: [{a: 60, b: 12}]}
steps:
  - run: --select +totals
  - run:
  - query: select a, b from totals
    rows: ["30|6"]
  - query: >
      select provolatile, obj_description(oid, 'pg_proc'), proacl::text like '%pg_monitor%'
      from pg_proc where proname = 'scaled' and pronamespace = 'public_lib'::regnamespace
    rows: ["i|It's scaled.|t"]
  - write:
      functions/twice.sql: select n * 2
  - run: --select resource_type:function
  - query: select b from totals
    rows: ["2"]
  - write:
      functions/snake.py: "def main(): return 1"
      functions/bare.sql: select 1
  - run:
    fails: [is a Python function, "`returns` of `bare` needs a `data_type`"]
