about: A decimal under a contract that says int is refused, not rounded.
not_on:
  sqlite: Its contracts check no types.
files:
  models/m.sql: |
    {{ config(materialized='table') }}
    select 1 as id, 20.5 as amount
  models/s.yml: |
    models:
      - name: m
        config: {contract: {enforced: true}}
        columns:
          - {name: id, data_type: int}
          - {name: amount, data_type: 'int'}
steps:
  - run:
    fails: [amount]
