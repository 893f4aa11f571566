about: A `not_null` of the whole model finds a quoted column by the name that the column's entry has.
files:
  models/orders.sql: |
    {{ config(materialized='table') }} select 1 as "Id"
  models/schema.yml: |
    models:
      - name: orders
        config: {contract: {enforced: true}}
        columns: [{name: Id, quote: true, data_type: integer}]
        constraints: [{type: not_null, columns: [Id]}]
steps:
  - run: --select orders
  - query: select column_name, is_nullable from information_schema.columns where table_name = 'orders'
    rows: ["Id|NO"]
