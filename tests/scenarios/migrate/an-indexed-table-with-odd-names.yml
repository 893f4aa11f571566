about: One migration renames an indexed table, renames a column and drops two, whatever their names hold.
files:
  models/m.sql: >
    {{ config(materialized='incremental', unique_key='id', indexes=[{'columns': ['id']}, {'columns': ['b']}]) }}
    select id, a as {{ adapter.quote("it's $$ 100%") }}, b, a + b as {{ adapter.quote("x; -- y") }} from raw
steps:
  - sql: create table raw as select 1 as id, 10 as a, 20 as b
  - run:
  - sql: update raw set id = 2
    snapshot: true
    write:
      models/m.sql: >
        {{ config(materialized='incremental', unique_key='id', alias="n'; --", indexes=[{'columns': ['id']}]) }}
        select id, a from raw
      models/report.sql: "select * from {{ ref('m') }}"
  - migrate: --allow-drops
  - migrate: --allow-drops
  - run:
  - migrate: --allow-drops
  - query: select * from report
    rows: ["1|10", "2|10"]
