about: A timestamp under a contract that says date is refused, not cut.
dialects:
- postgres
- duckdb
- mysql
files:
  models/m.sql: |-
    {{ config(materialized='table') }}
    select 1 as id, '2024-01-02 10:30:00'::timestamp as v
  models/s.yml: |
    models:
    - name: m
      config: {contract: {enforced: true}}
      columns:
      - {name: id, data_type: int}
      - {name: v, data_type: 'date'}
steps:
- run: null
  fails:
  - v
