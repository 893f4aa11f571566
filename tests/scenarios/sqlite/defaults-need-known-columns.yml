about: Where the compile does not know the batch's columns, a stored default that would be passed over fails the run.
files:
  models/parts.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='append_new_columns') }} select * from raw
steps:
  - sql: create table raw as select 1 as id; create table parts (id int, note text)
  - run:
  - sql: alter table parts add status text default 'new'
  - run:
    fails: [parts, status, default]
  - sql: drop table raw; create table raw as select 'no key' as note, 'old' as status
  - run:
    fails: [id]
  - query: select * from parts
    rows: ["1|NULL|new"]
