about: A full refresh of an adopted partitioned table with a generated column keeps its partitions.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id') }}
    select 1 as id, 2 as dbl
steps:
  - sql: |
      create table t (id int, dbl int generated always as (id*2) stored) partition by list (id);
      create table t_rest partition of t default
  - run:
  - run: --full-refresh
  - query: select * from t_rest
    rows: ["1|2"]
