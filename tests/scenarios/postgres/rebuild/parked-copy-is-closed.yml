about: Nobody reads the old rows that a waiting view still needs, except through that view.
files:
  models/t.sql: "{{ config(materialized='table') }} select 1 as id, 2 as a"
  models/b.sql: "{{ config(materialized='table') }} select 1 / (select n from raw) as q from {{ ref('t') }}"
  models/v.sql: |
    -- depends_on: {{ ref('b') }}
    select * from {{ ref('t') }}
steps:
  - sql: create table raw as select 1 as n; create role parked_reader
  - run:
  - sql: grant select on t, v to parked_reader; update raw set n = 0
  - write: {models/t.sql: "{{ config(materialized='table') }} select 1 as id"}
  - run:
    fails: [zero]
  - query: |
      select has_any_column_privilege('parked_reader', oid, 'select') from pg_class where relname like 'delsert\_old\_%'
    rows: [f]
  - query: set role parked_reader; select * from v
    rows: ["1|2"]
