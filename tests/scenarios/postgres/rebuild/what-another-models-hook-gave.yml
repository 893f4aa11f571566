about: What one model's hook gives another is the project's, and a source is left without a record.
files:
  models/t.sql: "{{ config(materialized='table') }} select 1 as id"
  models/b.sql: |
    {{ config(materialized='table', post_hook=[
         "grant select on {{ ref('t') }} to next_reader", "grant select on {{ this }} to next_reader",
         "grant select on {{ this.schema }}.raw to next_reader",
         "create index t_id on {{ ref('t') }} (id)", "alter table {{ ref('t') }} add primary key (id)"]) }}
    select * from {{ ref('t') }}
steps:
  - sql: create role next_reader; create table raw (id int)
  - run:
  - run:
  - query: &access |
      select relname, has_table_privilege('next_reader', oid, 'select'), relhasindex from pg_class
      where relname in ('t', 'b')
    rows: ["t|t|t", "b|t|f"]
  - write: {models/b.sql: "{{ config(materialized='table') }} select * from {{ ref('t') }}"}
  - run:
  - query: *access
    rows: ["t|f|f", "b|f|f"]
  - query: select obj_description('raw'::regtype, 'pg_type') is null
    rows: [t]
