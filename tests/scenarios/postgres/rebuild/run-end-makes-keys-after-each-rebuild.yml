about: Indexes and constraints that on-run-end makes do not collide with carried-over ones, and end with the hook.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-end:
      - alter table t add primary key (id)
      - create index t_n on t (n)
      - alter table i add constraint to_t foreign key (id) references t (id)
  models/t.sql: "{{ config(materialized='table') }} select 1 as id, 2 as n"
  models/i.sql: "{{ config(materialized='incremental', unique_key='id') }} select id from {{ ref('t') }}"
steps:
  - run:
  - sql: create index by_hand on t (n, id)
  - run:
  - run: --full-refresh
  - query: &objects |
      select indexname from pg_indexes where tablename = 't'
      union all select conname from pg_constraint where confrelid = 't'::regclass
    rows: [t_pkey, t_n, by_hand, to_t]
  - write:
      dbt_project.yml: "{name: shop, profile: shop}"
      models/t.sql: "{{ config(materialized='table') }} select null::int as id, 2 as n"
  - run: --select t
  - query: *objects
    rows: [by_hand]
