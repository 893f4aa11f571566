about: A pre-hook may change role where new functions are not executable by everyone.
files:
  models/totals.sql: |
    {{ config(materialized='table', pre_hook='set role table_builder') }} select current_user::text as builder
steps:
  - sql: |
      create role table_builder; grant all on schema public to table_builder;
      alter default privileges revoke execute on functions from public
  - run:
  - run: --standalone
  - query: select builder from totals
    rows: [table_builder]
