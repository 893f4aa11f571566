about: A function is made in a catalog that stores functions, before the model that calls it.
files:
  functions/doubled.sql: amount * 2 -- the end
  functions/schema.yml: |
    functions:
      - name: doubled
        description: It's doubled.
        config: {database: memory, volatility: deterministic}
        arguments: [{name: amount, data_type: integer}]
        returns: {data_type: integer}
  models/totals.sql: "{{ config(materialized='table') }} select {{ function('doubled') }}(4) as n"
steps:
  - run:
  - query: select n from totals
    rows: ["8"]
  - write:
      functions/doubled.sql: amount * 3
  - run:
  - query: select n from totals
    rows: ["12"]
