about: On DuckDB, the databases under the profile's `attach` are there for the models.
files:
  profiles.yml: |
    shop:
      target: dev
      outputs:
        dev: {type: duckdb, path: ../db.duckdb, attach: [{path: archive.duckdb, alias: archive}]}
  models/attached.sql: |
    {{ config(materialized='table') }}
    select count(*) as n from duckdb_databases() where database_name = 'archive'
steps:
  - run:
  - query: select n from attached
    rows: ["1"]
