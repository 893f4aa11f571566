files:
  models/customers.sql: |
    select 1 as id
  models/orders.sql: |
    select id
    from {{ ref('custmers') }}
