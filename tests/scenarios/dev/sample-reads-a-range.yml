about: With --sample a model reads the rows of a range from each input with an event_time. Tests and seeds stay whole.
trino: true
files:
  seeds/events.csv: "id,day\n1,2024-01-01\n2,2024-01-02\n3,2024-01-03\n"
  seeds/plain.csv: "id\n7\n"
  seeds/schema.yml: "seeds: [{name: events, config: {event_time: day}}]"
  models/inner_rows.sql: "{{ config(materialized='ephemeral') }} select e.id from {{ ref('events') }} e"
  models/m.sql: |
    {{ config(materialized='table') }}
    select id from {{ ref('inner_rows') }} union all select id from {{ ref('plain') }}
  tests/whole.sql: "select n from (select count(*) as n from {{ ref('events') }}) as counted where n <> 3"
steps:
  - run:
    env: {DBT_SAMPLE: "{'start': '2024-01-02', 'end': '2024-01-03 00:00:00'}"}
  - query: select id from m
    rows: ["2", "7"]
  - run: --clock 2024-01-04
    env: {DBT_SAMPLE: "2 days"}
  - query: select id from m
    rows: ["2", "3", "7"]
