about: No batch is committed unless the tests pass on all of them.
not_on: {mysql: It has no microbatch., sqlite: It has no microbatch.}
needs_postgres: {version: 15}
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', unique_key='id', event_time='day',
              batch_size='day', begin='2024-01-01', meta={'delsert': {'test_before_commit': true}}) }}
    select * from {{ ref('events') }}
  models/events.sql: "{{ config(event_time='day') }} select * from raw"
  tests/positive.sql: "select * from {{ ref('m') }} where id < 0"
steps:
  - sql: create table raw (id int, day timestamp); insert into raw values (1, '2024-01-01 12:00')
  - run: --event-time-start 2024-01-01 --event-time-end 2024-01-02
  - sql: insert into raw values (2, '2024-01-02 12:00'), (-3, '2024-01-03 12:00'), (4, '2024-01-04 12:00')
  - run: --event-time-start 2024-01-02 --event-time-end 2024-01-05
    fails: ["test positive: failures = 1"]
  - query: select id from m
    rows: ["1"]
