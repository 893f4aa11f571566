about: A microbatch's pre-hook sees the first batch in `model.batch`, and its post-hook the last.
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
              begin='2024-01-02', batch_size='day',
              pre_hook="{% if model.batch %} insert into log values ('from {{ model.batch.id }}') {% endif %}",
              post_hook="{% if model.batch %} insert into log values ('to {{ model.batch.id }}') {% endif %}") }}
    select id, seen_at from {{ source('raw', 'scans') }}
steps:
  - sql: create table log (note text); create table scans (id int, seen_at timestamp)
  - run: --event-time-start 2024-01-02 --event-time-end 2024-01-05
  - query: select note from log
    rows: [from 20240102, to 20240104]
