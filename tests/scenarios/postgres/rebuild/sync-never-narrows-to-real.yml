about: sync_all_columns does not turn an exact column into a real.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
    select 1 as id, 19.99::numeric(18,2) as n, 5::bigint as b
steps:
  - run:
  - write:
      models/t.sql: |
        {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
        select 2 as id, 1.5::real as n, 1.5::numeric(2,1) as b
  - run:
  - query: select n::float8, pg_typeof(n) from t where id = 1
    rows: ["19.99|double precision"]
