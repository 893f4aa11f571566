about: Another role's materialized view holds only the rows that role may see, also after a rebuild.
files:
  models/t.sql: |
    {{ config(materialized='table') }}
    select 1 as id, 'ana'::text as who union all select 2, 'boss'
steps:
  - run:
  - sql: |
      do $$ begin create role ana; exception when duplicate_object then end $$;
      grant all on schema public to ana;
      grant select on t to ana;
      alter table t enable row level security;
      create policy own on t using (who = current_user);
      set role ana;
      create materialized view mine as select * from t
  - query: select id from mine
    rows: ["1"]
  - run:
  - query: select id from mine
    rows: ["1"]
