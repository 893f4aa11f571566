about: A post-hook that changes the search path does not keep a rebuild from carrying over someone's key.
files:
  models/t.sql: |
    {{ config(materialized='table', post_hook='set search_path = other') }}
    select 1 as id
steps:
  - run:
  - sql: alter table t add primary key (id)
  - run:
  - query: select conname from pg_constraint where conrelid = 't'::regclass and contype = 'p'
    rows: [t_pkey]
