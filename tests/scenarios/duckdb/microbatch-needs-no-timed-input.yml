about: On DuckDB a batch is cut by the model's own event_time, so a microbatch model builds although no input has one.
files:
  models/scans.sql: |
    select * from (values (1, timestamp '2024-01-01 05:00'), (2, timestamp '2024-01-02 05:00')) as t (id, seen_at)
  models/daily.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at', batch_size='day', begin='2024-01-01') }}
    select * from {{ ref('scans') }}
steps:
  - run: --event-time-start 2024-01-01 --event-time-end 2024-01-04
  - query: select id from daily
    rows: [1, 2]
