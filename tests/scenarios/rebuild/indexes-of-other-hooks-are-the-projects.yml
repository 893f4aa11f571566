about: An index from on-run-end or from another model's hook is the project's, and does not stop the next rebuild.
not_on:
  postgres: A rebuild carries over others' indexes, and does not stop.
  mysql: A rebuild carries over others' indexes, and does not stop.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-end: ["create unique index if not exists at_end on parts (id)"]
  models/parts.sql: "{{ config(materialized='table') }} select 1 as id"
  models/totals.sql: |
    {{ config(materialized='table', pre_hook='create index if not exists for_totals on parts (id)') }}
    select count(*) as n from {{ ref('parts') }}
steps:
  - run:
  - run:
  - run: --select totals
  - query: select name from sqlite_master where type = 'index'
    rows: [at_end, for_totals]
  - sql: insert or ignore into parts values (1)
  - query: select id from parts
    rows: ["1"]
  - run: --select parts
  - sql: create index theirs on parts (id)
  - run:
    fails: [theirs]
