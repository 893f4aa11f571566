files:
  models/orders.sql: |
    select 1 as id
  models/marts/orders.sql: |
    select 1 as id
