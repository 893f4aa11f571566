about: The date of run_started_at is formatted as midnight.
files:
  models/m.sql: select '{{ run_started_at.date().strftime('%H:%M:%S') }}'::text as t
steps:
  - run:
  - query: select t from m
    rows: ["00:00:00"]
