about: The schema that one model's hook chooses is not the one in which the next model finds its tables.
files:
  models/a.sql: "{{ config(materialized='table', pre_hook='use db.side') }} select place from raw"
  models/b.sql: "{{ config(materialized='table') }} select raw.place from raw, {{ ref('a') }}"
steps:
  - sql: create table raw as select 'main' as place; create schema side; create table side.raw as select 'side' as place
  - run:
    query: select a.place, b.place from a, b
    rows: ["side|main"]
