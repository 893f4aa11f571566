about: A merge predicate may read a batch column that is not updated.
not_on:
  duckdb: A merge's predicates cannot name DBT_INTERNAL_SOURCE there.
needs_postgres: {version: 15}
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id', merge_update_columns=['b'],
              incremental_predicates=['DBT_INTERNAL_SOURCE.a > DBT_INTERNAL_DEST.a']) }}
    select id, a, b from raw
steps:
  - sql: create table raw (id int, a int, b varchar(10)); insert into raw values (1, 10, 'x')
  - run:
  - sql: update raw set a = 11, b = 'y'
  - run:
  - query: select * from m
    rows: ["1|10|y"]
