about: Rows that every batch's query gives are loaded once.
files:
  models/sources.yml: "sources: [{name: raw, schema: main, tables: [{name: scans, config: {event_time: seen_at}}]}]"
  models/scan_log.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at',
              begin='2024-01-01', batch_size='day') }}
    select id, seen_at from {{ source('raw', 'scans') }}
    union all select 2, timestamp '2024-01-02 09:00'
    union all select 3, timestamp '2023-01-01 09:00'
steps:
  - sql: create table scans as select 1 as id, timestamp '2024-01-03 09:00' as seen_at
  - run: --event-time-start 2024-01-01 --event-time-end 2024-01-04
  - query: select id from scan_log
    rows: ["1", "2", "3"]
  - run: --event-time-start 2024-01-01 --event-time-end 2024-01-04
  - query: select id from scan_log
    rows: ["1", "2", "3"]
