about: A strategy spelt with a capital letter loads each row once.
dbt: Refuses the spelling. delsert accepts any letter case in its plan, so the rest of the compile has to agree.
files:
  models/sources.yml: |
    sources: [{name: app, schema: "{{ target.schema }}", tables: [{name: ticks, config: {event_time: seen_at}}]}]
  models/tick_log.sql: |
    {{ config(materialized='incremental', incremental_strategy='Microbatch',
              event_time='seen_at', batch_size='day', begin='2024-01-01') }}
    select id, seen_at from {{ source('app', 'ticks') }}
steps:
  - sql: >
      create table ticks as select * from (values (1, timestamp '2024-01-01 09:00'),
      (2, timestamp '2024-01-02 09:00'), (3, timestamp '2024-01-03 09:00')) t (id, seen_at)
  - run: --event-time-start 2024-01-01 --event-time-end 2024-01-04
  - query: select id from tick_log
    rows: ["1", "2", "3"]
