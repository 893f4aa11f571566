about: A grant made by a post-hook stays when the model also has a grants config.
files:
  models/t.sql: |
    {{ config(materialized='table', grants={'select': ['ga']}, post_hook='grant select on {{ this }} to gb') }}
    select 1 as id
  models/i.sql: |
    {{ config(materialized='incremental', unique_key='id', grants={'select': ['ga']},
              post_hook='grant select on {{ this }} to gb') }}
    select 1 as id
steps:
  - sql: |
      do $$ begin create role ga; exception when duplicate_object then end $$;
      do $$ begin create role gb; exception when duplicate_object then end $$
  - run:
  - run:
  - query: |
      select has_table_privilege('gb', 't', 'select')::int, has_table_privilege('gb', 'i', 'select')::int
    rows: ["1|1"]
