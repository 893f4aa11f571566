files:
  models/orders.sql: |
    select 1 as id
  models/schema.yml: |
    models:
      orders:
        description: Every order
