about: A cast of a UTC time with a fraction gives that time, or fails.
dialects:
- postgres
- duckdb
- sqlite
files:
  models/m.sql: |-
    {{ config(materialized='table') }}
    select '2024-01-02 10:00:00.5+00:00'::timestamp as a, '2024-01-02 10:00:00.5'::timestamp as b
steps:
- run: null
- query: select count(*) from m where a = b
  rows:
  - '1'
