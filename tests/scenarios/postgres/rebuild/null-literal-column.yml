about: sync_all_columns keeps the stored type of a column for which the batch has only a bare NULL.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
    select 1 as id, {% if is_incremental() %}null{% else %}5{% endif %} as n
steps:
  - run:
  - run:
  - query: |
      select format_type(atttypid, atttypmod) from pg_attribute where attrelid = 't'::regclass and attname = 'n'
    rows: [integer]
