about: A load under row security runs where the policies hide no row from it, and otherwise fails.
dbt: Doubles the hidden keys.
needs_postgres: {version: 15}
files:
  models/wages.sql: |
    {{ config(materialized='incremental', unique_key='id', incremental_strategy=var('by', none), pre_hook='set role payroll') }}
    select 1 as id
steps:
  - sql: |
      create role payroll; create table wages as select 1 as id; grant all on wages to payroll;
      alter table wages enable row level security;
      create policy adds on wages for insert with check (true); create policy edits on wages for update using (true)
  - run: '--vars "{by: merge}"'
    fails: [wages, row security]
  - sql: create policy reads on wages for select to payroll using (true)
  - run: '--vars "{by: merge}"'
  - run:
    fails: [wages, row security, merge]
  - sql: create policy removes on wages for delete using (true)
  - run:
  - sql: create policy not_first on wages as restrictive for delete using (id > 1)
  - run:
    fails: [wages, row security]
  - query: select id from wages
    rows: ["1"]
