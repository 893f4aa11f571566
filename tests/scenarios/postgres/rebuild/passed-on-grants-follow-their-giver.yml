about: What a role passed on is kept while it may pass it on, and ends with its own grant or under `grants`.
files:
  models/t.sql: |
    {{ config(materialized='table', post_hook='grant select on {{ this }} to giver with grant option') }} select 1 as id
  models/v.sql: "{{ config(post_hook='grant select on {{ this }} to giver with grant option') }} select 1 as id"
  models/i.sql: "{{ config(materialized='incremental', grants={'insert': ['giver']}) }} select 1 as id"
steps:
  - sql: create role giver; create role taker; create role column_taker
  - run:
  - sql: |
      grant select on i to giver with grant option;
      set role giver; grant select on t, v, i to taker; grant select (id) on t, v, i to column_taker
  - run:
  - run:
  - query: &readers |
      select relname, count(*) from pg_class, unnest('{giver,taker,column_taker}'::name[]) as role
      where relname in ('t', 'v', 'i') and has_any_column_privilege(role, oid, 'select') group by 1
    rows: ["t|3", "v|3"]
  - write:
      models/t.sql: "{{ config(materialized='table') }} select 1 as id"
      models/v.sql: select 1 as id
  - run:
  - query: *readers
    rows: []
