command: compile --select colour:red
files:
  models/orders.sql: |
    select 1 as id
