about: Loads, hooks and rebuilds in an attached file leave the tables of the same names in main alone.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-end: ["insert into main.parts values (0)"]
    models:
      +schema: side
      +post-hook:
        - create table if not exists {{ this.schema }}.log (id)
        - insert into {{ this.schema }}.log values (1)
        - create index if not exists {{ this.schema }}.{{ this.name }}_id on {{ this.name }} (id)
  models/parts.sql: "{{ config(materialized='incremental', unique_key='id') }} select 1 as id"
  models/rebuilt.sql: "{{ config(materialized='table') }} select 1 as id"
steps:
  - sql: create table parts (id); insert into parts values (1); create table log (id); create table rebuilt (id not null)
  - run:
  - run:
  - query: |
      attach 'main_side.db' as side;
      select (select count(*) from main.parts), (select count(*) from main.log), (select count(*) from side.parts),
        (select count(*) from side.log)
    rows: ["3|0|1|4"]
