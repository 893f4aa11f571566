about: A rebuild keeps a table's partitions, or fails.
files:
  models/parts.sql: "{{ config(materialized='table') }} select 1 as id"
steps:
  - sql: create table parts (id int) partition by hash (id) partitions 4
  - run:
    client: careless
  - query: select count(*) from information_schema.partitions where table_schema = database() and table_name = 'parts'
    rows: [4]
