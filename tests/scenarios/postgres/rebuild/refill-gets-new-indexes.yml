about: An index added to the config reaches a table that a function pins.
needs_postgres: {version: 14}
files:
  models/t.sql: |
    {{ config(materialized='table') }}
    select 1 as id
steps:
  - run:
  - sql: create function n() returns bigint language sql begin atomic select count(*) from t; end
  - write:
      models/t.sql: |
        {{ config(materialized='table', indexes=[{'columns': ['id'], 'unique': true}]) }}
        select 1 as id
  - run:
  - query: select count(*) from pg_indexes where tablename = 't'
    rows: ["1"]
