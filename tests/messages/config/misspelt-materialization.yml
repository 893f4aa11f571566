files:
  models/orders.sql: |
    {{ config(materialized='tabel') }}
    select 1 as id
