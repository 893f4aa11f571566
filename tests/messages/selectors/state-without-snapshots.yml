command: compile --select state:modified
files:
  models/orders.sql: |
    select 1 as id
