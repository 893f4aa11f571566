about: A column is renamed with its values, a new one is added, and an old one goes only on request.
trino: true
files:
  models/sales.sql: "{{ config(materialized='incremental', unique_key='id', on_schema_change='fail') }} select id, a, b from {{ source('s', 'raw') }}"
  models/report.sql: "select id, a from {{ ref('sales') }}"
  models/sources.yml: "sources: [{name: s, schema: '{{ target.schema }}', tables: [{name: raw}]}]"
steps:
  - sql: create table raw as select 1 as id, 10 as a, 20 as b
  - probe: delsert-catalog.json
  - run:
  - sql: update raw set id = 2
    snapshot: true
    write:
      models/sales.sql: >
        {{ config(materialized='incremental', unique_key='id', on_schema_change='fail') }}
        select id, a as amount, cast(7 as decimal(10, 2)) as extra from {{ source('s', 'raw') }}
      models/report.sql: "select id, amount from {{ ref('sales') }}"
  - migrate:
    says: [--allow-drops]
  - query: select id, amount, b from sales where extra is null
    rows: ["1|10|20"]
  - migrate: --allow-drops
    never_prints: [cascade]
  - run:
  - migrate: --allow-drops
  - query: select id, amount from report
    rows: ["1|10", "2|10"]
