about: A table that a function pins is rebuilt although its post-hook makes a primary key.
needs_postgres: {version: 14}
files:
  models/t.sql: |
    {{ config(materialized='table', post_hook='alter table {{ this }} add primary key (id)') }}
    select 1 as id
steps:
  - run:
  - sql: create function n() returns bigint language sql begin atomic select count(*) from t; end
  - run:
  - query: select n(), count(*) from pg_constraint where conrelid = 't'::regclass and contype = 'p'
    rows: ["1|1"]
