command: compile --select ordrs
files:
  models/orders.sql: |
    select 1 as id
