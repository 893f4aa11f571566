about: A number too large for bigint fails the run.
dialects:
- postgres
- duckdb
- sqlite
- mysql
files:
  models/m.sql: |-
    {{ config(materialized='table') }}
    select '9223372036854775808'::bigint as v
steps:
- run: null
  fails: []
