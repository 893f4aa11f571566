about: A sample is a microbatch model's window, and neither flag makes it lose a stored batch.
not_on: {mysql: It has no microbatch., sqlite: It has no microbatch.}
needs_postgres: {version: 15}
files:
  models/events.sql: "{{ config(event_time='day') }} select * from raw"
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='day', batch_size='day',
              begin='2024-01-01', unique_key='id' if target.type == 'postgres' else none) }}
    select e.* from {{ ref('events') }} e
steps:
  - sql: |
      create table raw (id int, day timestamp);
      insert into raw values (1, '2024-01-01 12:00'), (2, '2024-01-02 06:00'), (3, '2024-01-02 18:00')
  - run:
    env: {DBT_SAMPLE: "{start: '2024-01-02 12:00', end: 2024-01-03}"}
  - query: select id from m
    rows: ["3"]
  - run:
    env: {DBT_SAMPLE: "{start: 2024-01-01, end: 2024-01-03}"}
  - run: --empty --event-time-start 2024-01-01 --event-time-end 2024-01-03
  - run:
    env: {DBT_SAMPLE: "{start: '2024-01-02 12:00', end: 2024-01-03}"}
    only: [duckdb]
    fails: ["replaces whole batches"]
  - query: select id from m
    rows: ["1", "2", "3"]
