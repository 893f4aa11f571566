about: An incremental model keeps the varchar that its contract declares.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='fail') }}
    select 1 as id, 'a'::text as s
  models/s.yml: |
    models:
      - name: t
        config: {contract: {enforced: true}}
        columns:
          - {name: id, data_type: integer}
          - {name: s, data_type: "varchar(300)"}
steps:
  - run:
  - run:
  - query: |
      select format_type(atttypid, atttypmod) from pg_attribute where attrelid = 't'::regclass and attname = 's'
    rows: ["character varying(300)"]
