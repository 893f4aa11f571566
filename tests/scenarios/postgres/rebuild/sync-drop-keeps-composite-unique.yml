about: Dropping a column never silently takes an index that a person made on other columns too.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
    select 1 as id, 2 as a
steps:
  - run:
  - sql: create unique index mine on t (id) include (a)
  - write:
      models/t.sql: |
        {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
        select 1 as id
  - run:
    fails: [mine]
