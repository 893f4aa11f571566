about: A misspelt merge_update_columns name fails the run.
needs_postgres: {version: 15}
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id', merge_update_columns=['bb']) }}
    select * from raw
steps:
  - sql: create table raw (id int, a int, b varchar(10)); insert into raw values (1, 10, 'x')
  - run:
    client: careless
  - sql: update raw set b = 'y'
  - run:
    fails: [bb]
