about: An index that a hook outside the transaction makes on every run does not collide with a carried-over one.
files:
  models/t.sql: |
    {{ config(materialized='table',
              post_hook={'sql': 'create index concurrently t_id on {{ this }} (id)', 'transaction': false}) }}
    select 1 as id
steps:
  - run:
  - run:
  - query: select count(*) from pg_indexes where tablename = 't'
    rows: ["1"]
