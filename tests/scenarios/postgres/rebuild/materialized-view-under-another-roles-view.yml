about: An unchanged materialized view is refreshed while another role's view reads it.
files:
  models/m.sql: |
    {{ config(materialized='materialized_view') }}
    select * from raw
steps:
  - sql: |
      do $$ begin create role etl; exception when duplicate_object then end $$;
      do $$ begin create role ana; exception when duplicate_object then end $$;
      grant all on schema public to etl, ana;
      create table raw as select 1 as id;
      grant select on raw to etl
  - sql: do $$ begin execute format('alter database %I set role = etl', current_database()); end $$
  - run:
  - sql: |
      grant select on m to ana;
      set role none;
      insert into raw values (2);
      set role ana;
      create view mine as select * from m
  - run:
  - query: select count(*) from m
    rows: ["2"]
