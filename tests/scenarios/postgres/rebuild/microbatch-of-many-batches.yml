about: A first microbatch build of some thousand batches does not run out of locks.
needs_postgres: {version: 15}
files:
  models/e.sql: |
    {{ config(materialized='table', event_time='at') }}
    select 1 as id, timestamp '2024-03-01' as at, 'x'::text as s
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', incremental_strategy='microbatch', event_time='at',
              batch_size='hour', begin='2024-01-01') }}
    select * from {{ ref('e') }}
steps:
  - run: --event-time-start 2024-01-01 --event-time-end 2024-07-01
  - query: select id from t
    rows: ["1"]
