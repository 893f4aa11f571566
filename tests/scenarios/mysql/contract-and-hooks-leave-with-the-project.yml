about: >-
  A contract's constraints and an outer hook's index are made again by each rebuild, and go when the project drops them.
files:
  models/m.sql: |
    {{ config(materialized='table', post_hook=[
      after_commit("create unique index late on {{ this }} (v)")]) }}
    select 1 as id, 2 as v
  models/m.yml: |
    models:
    - name: m
      config: {contract: {enforced: true}}
      columns:
      - {name: id, data_type: int, constraints: [{type: primary_key}]}
      - {name: v, data_type: int, constraints: [{type: not_null}, {type: check, expression: v < 5, name: small}]}
steps:
  - run:
  - run:
  - run:
  - write:
      models/m.yml: null
      models/m.sql: "{{ config(materialized='table') }} select 1 as id, 9 as v union all select 1, 9 union all select null, null"
  - run:
  - query: select * from m
    rows: ["1|9", "1|9", "NULL|NULL"]
