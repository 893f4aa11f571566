command: compile --dialect trino --schema shop --database lake --test-before-commit
files:
  models/orders.sql: select 1 as id
