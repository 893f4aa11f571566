files:
  models/orders.sql: |
    select id from raw
    where id between symmetric 2 and 0
