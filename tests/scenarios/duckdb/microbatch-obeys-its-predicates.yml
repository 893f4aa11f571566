about: On DuckDB, `incremental_predicates` narrow what a microbatch deletes.
files:
  models/sources.yml: |
    sources:
      - name: raw
        schema: main
        tables: [{name: scans, config: {event_time: seen_at}}]
  models/scan_log.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at',
              begin='2024-01-01', batch_size='day', incremental_predicates=["depot = 'north'"]) }}
    select depot, seen_at from {{ source('raw', 'scans') }} where depot = 'north'
steps:
  - sql: |
      create table scans (depot text, seen_at timestamp); insert into scans values ('north', '2024-01-02 09:00');
      create table scan_log (depot text, seen_at timestamp); insert into scan_log values ('south', '2024-01-02 08:00')
  - run: --event-time-start 2024-01-02 --event-time-end 2024-01-03
  - query: select depot from scan_log
    rows: [north, south]
