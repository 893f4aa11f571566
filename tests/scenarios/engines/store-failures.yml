about: A test stores its failures in the audit schema.
dialects:
- postgres
- duckdb
- sqlite
- mysql
files:
  models/m.sql: |-
    {{ config(materialized='table') }}
    select 1 as id
  models/s.yml: |
    models:
    - name: m
      columns:
      - name: id
        tests:
        - unique: {config: {store_failures: true}}
steps:
- run: null
- run: null
