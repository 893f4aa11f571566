about: A timestamp under a contract that says date is refused, not cut.
not_on:
  sqlite: Its contracts check no types.
files:
  models/m.sql: |
    {{ config(materialized='table') }}
    select 1 as id, '2024-01-02 10:30:00'::timestamp as sold_on
  models/s.yml: |
    models:
      - name: m
        config: {contract: {enforced: true}}
        columns:
          - {name: id, data_type: int}
          - {name: sold_on, data_type: 'date'}
steps:
  - run:
    fails: [sold_on]
