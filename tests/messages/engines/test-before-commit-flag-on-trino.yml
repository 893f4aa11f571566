command: compile --dialect trino --test-before-commit
files:
  models/orders.sql: select 1 as id
