files:
  models/orders.sql: |
    select id from raw
    where day > '{{ var('start') }}'
