about: A table that is published with all the others keeps its replica identity, and so still takes a batch.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id') }}
    select 1 as id
steps:
  - run:
  - sql: alter table t replica identity full; create publication p for all tables
  - run:
  - run: --full-refresh
  - run:
  - query: select id, relreplident from t, pg_class where oid = 't'::regclass
    rows: ["1|f"]
