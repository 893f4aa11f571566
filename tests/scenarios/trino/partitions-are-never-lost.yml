about: A model of unknown columns refuses to write a partitioned table anew, and merges once a probe has named them.
files:
  models/sources.yml: "sources: [{name: app, schema: '{{ target.schema }}', tables: [{name: raw}]}]"
  models/m.sql: "{{ config(materialized='incremental', unique_key='id') }} select * from {{ source('app', 'raw') }}"
steps:
  - sql: create table raw as select 1 as id, 2 as v; create table m with (partitioning = array['id']) as select 1 as id, 1 as v
  - run:
    fails: [partitioned]
  - probe: delsert-catalog.json
  - run:
  - query: select v from m
    rows: ["2"]
