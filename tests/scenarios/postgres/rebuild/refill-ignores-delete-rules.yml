about: A rule that turns deletes into nothing does not make a rebuild of a pinned table double its rows.
needs_postgres: {version: 14}
files:
  models/t.sql: |
    {{ config(materialized='table') }}
    select 1 as id
steps:
  - run:
  - sql: create function n() returns bigint language sql begin atomic select count(*) from t; end
  - sql: create rule keep as on delete to t do instead nothing
  - run:
  - query: select count(*) from t
    rows: ["1"]
