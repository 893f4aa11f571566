about: In a post-hook, `model.compiled_code` and `sql` are the model's SQL, or an error. They are not blank.
files:
  models/parcels.sql: |
    {{ config(materialized='table', post_hook="insert into sql_log values ('{{ model.compiled_code | trim }}'), ('{{ sql | trim }}')") }}
    select 1 as id
steps:
  - sql: create table sql_log (body text)
  - run:
  - query: select body from sql_log
    rows: [select 1 as id, select 1 as id]
