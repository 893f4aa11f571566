files:
  models/orders.sql: |
    select round(amount, 2 as amount
    from raw
