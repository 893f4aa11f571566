about: A key that only the stored table can give fails the run. It does not match every stored row.
files:
  models/parts.sql: |
    {{ config(materialized='incremental', unique_key=var('key'), on_schema_change='append_new_columns',
              meta={'delsert': {'null_keys': 'match'}}) }}
    select * from raw
steps:
  - sql: create table raw as select 'new' as note; create table parts as select 1 as code, 'old' as note
  - run: "--vars 'key: code'"
    fails: [code]
  - run: "--vars 'key: abs(DBT_INTERNAL_DEST.code)'"
    fails: [code]
  - query: select * from parts
    rows: ["1|old"]
