about: A key replaces only itself, not one that differs in case or accent.
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
    select 'abc' as id, 1 as v
steps:
  - run:
  - write:
      models/m.sql: |
        {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
        select 'ABC' as id, 2 as v
  - run:
  - query: select * from m
    rows: ["abc|1", "ABC|2"]
