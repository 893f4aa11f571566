about: sync_all_columns gives a bigint column a type that holds both its values and a decimal.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
    select 1 as id, 5::bigint as n
steps:
  - run:
  - write:
      models/t.sql: |
        {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
        select 2 as id, 1.5::numeric(2,1) as n
  - run:
  - query: |
      select format_type(atttypid, atttypmod) from pg_attribute where attrelid = 't'::regclass and attname = 'n'
    rows: [numeric]
