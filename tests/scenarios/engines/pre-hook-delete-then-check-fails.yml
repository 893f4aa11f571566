about: Rows that a pre-hook deleted come back when the check of the columns then fails.
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id',
              on_schema_change="fail", pre_hook="{% if is_incremental() %}delete from {{ this }}{% endif %}") }}
    select * from raw
steps:
  - sql: create table raw (id int, a int, b varchar(10)); insert into raw values (1, 10, 'x')
  - run:
  - sql: alter table raw add added int
  - run:
    fails: [added]
  - query: select count(*) from m
    rows: ["1"]
