files:
  models/schema.yml: |
    sources:
      - name: app
        tables: [{name: raw_orders}]
  models/orders.sql: |
    select id from {{ source('app', 'raw_order') }}
