about: An incremental model under a contract with numeric(10,2) loads a second time, and keeps the declared types.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='append_new_columns') }}
    select 1 as id, 10 / 3.0 as n, 'a'::text as s
  models/s.yml: |
    models:
      - name: t
        config: {contract: {enforced: true}}
        columns:
          - {name: id, data_type: integer}
          - {name: n, data_type: "numeric(10,2)"}
          - {name: s, data_type: "varchar(300)"}
steps:
  - run:
  - query: select n from t
    rows: ["3.33"]
  - run:
  - query: |
      select format_type(atttypid, atttypmod) from pg_attribute where attrelid = 't'::regclass and attname = 's'
    rows: ["character varying(300)"]
