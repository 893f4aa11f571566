about: A NULL key in the batch does not change how a merge compares the other keys.
needs_postgres: {version: 15}
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', incremental_strategy='merge') }}
    select * from raw
steps:
  - sql: create extension citext; create table raw as select 'A'::citext as id, 1 as v
  - run:
  - sql: truncate raw; insert into raw values ('a', 2), (null, 3)
  - run:
  - query: select v from t
    rows: ["2", "3"]
