about: On DuckDB, `dbt.dateadd` of a timestamp with a zone is one too, and `split_part` past the end is NULL.
files:
  models/shifted.sql: |
    {{ config(materialized='table') }}
    select {{ dbt.dateadd('hour', 1, "timestamptz '2024-01-01 00:00:00+00'") }} as later,
      {{ dbt.split_part("'a-b'", "'-'", 3) }} as third
steps:
  - run:
  - query: select typeof(later), third from shifted
    rows: ["TIMESTAMP WITH TIME ZONE|NULL"]
