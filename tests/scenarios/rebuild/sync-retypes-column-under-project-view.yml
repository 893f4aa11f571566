about: A column changes type in one run when the project's view on it changes with it.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
    select 1 as id, 2 as a
  models/v.sql: |
    select id from {{ ref('t') }} where a = 2
steps:
- &id001
  run:
- write:
    models/t.sql: |
      {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
      select 1 as id, 'x'::text as a
    models/v.sql: |
      select id from {{ ref('t') }} where a = 'x'
- *id001
- query: select * from v
  rows:
  - '1'
- query: select count(*) from pg_class where relname like 'delsert_old%'
  rows:
  - '0'
