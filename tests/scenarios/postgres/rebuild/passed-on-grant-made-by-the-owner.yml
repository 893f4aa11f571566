about: A grant that its giver can no longer make in person is kept, and still ends with the giver's own.
files:
  models/t.sql: "{{ config(materialized='table') }} select 1 as id"
steps:
  - sql: create role plain_giver; create role plain_taker
  - run:
  - sql: |
      grant select on t to plain_giver with grant option; set role plain_giver; grant select on t to plain_taker;
      reset role; revoke usage on schema public from public
  - run:
  - run:
  - query: select has_table_privilege('plain_taker', 't', 'select')
    rows: [t]
  - sql: revoke all on t from plain_giver cascade
  - run:
  - query: select has_table_privilege('plain_taker', 't', 'select')
    rows: [f]
