about: x
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id') }}
    select 1 as id
steps:
- &id001
  run:
- sql: alter table t replica identity full; create publication p for all tables
- *id001
- run: --full-refresh
- *id001
