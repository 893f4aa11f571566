about: A hook's REVOKE and DROP POLICY hold, and row security stays on under someone else's policy.
files:
  models/t.sql: |
    {{ config(materialized='table', post_hook=['alter table {{ this }} enable row level security']) }}
    select 'north' as region union all select 'south'
steps:
  - sql: create role narrow_clerk; create role narrow_guest; alter default privileges grant select on tables to narrow_guest
  - run:
  - sql: |
      grant select on t to narrow_clerk; create policy north on t using (region = 'north');
      create policy everyone on t using (true)
  - write:
      models/t.sql: |
        {{ config(materialized='table', post_hook=['revoke all on {{ this }} from narrow_guest',
                                                   'drop policy if exists everyone on {{ this }}']) }}
        select 'north' as region union all select 'south'
  - run:
  - run:
  - query: set role narrow_clerk; select *, has_table_privilege('narrow_guest', 't', 'select') from t
    rows: ["north|f"]
