about: A column is dropped in one run when a project view reads it both directly and through another view.
not_on:
  sqlite: Its scripts cannot add, drop or retype a column.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
    select 1 as id, 2 as a
  models/v1.sql: select * from {{ ref('t') }}
  models/v2.sql: select t.* from {{ ref('t') }} t join {{ ref('v1') }} v using (id)
steps:
  - run:
  - write:
      models/t.sql: |
        {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
        select 1 as id
  - run:
  - query: select * from v2
    rows: ["1"]
  - only: [postgres]
    query: select count(*) from pg_class where relname like 'delsert_old%'
    rows: ["0"]
