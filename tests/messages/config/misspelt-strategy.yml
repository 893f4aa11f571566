files:
  models/orders.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete_insert') }}
    select 1 as id
