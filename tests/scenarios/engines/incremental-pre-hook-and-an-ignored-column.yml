about: A new source column is ignored, also when a pre-hook uses is_incremental().
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id',
              pre_hook="{% if is_incremental() %}delete from {{ this }} where id = 1{% endif %}") }}
    select * from raw
steps:
  - sql: create table raw (id int, a int); insert into raw values (1, 10)
  - run:
  - sql: alter table raw add z int
  - run:
  - query: select * from m
    rows: ["1|10"]
