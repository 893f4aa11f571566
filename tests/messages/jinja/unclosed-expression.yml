files:
  models/orders.sql: |
    select id
    from {{ ref('customers') }
    where id > 0
