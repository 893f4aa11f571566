files:
  models/orders.sql: "{{ config(materialized='table', contract={'enforced': true}) }} select 1 as id"
  models/schema.yml: |
    models:
      - name: orders
        columns: [{name: id, data_type: integer}]
        constraints:
          - {type: not_null, columns: [order_id]}
