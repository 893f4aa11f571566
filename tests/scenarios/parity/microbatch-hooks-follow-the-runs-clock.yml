about: Without a given window, a microbatch's hooks see the batches that the run's clock gives.
not_on: {sqlite: It has no microbatch., mysql: It has no microbatch.}
needs_postgres: {version: 15}
files:
  models/sources.yml: |
    sources:
      - name: raw
        schema: "{{ target.schema }}"
        tables: [{name: scans, config: {event_time: seen_at}}]
  models/scan_log.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at', unique_key='id',
              begin='2020-03-04', batch_size='year', lookback=2,
              pre_hook="insert into log values ('from', {{ model.batch.id }}, {{ model.batch.event_time_end.strftime('%Y') }})",
              post_hook=after_commit("insert into log values ('to', {{ model.batch.id }}, {{ model.batch.event_time_end.strftime('%Y') }})")) }}
    select id, seen_at from {{ source('raw', 'scans') }}
steps:
  - sql: create table log (note text, first int, next int); create table scans (id int, seen_at timestamp)
  - run:
    fails: [model.batch, --event-time-start]
    only: [duckdb]
  - run:
    only: [postgres]
  - run:
    only: [postgres]
  - query: >
      select note, case when first = 2020 then first else first - extract(year from now() at time zone 'utc') end,
      next - first from log
    rows: [from|2020|1, to|0|1, from|-2|1, to|0|1]
    only: [postgres]
