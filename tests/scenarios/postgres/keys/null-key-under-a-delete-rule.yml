about: A row whose key is NULL is replaced by its copy on a table with a rule, and with a column that has no equality.
files:
  models/totals.sql: "{{ config(materialized='incremental', unique_key='id') }} select null::int as id, 1.5 as n, '{}'::json as more"
steps:
  - sql: |
      create table totals (id int, n numeric(6, 2), more json); insert into totals values (null, 1.5, '{}');
      create table removed (n numeric); create rule note as on delete to totals do also insert into removed values (old.n)
  - run:
  - query: select (select count(*) from totals), (select n from removed)
    rows: ["1|1.50"]
