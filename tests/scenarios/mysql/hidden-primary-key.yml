about: A primary key that the server added, and that no model selects, is neither loaded nor dropped nor in the way.
files:
  models/m.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='fail') }}
    select 1 as id, 2 as v
steps:
  - sql: create table m (my_row_id bigint unsigned auto_increment invisible primary key, id int, v int); insert into m values (1, 1)
  - run:
  - query: select my_row_id, id, v from m
    rows: ["2|1|2"]
  - run: --full-refresh
  - query: select * from m
    rows: ["1|2"]
