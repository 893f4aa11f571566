command: compile --dialect duckdb --test-before-commit
files:
  models/orders.sql: |
    {{ config(materialized='external', location='orders.csv') }}
    select 1 as id
  tests/positive.sql: select * from {{ ref('orders') }} where id < 0
