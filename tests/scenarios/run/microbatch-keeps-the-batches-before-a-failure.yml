about: When one day of a microbatch backfill fails, the days before it stay loaded.
not_on: {duckdb: Its batches are one transaction., sqlite: It has no microbatch., mysql: It has no microbatch.}
needs_postgres: {version: 15}
files:
  models/stg_readings.sql: |
    {{ config(event_time='taken_at') }}
    select id, taken_at, divisor from raw_readings
  models/readings.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='taken_at',
              batch_size='day', begin='2024-01-01', unique_key='id') }}
    select id, taken_at, 10 / divisor as share from {{ ref('stg_readings') }}
steps:
  - sql: |
      create table raw_readings (id int, taken_at timestamp, divisor int);
      insert into raw_readings values (1, '2024-01-01 10:00', 1), (2, '2024-01-02 10:00', 2), (3, '2024-01-03 10:00', 0);
  - run: --event-time-start 2024-01-01 --event-time-end 2024-01-02
  - run: --event-time-start 2024-01-02 --event-time-end 2024-01-04
    fails: [division by zero]
  - query: select id from readings
    rows: ["1", "2"]
