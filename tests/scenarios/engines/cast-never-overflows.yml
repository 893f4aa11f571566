about: A number too large for bigint fails the run.
files:
  models/m.sql: |
    {{ config(materialized='table') }}
    select '9223372036854775808'::bigint as v
steps:
  - run:
    fails: ["9223372036854775808"]
