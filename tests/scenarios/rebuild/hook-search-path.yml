about: x
files:
  models/t.sql: |
    {{ config(materialized='table', post_hook='set search_path = other') }}
    select 1 as id
steps:
- &id001
  run:
- sql: alter table t add primary key (id)
- *id001
