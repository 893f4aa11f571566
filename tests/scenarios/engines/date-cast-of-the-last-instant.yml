about: The last instant of a day casts to that day.
files:
  models/m.sql: |
    {{ config(materialized='table') }}
    select '2024-01-02 23:59:59.999999'::date as d
steps:
  - run:
  - query: select * from m
    rows: ["2024-01-02"]
