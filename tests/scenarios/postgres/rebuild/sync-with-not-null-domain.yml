about: sync_all_columns loads into a column of a NOT NULL domain.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
    select 1 as id, 5 as n
steps:
  - sql: create domain qty as int not null; create table t (id int, n qty)
  - run:
  - query: select * from t
    rows: ["1|5"]
