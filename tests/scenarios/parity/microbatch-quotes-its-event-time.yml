about: "An `event_time` whose column has `quote: true` is quoted in the batch's filter."
not_on: {sqlite: It has no microbatch., mysql: It has no microbatch.}
files:
  models/sources.yml: |
    sources:
      - name: raw
        schema: "{{ target.schema }}"
        tables:
          - name: scans
            config: {event_time: seenAt}
            columns: [{name: seenAt, quote: true}]
  models/scan_log.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at', unique_key='id',
              begin='2024-01-02', batch_size='day') }}
    select id, "seenAt" as seen_at from {{ source('raw', 'scans') }}
steps:
  - sql: create table scans (id int, "seenAt" timestamp); insert into scans values (1, '2024-01-02 09:10'), (2, '2024-01-05')
  - run: --event-time-start 2024-01-02 --event-time-end 2024-01-03
  - query: select id from scan_log
    rows: ["1"]
