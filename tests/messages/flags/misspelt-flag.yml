command: compile --full-refesh
files:
  models/orders.sql: |
    select 1 as id
