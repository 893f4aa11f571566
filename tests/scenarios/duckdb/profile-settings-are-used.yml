about: On DuckDB, the profile's `settings` are in force while the models run.
files:
  profiles.yml: |
    shop:
      target: dev
      outputs:
        dev: {type: duckdb, path: ../db.duckdb, settings: {TimeZone: Asia/Tokyo}}
  models/sale_day.sql: |
    {{ config(materialized='table') }}
    select (timestamptz '2024-01-01 20:00:00+00')::date as day
steps:
  - run:
  - query: select day from sale_day
    rows: ["2024-01-02"]
