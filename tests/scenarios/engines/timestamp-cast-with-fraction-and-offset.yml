about: A cast of a UTC time with a fraction gives that time.
not_on:
  mysql: MariaDB refuses an offset in a time.
files:
  models/m.sql: |
    {{ config(materialized='table') }}
    select '2024-01-02 10:00:00.5+00:00'::timestamp as a, '2024-01-02 10:00:00.5'::timestamp as b
steps:
  - run:
  - query: select count(*) from m where a = b
    rows: ["1"]
