about: A policy that on-run-end makes is made anew after each rebuild, and a narrower one replaces it.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-end:
      - alter table t enable row level security
      - create policy {{ var('policy', 'wide') }} on t using (id > 0)
      - grant select on t to policy_reader
  models/t.sql: "{{ config(materialized='table') }} select 1 as id"
steps:
  - sql: create role policy_reader
  - run:
  - sql: grant select (id) on t to policy_reader
  - run:
  - run: '--vars "{policy: narrow}"'
  - query: select polname from pg_policy
    rows: [narrow]
  - write: {dbt_project.yml: "{name: shop, profile: shop}"}
  - run:
  - query: |
      select relrowsecurity, (select count(*) from pg_policy), has_table_privilege('policy_reader', 't', 'select'),
             has_column_privilege('policy_reader', 't', 'id', 'select') from pg_class where relname = 't'
    rows: ["f|0|f|t"]
