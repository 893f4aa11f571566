about: A view that waits on a copy shows no reader more rows than before.
needs_postgres: {version: 15}
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
    select 1 as id, 'ana'::text as who, 2 as a union all select 2, 'boss', 2
  models/b.sql: |
    {{ config(materialized='table') }}
    select 1 / (select n from raw) as q from {{ ref('t') }}
  models/v.sql: |
    -- depends_on: {{ ref('b') }}
    select * from {{ ref('t') }}
steps:
  - sql: create table raw as select 1 as n
  - run:
  - sql: |
      do $$ begin create role ana; exception when duplicate_object then end $$;
      grant select on t, v to ana;
      alter view v set (security_invoker);
      alter table t enable row level security;
      create policy own on t using (who = current_user);
      alter default privileges grant select on tables to ana;
      update raw set n = 0
  - query: set role ana; select id from v
    rows: ["1"]
  - write:
      models/t.sql: |
        {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
        select 1 as id, 'ana'::text as who
  - run:
    fails: [zero]
  - query: set role ana; select id from v
    rows: ["1"]
