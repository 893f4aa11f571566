command: compile --dialect duckdb
files:
  models/orders.sql: |
    {{ config(materialized='table', grants={'select': ['analyst']}) }}
    select 1 as id
