command: compile --dialect sqlite
files:
  models/orders.sql: |
    select shipped_at::date - ordered_at::date as days from raw
