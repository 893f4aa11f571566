about: On a table with no record, a new policy in the hooks is refused beside an old one that they do not make.
files:
  models/t.sql: |
    {{ config(materialized='table', post_hook='create policy ' ~ var('name') ~ ' on {{ this }} using (true)') }}
    select 1 as id
steps:
  - sql: create table t (id int); create policy everyone on t using (true)
  - run: "--vars '{name: narrow}'"
    fails: [everyone, new policy]
  - run: "--vars '{name: everyone}'"
  - run: "--vars '{name: narrow}'"
  - query: select polname from pg_policy
    rows: [narrow]
