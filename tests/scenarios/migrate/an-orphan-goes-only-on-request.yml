about: Only --allow-drops drops an orphan, and never one that a source names or while a node does not compile.
trino: true
files:
  models/gone.sql: "{{ config(materialized='table') }} select 1 as id"
  models/above.sql: "select id from {{ ref('gone') }}"
  models/adopted.sql: "{{ config(materialized='table') }} select 2 as id"
  models/stays.sql: "select 3 as id"
steps:
  - run:
  - snapshot: true
    write:
      models/gone.sql:
      models/above.sql:
      models/adopted.sql:
      models/sources.yml: "sources: [{name: s, schema: '{{ target.schema }}', tables: [{name: adopted}]}]"
      models/stays.sql: "select {{ broken( }}"
  - migrate: --allow-drops
    fails: [stays.sql]
  - migrate: --allow-drops --exclude stays
    says: [does not compile]
  - write: {models/stays.sql: "select 3 as id"}
    migrate:
    says: [gone is no longer built]
  - query: select id from above
    rows: ["1"]
  - migrate: --allow-drops
  - migrate: --allow-drops
  - sql: create table gone as select 4 as id; create table above as select 5 as id
  - query: select adopted.id, gone.id, above.id from adopted, gone, above
    rows: ["2|4|5"]
