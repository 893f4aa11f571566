files:
  models/orders.sql: |
    select 1 as id;
    delete from raw
