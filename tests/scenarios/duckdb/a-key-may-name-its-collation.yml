about: A key compares by the collation that it names, and the word in a string names none.
files:
  models/loose.sql: "{{ config(materialized='incremental', unique_key='code collate nocase') }} select * from raw"
  models/exact.sql: |
    {{ config(materialized='incremental', unique_key="code || 'collate'") }} select * from raw
steps:
  - sql: create table raw (code text collate nocase); insert into raw values ('a')
  - run:
  - sql: update raw set code = 'A'
  - run:
  - query: select (select count(*) from loose), (select count(*) from exact)
    rows: [1|2]
