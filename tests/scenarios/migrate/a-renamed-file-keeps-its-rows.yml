about: A renamed model keeps its stored rows, and its migration may run before the first build, twice, and after a build.
trino: true
files:
  models/sales.sql: "{{ config(materialized='incremental', unique_key='id') }} select id, a from {{ target.schema }}.raw"
  models/report.sql: "select id from {{ ref('sales') }}"
steps:
  - sql: create table raw as select 1 as id, 10 as a, 20 as b
  - run:
  - snapshot: true
    migrate:
    says: [0 steps]
  - sql: update raw set id = 2
    write:
      models/sales.sql:
      models/orders.sql: "{{ config(materialized='incremental', unique_key='id') }} select id, a from {{ target.schema }}.raw"
      models/report.sql: "select id from {{ ref('orders') }}"
  - migrate: --allow-drops -s sales
    says: [0 steps]
  - migrate: -s orders
  - migrate: --allow-drops
  - run:
  - migrate: --allow-drops
  - query: select id from report
    rows: ["1", "2"]
