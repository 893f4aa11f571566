command: compile --dialect duckdb --schema main
files:
  models/orders.sql: |
    select
      id,
      `order` as position
    from raw
