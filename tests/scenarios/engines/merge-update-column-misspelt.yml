about: A misspelt merge_update_columns name fails the run.
dialects:
- postgres
- duckdb
- sqlite
- mysql
files:
  models/m.sql: |-
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id', merge_update_columns=['bb']) }}
    select * from raw
steps:
- sql: create table raw (id int, a int, b varchar(10)); insert into raw values (1,10,'x')
- run: null
  client: careless
- sql: update raw set b='y'
- run: null
  fails:
  - bb
