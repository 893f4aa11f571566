command: compile --dialect mysql --schema shop
files:
  models/orders.sql: |
    {{ config(materialized='materialized_view') }}
    select 1 as id
