about: >-
  An index that dbt made from the `indexes` config, under a name of 32 hex digits, is not kept beside its twin after a
  rebuild.
files:
  models/visits.sql: |
    {{ config(materialized='table', indexes=[{'columns': ['day']}]) }}
    select 1 as id, date '2024-01-01' as day
steps:
  - sql: |
      create table visits as select 1 as id, date '2024-01-01' as day;
      create index "93ac94b50bc43666a401cda041c482e6" on visits (day);
  - run:
  - run:
  - query: select count(*) from pg_indexes where tablename = 'visits'
    rows: ["1"]
