about: A table with a contract and a primary key is rebuilt while a function pins it.
needs_postgres: {version: 14}
files:
  models/t.sql: |
    {{ config(materialized='table') }}
    select 1 as id
  models/s.yml: |
    models:
      - name: t
        config: {contract: {enforced: true}}
        columns:
          - {name: id, data_type: integer, constraints: [{type: primary_key}]}
steps:
  - run:
  - sql: create function n() returns bigint language sql begin atomic select count(*) from t; end
  - run:
  - run:
  - query: select n()
    rows: ["1"]
