files:
  models/customers.sql: |
    {{ config(enabled=false) }}
    select 1 as id
  models/orders.sql: |
    select id from {{ ref('customers') }}
