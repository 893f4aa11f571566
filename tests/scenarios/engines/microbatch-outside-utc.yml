about: A microbatch replaces the same rows that it selects, in a session that is not in UTC.
not_on:
  sqlite: It has no microbatch strategy.
  mysql: It has no microbatch strategy.
needs_postgres: {version: 15}
files:
  models/e.sql: |
    {{ config(materialized='table', event_time='ts') }}
    select * from r
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', unique_key='id', event_time='ts',
              begin='2024-01-01', batch_size='day', pre_hook="set timezone = 'America/New_York'") }}
    select * from {{ ref('e') }}
steps:
  - sql: |
      create table r (id int, ts timestamptz);
      insert into r values (1, '2024-01-02 01:00:00+00'), (2, '2024-01-03 01:00:00+00')
  - run: --event-time-start 2024-01-01 --event-time-end 2024-01-05
  - run: --event-time-start 2024-01-02 --event-time-end 2024-01-03
  - query: select id from m
    rows: ["1", "2"]
