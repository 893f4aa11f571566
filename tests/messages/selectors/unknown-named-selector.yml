command: compile --selector nighty
files:
  models/orders.sql: |
    select 1 as id
  selectors.yml: |
    selectors:
      - {name: nightly, definition: orders}
