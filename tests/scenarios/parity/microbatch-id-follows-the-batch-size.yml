about: "`model.batch.id` names the hour of an hourly batch, and the month of a monthly one."
not_on: {sqlite: It has no microbatch., mysql: It has no microbatch.}
needs_postgres: {version: 15}
files:
  models/sources.yml: |
    sources:
      - name: raw
        schema: "{{ target.schema }}"
        tables: [{name: scans, config: {event_time: seen_at}}]
  models/hourly.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at', unique_key='batch',
              begin='2024-01-02', batch_size='hour') }}
    select '{{ model.batch.id if model.batch }}'::text as batch, min(seen_at) as seen_at, count(*) as n from {{ source('raw', 'scans') }}
steps:
  - sql: create table scans (seen_at timestamp); insert into scans values ('2024-01-02 09:10'), ('2024-01-02 10:10'), ('2024-01-02 10:20')
  - run: --event-time-start '2024-01-02 09:00:00' --event-time-end '2024-01-02 11:00:00'
  - query: select batch, n from hourly
    rows: ["20240102T09|1", "20240102T10|2"]
