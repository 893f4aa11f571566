about: A column is dropped in one run when a project view reads it both directly and through another view.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
    select 1 as id, 2 as a
  models/v1.sql: |
    select * from {{ ref('t') }}
  models/v2.sql: |
    select t.* from {{ ref('t') }} t join {{ ref('v1') }} v using (id)
steps:
- &id001
  run:
- write:
    models/t.sql: |
      {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
      select 1 as id
- *id001
- query: select * from v2
  rows:
  - '1'
- query: select count(*) from pg_class where relname like 'delsert_old%'
  rows:
  - '0'
