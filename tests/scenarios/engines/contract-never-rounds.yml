about: A decimal under a contract that says int is refused, not rounded.
dialects:
- postgres
- duckdb
- mysql
files:
  models/m.sql: |-
    {{ config(materialized='table') }}
    select 1 as id, 20.5 as v
  models/s.yml: |
    models:
    - name: m
      config: {contract: {enforced: true}}
      columns:
      - {name: id, data_type: int}
      - {name: v, data_type: 'int'}
steps:
- run: null
  fails:
  - v
