about: Text that fits a varchar partition key loads into an adopted table.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id') }}
    select 1 as id, 'eu'::text as region
steps:
  - sql: |
      create table t (id int, region varchar(300)) partition by list (region);
      create table t_rest partition of t default
  - run:
  - query: select * from t
    rows: ["1|eu"]
