about: A table with configured indexes is built again after a person renamed it to a backup.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', indexes=[{'columns': ['id']}]) }}
    select 1 as id
steps:
- &id001
  run:
- sql: alter table t rename to t_backup
- *id001
- query: select id from t
  rows:
  - '1'
