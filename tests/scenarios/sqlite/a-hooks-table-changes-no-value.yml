about: A first build compares its values with the stored ones if a hook made the table.
files:
  models/m.sql: |
    {{ config(materialized='incremental', unique_key='id', pre_hook='create table if not exists m (id int, n text)') }}
    select 1 as id, 7 as n
steps:
  - run:
    fails: [a value would be changed]
  - query: select count(*) from sqlite_master where name = 'm'
    rows: ["0"]
