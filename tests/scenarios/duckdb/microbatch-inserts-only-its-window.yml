about: On DuckDB, a microbatch inserts only the rows inside the window that it deleted, so a rerun adds nothing.
files:
  models/sources.yml: |
    sources:
      - name: raw
        schema: main
        tables: [{name: scans, config: {event_time: loaded_at}}]
  models/scan_log.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at',
              begin='2024-01-01', batch_size='day') }}
    select id, seen_at from {{ source('raw', 'scans') }}
steps:
  - sql: |
      create table scans (id int, seen_at timestamp, loaded_at timestamp);
      insert into scans values (1, '2024-01-02 09:00', '2024-01-02 10:00'), (2, '2024-01-01 23:00', '2024-01-02 01:00');
      create table scan_log (id int, seen_at timestamp); insert into scan_log values (2, '2024-01-01 23:00')
  - run: --event-time-start 2024-01-02 --event-time-end 2024-01-03
  - query: select id from scan_log
    rows: ["1", "2"]
