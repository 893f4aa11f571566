command: compile --vars start=2024
files:
  models/orders.sql: |
    select 1 as id
