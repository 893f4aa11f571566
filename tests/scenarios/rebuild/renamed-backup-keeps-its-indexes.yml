about: A table with configured indexes is built again after a person renamed it to a backup.
not_on:
  duckdb: It cannot rename a table that has an index.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', indexes=[{'columns': ['id']}]) }}
    select 1 as id
steps:
  - run:
  - sql: alter table t rename to t_backup
  - run:
  - query: select id from t
    rows: ["1"]
