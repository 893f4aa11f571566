files:
  models/orders.sql: select 1 as id
  selectors.yml: |
    selectors:
      - {name: nightly, default: true, definition: orders}
      - {name: hourly, default: true, definition: "tag:hourly"}
