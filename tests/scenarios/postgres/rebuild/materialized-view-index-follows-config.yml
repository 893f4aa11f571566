about: An index taken out of the config of a materialized view goes, also when its column does.
files:
  models/m.sql: |
    {{ config(materialized='materialized_view', indexes=[{'columns': ['a'], 'unique': true}]) }}
    select 1 as a
steps:
  - run:
  - write:
      models/m.sql: |
        {{ config(materialized='materialized_view', indexes=[{'columns': ['b']}]) }}
        select 1 as b
  - run:
  - query: select count(*) from pg_indexes where tablename = 'm'
    rows: ["1"]
