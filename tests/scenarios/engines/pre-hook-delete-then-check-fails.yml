about: x
dialects:
- postgres
- duckdb
- sqlite
- mysql
files:
  models/m.sql: |-
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id', on_schema_change="fail", pre_hook="{% if is_incremental() %}delete from {{ this }}{% endif %}") }}
    select * from raw
steps:
- sql: create table raw (id int, a int, b varchar(10)); insert into raw values (1,10,'x')
- run: null
- sql: alter table raw add z int
- run: null
  fails:
  - z
- query: select count(*) from m
  rows:
  - '1'
