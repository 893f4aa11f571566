about: x
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
    select 1 as id, {% if is_incremental() %}null{% else %}5{% endif %} as n
steps:
- &id001
  run:
- *id001
- query: select format_type(atttypid, atttypmod) from pg_attribute where attrelid = 't'::regclass and attname = 'n'
  rows:
  - integer
