about: Keys of two columns that differ only in case each replace their own rows, however often the batch has them.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-start: set default_collation = 'nocase'
  models/pairs.sql: "{{ config(materialized='incremental', unique_key=['code', 'part']) }} select * from raw"
steps:
  - sql: create table raw as from (values ('ab', 1, 1), ('AB', 1, 2), ('Ab', 1, 3), ('ab', 1, 4)) as t (code, part, n)
  - run:
  - sql: create or replace table raw as from (values ('ab', 1, 5), ('AB', 1, 6), ('ab', 1, 7)) as t (code, part, n)
  - run:
  - query: select n from pairs
    rows: ["3", "5", "6", "7"]
