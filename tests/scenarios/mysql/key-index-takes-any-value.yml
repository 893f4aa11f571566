about: The index on a text key takes another writer's value of any length.
files:
  models/m.sql: "{{ config(materialized='incremental', unique_key='id', incremental_strategy='merge') }} select '1' as id, 2 as v"
steps:
  - sql: |
      create table m (id longtext, v int);
      insert into m with recursive n (i) as (select 1 union all select i + 1 from n where i < 600) select i, 1 from n
  - run:
  - sql: insert into m values (repeat('🍎', 50000), 3)
  - query: select count(*), sum(v) from m
    rows: ["601|604"]
  - query: select left(index_name, 11) from information_schema.statistics where table_schema = database()
    rows: [delsert_key]
