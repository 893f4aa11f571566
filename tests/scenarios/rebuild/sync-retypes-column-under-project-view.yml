about: A column changes type in one run when the project's view on it changes with it.
not_on:
  sqlite: Its scripts cannot add, drop or retype a column.
  mysql: Its scripts refuse to turn a number column into text.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
    select 1 as id, 2 as a
  models/v.sql: select id from {{ ref('t') }} where a = 2
steps:
  - run:
  - write:
      models/t.sql: |
        {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
        select 1 as id, 'x'::text as a
      models/v.sql: select id from {{ ref('t') }} where a = 'x'
  - run:
  - query: select * from v
    rows: ["1"]
  - only: [postgres]
    query: select count(*) from pg_class where relname like 'delsert_old%'
    rows: ["0"]
