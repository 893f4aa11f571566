about: An outer block and an on-run hook may commit, and a grant that one gave ends with the hook.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-end: ["call tidy_up()"]
  models/parcels.sql: |
    {{ config(materialized='table',
              post_hook=after_commit("do $$ begin commit; grant select on {{ this }} to public; commit; end $$")) }}
    select 1 as id
steps:
  - sql: |
      create table log (n int);
      create procedure tidy_up() language plpgsql as $$
        begin insert into log values (1); commit; insert into log values (5); rollback; end $$
  - run:
  - query: select has_table_privilege('public', 'parcels', 'select')::int, sum(n) from log
    rows: ["1|1"]
  - write:
      models/parcels.sql: "{{ config(materialized='table') }} select 1 as id"
    run:
  - query: select has_table_privilege('public', 'parcels', 'select')::int, sum(n) from log
    rows: ["0|2"]
