about: A microbatch model whose hook sets statement_timeout loads every batch under it.
needs_postgres: {version: 15}
files:
  models/days.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', unique_key='day', event_time='day',
              batch_size='day', begin='2024-01-01', pre_hook='set statement_timeout = 60000') }}
    select '{{ model.batch.event_time_start if model.batch else '2024-01-01' }}'::timestamp as day,
           current_setting('statement_timeout') as wait
steps:
  - run: --event-time-start 2024-01-01 --event-time-end 2024-01-02
  - run: --event-time-start 2024-01-02 --event-time-end 2024-01-04
  - query: select wait, count(*) from days group by wait
    rows: ["1min|3"]
