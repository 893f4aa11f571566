about: A table that has grown gets its key's index under each on_schema_change, whether or not a column comes with it.
files:
  models/kept.sql: "{{ config(materialized='incremental', unique_key='id', on_schema_change='fail') }} select id, v from raw"
  models/appended.sql: "{{ config(materialized='incremental', unique_key='id', on_schema_change='append_new_columns') }} select id, v from raw"
  models/synced.sql: "{{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }} select id, v from raw"
  models/wider.sql: "{{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }} select * from raw"
steps:
  - sql: |
      create table raw as with recursive n (i) as (select 1 union all select i + 1 from n where i < 101)
      select a.i * 1000 + b.i as id, 1 as v from n as a, n as b
  - run:
  - sql: delete from raw where id > 1001; update raw set v = 2; alter table raw add note int
  - run:
  - query: select count(*), sum(v) from synced
    rows: ["10201|10202"]
  - query: select table_name from information_schema.statistics where table_schema = database()
    rows: [appended, kept, synced, wider]
