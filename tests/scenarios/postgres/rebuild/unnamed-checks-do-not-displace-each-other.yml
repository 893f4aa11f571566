about: Someone's unnamed check and index stay when a new hook's get the same names from PostgreSQL.
files:
  models/t.sql: |
    {{ config(materialized='table', post_hook=['alter table {{ this }} add check (a < 100)',
              'create index on {{ this }} (a) where a > 5'] if var('more', false) else []) }}
    select 2 as a
steps:
  - run:
  - sql: alter table t add check (a > 0); create index on t (a)
  - run: "--vars '{more: true}'"
  - run: "--vars '{more: true}'"
  - query: &counts |
      select (select count(*) from pg_constraint where conrelid = 't'::regclass), count(*), count(indpred)
      from pg_index where indrelid = 't'::regclass
    rows: ["2|2|1"]
  - run:
  - query: *counts
    rows: ["1|1|0"]
