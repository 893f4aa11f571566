about: A placeholder NULL column takes values later.
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id',
              on_schema_change='sync_all_columns') }}
    select 1 as id, null as v
steps:
  - run:
  - write:
      models/m.sql: |
        {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id',
                  on_schema_change='sync_all_columns') }}
        select 2 as id, 'abc' as v
  - run:
  - query: select * from m
    rows: ["1|NULL", "2|abc"]
