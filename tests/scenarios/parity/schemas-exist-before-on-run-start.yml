about: The schemas of the selected models exist by the time that `on-run-start` runs, as under dbt.
not_on: {sqlite: A schema is a file that the session attaches.}
trino: true
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-start:
      - "create table if not exists {{ target.schema }}_mart.load_log (note varchar(9))"
    models:
      shop:
        parcels: {+schema: mart}
  models/parcels.sql: select 1 as id
  models/entries.sql: |
    -- depends_on: {{ ref('parcels') }}
    {{ config(materialized='table') }} select count(*) as n from {{ target.schema }}_mart.load_log
steps:
  - run:
  - run:
  - query: select n from entries
    rows: ["0"]
