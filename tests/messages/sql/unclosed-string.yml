files:
  models/orders.sql: |
    select 1 as id,
      'open as state
