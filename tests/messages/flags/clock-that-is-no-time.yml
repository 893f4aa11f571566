command: compile --clock tomorrow
files:
  models/orders.sql: |
    select 1 as id
