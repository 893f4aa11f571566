files:
  models/customers.sql: |
    select id from {{ ref('orders') }}
  models/orders.sql: |
    select id from {{ ref('customers') }}
